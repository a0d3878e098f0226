"""Whether things have become worse by more than noise: of late, or with another model."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from evalledger.ledger.projections.activity import Deployment, Place, Tally
from evalledger.ledger.statistics.strata import Stratum, more_failures_p

_ENOUGH_TO_CLEAR = 30
_OVERLAP = 0.1
"""The share of a model's use that may be a trial before its time, or a straggler after it."""
_LEAST_P = 1e-12


class Observation(NamedTuple):
    time: int
    run: str
    place: Place
    tally: Tally


class Fall(NamedTuple):
    p: float
    what: str


def total(observed: Iterable[Observation]) -> Tally:
    summed = Tally()
    for observation in observed:
        summed.absorb(observation.tally)
    return summed


def decline(within: Sequence[Observation], since: int, stands: bool) -> Fall | None:
    """Oldest first. One that `stands` is not cleared by a handful of later trials."""
    split = sum(observation.time <= since for observation in within)
    while stands and split and total(within[split:]).groups < _ENOUGH_TO_CLEAR:
        split -= 1
    return _fall(within[split:], within[:split], lambda p: (p.work, p.deployment.model), "of late")


def worse_model(uses: Mapping[Deployment, Sequence[Observation]], since: int) -> Fall | None:
    """Of the models in use, against those that came before each. Ones used side by side did not."""
    ended = {deployment: _time_of(1 - _OVERLAP, own) for deployment, own in uses.items()}
    falls: list[Fall] = []
    for deployment, own in uses.items():
        if own[-1].time > since:
            began = _time_of(_OVERLAP, own)
            before = (o for other, end in ended.items() if end < began for o in uses[other])
            name = " ".join(filter(None, deployment))
            falls += filter(None, [_fall(own, before, lambda place: place.work, f"with {name}")])
    worst = min(falls, default=None)
    return worst and Fall(min(1, worst.p * len(falls)), worst.what)  # Bonferroni's correction.


def _time_of(share: float, own: Sequence[Observation]) -> int:
    """When that share of it had been seen."""
    counts = list(accumulate(observation.tally.groups for observation in own))
    return next(o.time for o, seen in zip(own, counts, strict=True) if seen >= share * counts[-1])


def _fall(
    later: Iterable[Observation],
    earlier: Iterable[Observation],
    stratum: Callable[[Place], Hashable],
    when: str,
) -> Fall | None:
    """None if they have no work in common."""
    strata: dict[Hashable, tuple[Tally, Tally]] = defaultdict(lambda: (Tally(), Tally()))
    for side, observed in enumerate((later, earlier)):
        for _, _, place, tally in observed:
            strata[stratum(place)][side].absorb(tally)
    if not (shared := [(now, was) for now, was in strata.values() if now.total and was.total]):
        return None
    p = more_failures_p(Stratum(n.spoiled, n.groups, w.spoiled, w.groups) for n, w in shared)
    # Both shares are for the later mix of work.
    count = sum(now.total for now, _ in shared)
    before = 1 - sum(now.total * was.bad / was.total for now, was in shared) / count
    after = 1 - sum(now.bad for now, _ in shared) / count
    return Fall(max(p, _LEAST_P), f"it fell from {before:.2%} to {after:.2%} {when}")
