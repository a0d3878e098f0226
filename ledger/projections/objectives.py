"""Objectives over a rolling window: the error budget, its burn, what each model spent, alerts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from fractions import Fraction
from operator import attrgetter
from typing import Literal, NamedTuple

from evalledger.ledger.projections.activity import Activity, Deployment, Place, Slice, Tally
from evalledger.ledger.projections.falls import Fall, Observation, decline, total, worse_model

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


class Spending(NamedTuple):
    deployment: Deployment
    first: int
    last: int
    tally: Tally
    runs: list[str]
    """Those with the most failures first."""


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
    timed = own.ms, own.slowest, own.cut_off_ms
    slow, spoiled, late = (sum(ms > limit for ms in times) for times in timed)
    return Tally(slow + late, len(own.ms) + late, spoiled + late, len(own.slowest) + late)


def standing(
    objective: Objective, observed: Iterable[Observation], now: int, raised: Collection[str] = ()
) -> Standing:
    """`raised` are the kinds of alert that stood before."""
    start, end = now - objective.window, now + _CLOCKS_DIFFER_MS
    within = sorted((o for o in observed if start < o.time <= end), key=attrgetter("time"))
    by_deployment = defaultdict(list)
    for observation in within:
        by_deployment[observation.place.deployment].append(observation)
    recent = total(o for o in within if o.time > now - objective.recent)
    spending = [_spending(deployment, own) for deployment, own in by_deployment.items()]
    result = Standing(objective, total(within), recent, spending, [])

    left = result.budget_left
    if left is not None and left < (_BUDGET_REGAINED if "budget_spent" in raised else 0):
        failed = f"{result.whole.bad:,} of {result.whole.total:,} failed"
        what = f"{1 - left:.0%} of the budget is spent: {failed}"
        result.alerts.append(Alert("budget_spent", what))
    if within:
        # From the latest observation, since a quiet day is no recovery.
        since = within[-1].time - objective.recent
        falls: dict[AlertKind, Fall | None] = {
            "decline": decline(within, since, stands="decline" in raised)
        }
        if objective.indicator != "availability":  # An outage does not say whose it is.
            falls["model_change"] = worse_model(by_deployment, since)
        for kind, fall in falls.items():
            if fall and fall.p < (_STANDS_BELOW if kind in raised else RAISE_BELOW):
                result.alerts.append(Alert(kind, fall.what, fall.p))
    return result


def _spending(deployment: Deployment, own: Sequence[Observation]) -> Spending:
    failures: Counter[str] = Counter()
    for observation in reversed(own):
        failures[observation.run] += observation.tally.bad
    runs = [run for run, _ in failures.most_common()]
    return Spending(deployment, own[0].time, own[-1].time, total(own), runs)
