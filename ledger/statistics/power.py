"""The chance that a test notices a drop in the pass rate, and the trials that this takes."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache, partial
from math import sqrt
from statistics import NormalDist
from typing import Literal, NamedTuple

from evalledger.ledger.statistics.distributions import at_least, binomial, fisher_p
from evalledger.ledger.statistics.paired import mcnemar_p

Design = Literal["known_rate", "two_runs", "diff"]
"""Against a rate that is known, between two runs, both one-sided; and as `ledger diff` tests."""
MOST_TRIALS = 10_000_000
_EXACT_VARIANCE = 60
_SAW_TOOTH = 12


class Question(NamedTuple):
    before: float
    after: float
    """The lower pass rate."""
    alpha: float


def power(design: Design, question: Question, trials: int) -> float:
    before, after, alpha = question
    if trials * (before * (1 - before) + after * (1 - after)) > _EXACT_VARIANCE:
        return _approximately(design, question, trials)
    if design == "known_rate":
        failures = binomial(trials, 1 - after).items()
        return sum(p for count, p in failures if at_least(count, trials, 1 - before) <= alpha)
    if design == "two_runs":
        return _two_runs(question, trials)
    down, up = before * (1 - after), after * (1 - before)
    return sum(
        p * at_least(_losses_needed(differing, alpha), differing, down / (down + up))
        for differing, p in binomial(trials, min(1, down + up)).items()
    )


def _two_runs(question: Question, trials: int) -> float:
    def missed(passes: int, others: int) -> bool:
        return fisher_p(trials - others, trials, trials - passes, trials) > question.alpha

    total, worse = 0.0, binomial(trials, question.after)
    counts, chances = list(worse), list(worse.values())
    for passes, chance in binomial(trials, question.before).items():
        total += chance * sum(chances[: bisect_left(counts, True, key=partial(missed, passes))])
    return total


@cache
def _losses_needed(differing: int, alpha: float) -> int:
    def alarms(lost: int) -> bool:
        return 2 * lost > differing and mcnemar_p(lost, differing - lost) < alpha

    return bisect_left(range(differing + 1), True, key=alarms)


def _approximately(design: Design, question: Question, trials: int) -> float:
    """By the normal curve, with a correction for continuity."""
    before, after, alpha = question
    drop, mean = before - after, (before + after) / 2
    apart = before * (1 - before) + after * (1 - after)
    tail, correction, if_alike, if_apart = {
        "known_rate": (alpha, 0.5, before * (1 - before), after * (1 - after)),
        "two_runs": (alpha, 1, 2 * mean * (1 - mean), apart),
        "diff": (alpha / 2, 1, apart + drop**2, apart),
    }[design]
    margin = trials * drop - correction + NormalDist().inv_cdf(tail) * sqrt(trials * if_alike)
    return NormalDist().cdf(margin / sqrt(trials * if_apart)) if if_apart else float(margin > 0)


def trials_needed(design: Design, question: Question, wanted: float) -> int | None:
    """The fewest that reach this power. None if that is more than MOST_TRIALS."""
    enough: Callable[[int], bool] = cache(lambda trials: power(design, question, trials) >= wanted)
    most = 1
    while not enough(most):
        if most >= MOST_TRIALS:
            return None
        most = min(2 * most, MOST_TRIALS)
    fewest = bisect_left(range(most + 1), True, most // 2 + 1, key=enough)
    # An exact test's power dips now and then as trials are added.
    while fewer := [n for n in range(max(1, fewest - _SAW_TOOTH), fewest) if enough(n)]:
        fewest = fewer[0]
    return fewest
