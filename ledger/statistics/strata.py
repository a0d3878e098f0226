"""Compares two failure rates within strata, so that a change in the mix of work is no change."""

from collections import defaultdict
from collections.abc import Iterable
from math import exp, sqrt
from statistics import NormalDist
from typing import NamedTuple

from evalledger.ledger.statistics.distributions import log_choose

_EXACT_UP_TO_VARIANCE = 100
_NEGLIGIBLE = 1e-14


class Stratum(NamedTuple):
    failed: int
    of: int
    failed_before: int
    of_before: int

    @property
    def mean(self) -> float:
        """Of `failed`, if both sides are alike."""
        return (self.failed + self.failed_before) * self.of / (self.of + self.of_before)

    @property
    def variance(self) -> float:
        whole = self.of + self.of_before
        passed = whole - self.failed - self.failed_before
        return self.mean * passed / whole * self.of_before / (whole - 1)

    def chances(self) -> dict[int, float]:
        """The hypergeometric distribution of `failed`, without its far tails."""
        failures, reach = self.failed + self.failed_before, 8 * (sqrt(self.variance) + 2)
        least = max(0, failures - self.of_before, int(self.mean - reach))
        most = min(self.of, failures, int(self.mean + reach))
        ways = log_choose(self.of + self.of_before, failures)
        return {
            k: exp(log_choose(self.of, k) + log_choose(self.of_before, failures - k) - ways)
            for k in range(least, most + 1)
        }


def more_failures_p(strata: Iterable[Stratum]) -> float:
    """One-sided: Fisher's exact test over all strata, or for large counts Mantel and Haenszel's."""
    telling = [s for s in strata if s.of and s.of_before and s.variance]
    failed, variance = sum(s.failed for s in telling), sum(s.variance for s in telling)
    if variance > _EXACT_UP_TO_VARIANCE:
        excess = failed - sum(s.mean for s in telling) - 0.5
        return NormalDist().cdf(-excess / sqrt(variance))
    sums = {0: 1.0}
    for stratum in telling:
        wider: dict[int, float] = defaultdict(float)
        for count, chance in stratum.chances().items():
            for so_far, likelihood in sums.items():
                wider[so_far + count] += chance * likelihood
        sums = {count: chance for count, chance in wider.items() if chance > _NEGLIGIBLE}
    return min(1, sum(chance for count, chance in sums.items() if count >= failed))
