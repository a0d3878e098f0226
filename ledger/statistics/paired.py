"""Comparisons of two runs, pair by pair."""

from collections.abc import Sequence
from math import gcd, sqrt
from statistics import NormalDist, fmean

from evalledger.ledger.statistics.distributions import at_least, crossing, z_of
from evalledger.ledger.statistics.intervals import CONFIDENCE, Interval

_FINEST_STEPS = 20_000
_MOST_COUNTED = 400


def paired_p(pairs: Sequence[tuple[Sequence[int], Sequence[int]]]) -> float:
    """The two-sided chance of a difference this large between two runs of one model.

    Each pair holds both sides' points on one fixture. Two tests must agree. The first takes
    a pair as one observation, so repeating a deterministic model adds no certainty. The second
    stays sound when one side has far more trials, which skews the differences.
    """
    differences = [fmean(one) - fmean(other) for one, other in pairs]
    spread = sum(_variance([*a, *b]) * (1 / len(a) + 1 / len(b)) for a, b in pairs)
    if not spread:
        return 1
    relabelled = 2 * NormalDist().cdf(-abs(sum(differences)) / sqrt(spread))
    return max(sign_flip_p([round(difference) for difference in differences]), relabelled)


def _variance(points: Sequence[int]) -> float:
    count = len(points)
    return (count * sum(p * p for p in points) - sum(points) ** 2) / (count * (count - 1))


def sign_flip_p(differences: Sequence[int]) -> float:
    """The share of all ways to sign these differences whose sum is at least as far from 0."""
    # Exact, unless the differences are so finely graded that they have to be rounded.
    step = max(gcd(*differences), 1)
    step = max(step, sum(map(abs, differences)) // _FINEST_STEPS)
    steps = [whole for difference in differences if (whole := round(difference / step))]
    if len(steps) > _MOST_COUNTED:
        if max(map(abs, steps)) == 1:
            return mcnemar_p(steps.count(1), steps.count(-1))
        distance = max(0, abs(sum(steps)) - 1) / sqrt(sum(step * step for step in steps))
        return 2 * NormalDist().cdf(-distance)
    # Digit n of `ways`, in base 2**width, counts the subsets whose sizes add up to n.
    width, ways = len(steps) + 2, 1
    for size in map(abs, steps):
        ways += ways << size * width
    smaller_side = min(sum(s for s in steps if s > 0), -sum(s for s in steps if s < 0))
    tail = ways & ((1 << (smaller_side + 1) * width) - 1)
    as_extreme: int = tail % ((1 << width) - 1)  # The sum of its digits.
    return min(1.0, 2 * as_extreme / (1 << len(steps)))


def mcnemar_p(lost: float, won: float) -> float:
    """Exact and two-sided, from the pairs in which only one side passed."""
    return min(1, 2 * at_least(max(lost, won), lost + won, 0.5))


def interval_of_change(
    lost: float, won: float, pairs: int, confidence: float = CONFIDENCE
) -> Interval:
    """For the change in the pass rate: Tango's score interval. For partial credit it errs wide."""
    z = z_of(confidence)

    def lowest(down: float, up: float) -> float:
        def plausible(change: float) -> bool:
            b = change * (2 * pairs - up + down) - up - down
            root = sqrt(max(0, b * b + 8 * pairs * down * change * (1 - change)))
            variance = (root - b) / 2 + pairs * change * (1 - change)
            return up - down - pairs * change <= z * sqrt(max(0, variance))

        return crossing(plausible, -1, (up - down) / pairs)

    return Interval(lowest(lost, won), -lowest(won, lost))
