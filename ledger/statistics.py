"""Intervals and paired comparisons. Both are about these tasks on fresh trials."""

from collections.abc import Sequence
from math import gcd, sqrt
from statistics import NormalDist, fmean
from typing import NamedTuple

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_FINEST_STEPS = 20_000


class Sample(NamedTuple):
    """One task's points, in each of its episodes."""

    points: Sequence[int]
    possible: int


class Interval(NamedTuple):
    low: float
    high: float


def interval_of_sum(tasks: Sequence[Sample]) -> Interval:
    """For the sum of the tasks' means.

    As in Price and Bonett's interval for a sum of proportions, four made-up episodes are shared
    out among the tasks, half at no points and half at all. So a perfect run still has a width.
    """
    weight, centre, spread = 2 / len(tasks), 0.0, 0.0
    for points, possible in tasks:
        count = len(points) + 2 * weight
        mean = (sum(points) + weight * possible) / count
        squares = sum((p - mean) ** 2 for p in points) + weight * (mean**2 + (possible - mean) ** 2)
        centre += mean
        spread += squares / (count - 1) / count
    estimate, margin = sum(fmean(task.points) for task in tasks), _Z * sqrt(spread)
    most = sum(task.possible for task in tasks)
    return Interval(
        max(0, min(estimate, centre - margin)), min(most, max(estimate, centre + margin))
    )


def paired_p(pairs: Sequence[tuple[Sequence[int], Sequence[int]]]) -> float:
    """The two-sided chance of a difference this large between two runs of one model.

    Each pair holds both sides' points on one task and seed. Two tests must agree. The first takes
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
    # Digit n of `ways`, in base 2**width, counts the subsets whose sizes add up to n.
    width, ways = len(steps) + 2, 1
    for size in map(abs, steps):
        ways += ways << size * width
    smaller_side = min(sum(s for s in steps if s > 0), -sum(s for s in steps if s < 0))
    tail = ways & ((1 << (smaller_side + 1) * width) - 1)
    as_extreme: int = tail % ((1 << width) - 1)  # The sum of its digits.
    return min(1.0, 2 * as_extreme / (1 << len(steps)))
