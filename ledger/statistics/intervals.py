"""Estimates and their intervals."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from evalledger.ledger.statistics.distributions import at_least, crossing, z_of

CONFIDENCE = 0.95


class Interval(NamedTuple):
    low: float
    high: float


class Sample(NamedTuple):
    """One task's points, in each of its episodes."""

    points: Sequence[int]
    possible: int


def pass_hat_curve(passes: Sequence[int], trials: int) -> list[float]:
    """For k = 1 to `trials`: C(c, k) / C(n, k) for a task with c passes, averaged over tasks."""
    sums = [0.0] * trials
    for passed, tasks in Counter(passes).items():
        chance = 1.0
        for drawn in range(passed):
            chance *= (passed - drawn) / (trials - drawn)
            sums[drawn] += chance * tasks
    return [total / len(passes) for total in sums]


@lru_cache(maxsize=1024)
def interval_of_share(share: float, trials: float, confidence: float = CONFIDENCE) -> Interval:
    """Clopper and Pearson's, which keeps its coverage at 0% and at 100%."""

    def lowest(seen: float) -> float:
        if seen <= 0:
            return 0
        tail = (1 - confidence) / 2
        return crossing(lambda chance: at_least(seen * trials, trials, chance) > tail, 0, seen)

    return Interval(lowest(share), 1 - lowest(1 - share))


def interval_of_pass_hat_k(
    estimate: float, episodes: int, k: int, confidence: float = CONFIDENCE
) -> Interval:
    """By Hoeffding's bound, it varies no more than the share of episodes / k separate groups."""
    return interval_of_share(estimate, episodes / k, confidence)


def effective_count(sizes: Sequence[int]) -> float:
    """How many separate observations some groups are sure to be worth (Kish).

    An agent that breaks one call tends to break the rest, so a trial's calls may be as good as one.
    """
    return sum(sizes) ** 2 / sum(size * size for size in sizes)


def interval_of_sum(tasks: Sequence[Sample], confidence: float = CONFIDENCE) -> Interval:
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
    estimate, margin = sum(fmean(task.points) for task in tasks), z_of(confidence) * sqrt(spread)
    most = sum(task.possible for task in tasks)
    return Interval(
        max(0, min(estimate, centre - margin)), min(most, max(estimate, centre + margin))
    )
