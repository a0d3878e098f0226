"""Objectives over a rolling window: the error budget, its burn, what each model spent, alerts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from fractions import Fraction
from operator import attrgetter
from typing import Literal, NamedTuple

from evalledger.ledger.projections.activity import Activity, Deployment, Place, Slice, Tally
from evalledger.ledger.statistics.strata import Stratum, more_failures_p

Indicator = Literal["valid_calls", "completion", "availability", "latency"]
AlertKind = Literal["budget_spent", "decline", "model_change"]

# The tests are repeated as data come in, so each must be far stricter than a single one.
RAISE_BELOW = 0.001
# An alert is resolved only well clear of where it was raised, or it would flap.
_STANDS_BELOW = 0.02
_BUDGET_REGAINED = 0.05
_CLOCKS_DIFFER_MS = 300_000


class Objective(NamedTuple):
    name: str
    indicator: Indicator
    target: float
    window: int
    recent: int
    """Both in milliseconds."""
    seconds: float | None = None
    model: str = "*"
    suite: str | None = None
    source: Literal["runs", "traffic"] | None = None

    def covers(self, place: Place) -> bool:
        return (
            fnmatchcase(place.deployment.model, self.model)
            and self.suite in (None, place.suite)
            and self.source in (None, "runs" if place.suite is not None else "traffic")
        )

    def allowed(self, tally: Tally) -> Fraction:
        """How many may fail. Exact, so that 3 of 20 meets 0.85."""
        return (1 - Fraction(str(self.target))) * tally.total

    def burn(self, tally: Tally) -> float | None:
        """At 1, the budget lasts exactly the window."""
        return float(tally.bad / self.allowed(tally)) if tally.total else None


class Observation(NamedTuple):
    time: int
    run: str
    place: Place
    tally: Tally


class Spending(NamedTuple):
    deployment: Deployment
    first: int
    last: int
    tally: Tally
    runs: list[str]


class Alert(NamedTuple):
    kind: AlertKind
    what: str
    p: float | None = None


class Standing(NamedTuple):
    objective: Objective
    whole: Tally
    recent: Tally
    spending: list[Spending]
    """In order of appearance."""
    alerts: list[Alert]

    @property
    def budget_left(self) -> float | None:
        burn = self.objective.burn(self.whole)
        return None if burn is None else 1 - burn

    @property
    def status(self) -> Literal["met", "missed", "inconclusive"]:
        """Until the budget holds one whole failure, seeing none says nothing."""
        allowed = self.objective.allowed(self.whole)
        return "missed" if self.whole.bad > allowed else "met" if allowed >= 1 else "inconclusive"


def observations(objective: Objective, run: str, activity: Activity) -> list[Observation]:
    covered = ((p, own) for p, own in activity.slices.items() if objective.covers(p))
    found = (Observation(own.first, run, place, _tally(objective, own)) for place, own in covered)
    return [observation for observation in found if observation.tally.total]


def _tally(objective: Objective, own: Slice) -> Tally:
    if objective.indicator != "latency":
        kept = {"valid_calls": own.calls, "completion": own.trials, "availability": own.requests}
        return kept[objective.indicator]
    limit = round((objective.seconds or 0) * 1000)
    slow, spoiled = (sum(ms > limit for ms in times) for times in (own.ms, own.slowest))
    return Tally(slow, len(own.ms), spoiled, len(own.slowest))


def standing(
    objective: Objective, observed: Iterable[Observation], now: int, raised: Collection[str] = ()
) -> Standing:
    """`raised` are the kinds of alert that stood before."""
    start, end = now - objective.window, now + _CLOCKS_DIFFER_MS
    within = sorted((o for o in observed if start < o.time <= end), key=attrgetter("time"))
    recent = [o for o in within if o.time > now - objective.recent]
    result = Standing(objective, _sum(within), _sum(recent), _spending(within), [])

    left = result.budget_left
    if left is not None and left < (_BUDGET_REGAINED if "budget_spent" in raised else 0):
        failed = f"{result.whole.bad:,} of {result.whole.total:,} failed"
        result.alerts.append(
            Alert("budget_spent", f"{1 - left:.0%} of the budget is spent: {failed}")
        )
    for alert in _comparisons(result, within, recent):
        if alert.p is not None and alert.p < (
            _STANDS_BELOW if alert.kind in raised else RAISE_BELOW
        ):
            result.alerts.append(alert)
    return result


def _comparisons(
    result: Standing, within: Sequence[Observation], recent: Sequence[Observation]
) -> Iterator[Alert]:
    earlier = within[: len(within) - len(recent)]
    if recent and earlier:
        p = _worse(recent, earlier, lambda place: (place.work, place.deployment.model))
        yield Alert("decline", f"it fell from {_share(earlier)} to {_share(recent)} of late", p)
    # An outage does not say which model it would have been.
    if not result.spending or result.objective.indicator == "availability":
        return
    newest = result.spending[-1]
    before = [o for o in within if o.time < newest.first]
    in_use = newest.last > within[-1].time - result.objective.recent
    if before and in_use:
        own = [o for o in within if o.place.deployment == newest.deployment]
        name = " ".join(filter(None, newest.deployment))
        what = f"it fell from {_share(before)} to {_share(own)} with {name}"
        yield Alert("model_change", what, _worse(own, before, lambda place: place.work))


def _worse(
    later: Iterable[Observation],
    earlier: Iterable[Observation],
    stratum: Callable[[Place], Hashable],
) -> float:
    strata: dict[Hashable, tuple[Tally, Tally]] = defaultdict(lambda: (Tally(), Tally()))
    for side, observed in enumerate((later, earlier)):
        for _, _, place, tally in observed:
            strata[stratum(place)][side].absorb(tally)
    return more_failures_p(
        Stratum(now.spoiled, now.groups, was.spoiled, was.groups) for now, was in strata.values()
    )


def _spending(within: Sequence[Observation]) -> list[Spending]:
    by_deployment = defaultdict(list)
    for observation in within:
        by_deployment[observation.place.deployment].append(observation)
    return [
        Spending(name, own[0].time, own[-1].time, _sum(own), [*dict.fromkeys(o.run for o in own)])
        for name, own in by_deployment.items()
    ]


def _sum(observed: Iterable[Observation]) -> Tally:
    total = Tally()
    for observation in observed:
        total.absorb(observation.tally)
    return total


def _share(observed: Iterable[Observation]) -> str:
    total = _sum(observed)
    return f"{1 - total.bad / total.total:.2%}"
