"""The few distributions that the rest needs. The tests hold them to scipy."""

from collections.abc import Callable
from math import exp, lgamma, log, log1p, sqrt
from statistics import NormalDist

_HALVINGS = 45
_SIGMAS = 8


def z_of(confidence: float) -> float:
    """Two-sided."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


def crossing(holds: Callable[[float], bool], low: float, high: float) -> float:
    """Where something that holds at `high`, and not at `low`, begins to."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return (low + high) / 2


def at_least(successes: float, trials: float, chance: float) -> float:
    """The binomial tail, as the incomplete beta function, so that counts need not be whole."""
    if successes <= 0 or chance >= 1:
        return float(successes <= trials)
    if successes >= trials + 1 or chance <= 0:
        return 0
    a, b = successes, trials - successes + 1
    if chance > (a + 1) / (a + b + 2):
        return 1 - _beta(b, a, 1 - chance)
    return _beta(a, b, chance)


def _beta(a: float, b: float, x: float) -> float:
    """By the series of DLMF 8.17.8, whose terms shrink from the first while x is below the mean."""
    total = term = 1.0
    step = 0
    while term > total * 1e-15:
        term *= x * (a + b + step) / (a + 1 + step)
        total, step = total + term, step + 1
    return total * exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a + 1) - lgamma(b))


def log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def binomial(trials: int, chance: float) -> dict[int, float]:
    """The chance of each count that has one worth counting."""
    if chance in (0, 1):
        return {round(trials * chance): 1.0}
    mean, reach = trials * chance, _SIGMAS * (sqrt(trials * chance * (1 - chance)) + 1)
    counts = range(max(0, int(mean - reach)), min(trials, int(mean + reach)) + 1)
    return {
        k: exp(log_choose(trials, k) + k * log(chance) + (trials - k) * log1p(-chance))
        for k in counts
    }


def fisher_p(more: int, of: int, fewer: int, out_of: int) -> float:
    """One-sided: the chance that the first of two like samples leads by at least this much."""
    both = more + fewer
    ways = log_choose(of + out_of, both)
    counts = range(more, min(of, both) + 1)
    return min(1, sum(exp(log_choose(of, k) + log_choose(out_of, both - k) - ways) for k in counts))
