"""How reliably a run did its work. A trial that was not measured widens a figure to a range."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

from evalledger.ledger.projections.failures import Failure, FailureClass, failures
from evalledger.ledger.projections.history import Attempt
from evalledger.ledger.projections.score import Outcome, by_task
from evalledger.ledger.statistics.intervals import (
    CONFIDENCE,
    Interval,
    effective_count,
    interval_of_pass_hat_k,
    interval_of_share,
    pass_hat_curve,
)

_EVERY_K_UP_TO = 50


class Figure(NamedTuple):
    least: float
    """If every missing trial had gone as badly as it could."""
    most: float
    interval: Interval
    """It covers both."""

    @property
    def value(self) -> float | None:
        return self.least if self.least == self.most else None


def share(fewest: float, most: float, of: float, confidence: float) -> Figure:
    low, high = (interval_of_share(count / of, of, confidence) for count in (fewest, most))
    return Figure(fewest / of, most / of, Interval(low.low, high.high))


def percentile(values: Sequence[int], percent: int) -> int:
    """By nearest rank."""
    return sorted(values)[ceil(len(values) * percent / 100) - 1]


@dataclass(frozen=True)
class Reliability:
    outcomes: Sequence[Outcome]
    confidence: float = CONFIDENCE

    @cached_property
    def measured(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.measured]

    @cached_property
    def missing(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.measured]

    @cached_property
    def trials(self) -> int:
        """Of each task."""
        return len(self.outcomes) // len(self._verdicts)

    @cached_property
    def failures(self) -> dict[int, list[Failure]]:
        """By episode."""
        return {o.episode.number: found for o in self.measured if (found := failures(o))}

    @property
    def classes(self) -> Counter[FailureClass]:
        return Counter(found[0].kind for found in self.failures.values())

    @property
    def ks(self) -> list[int]:
        """Every k of a usual run, and of a very long one a spread up to the last."""
        ks = [1]
        while (k := ks[-1]) < self.trials:
            ks.append(min(self.trials, k + 1 if k < _EVERY_K_UP_TO else k * 3 // 2))
        return ks

    def pass_hat_k(self, k: int) -> Figure:
        """The chance that k trials of a task all pass."""
        least, most = (curve[k - 1] for curve in self._passing)
        low, high = (
            interval_of_pass_hat_k(estimate, len(self.outcomes), k, self.confidence)
            for estimate in (least, most)
        )
        return Figure(least, most, Interval(low.low, high.high))

    def pass_at_k(self, k: int) -> float | None:
        """The chance that at least one of k passes."""
        return None if self.missing else 1 - self._failing[k - 1]

    @cached_property
    def _verdicts(self) -> list[Counter[bool | None]]:
        return [Counter(outcome.passed for outcome in task) for task in by_task(self.outcomes)]

    @cached_property
    def _passing(self) -> tuple[list[float], list[float]]:
        """The curve if every missing trial had failed, and if every one had passed."""
        least = [task[True] for task in self._verdicts]
        most = [task[True] + task[None] for task in self._verdicts]
        return pass_hat_curve(least, self.trials), pass_hat_curve(most, self.trials)

    @cached_property
    def _failing(self) -> list[float]:
        return pass_hat_curve([task[False] for task in self._verdicts], self.trials)

    @property
    def curve(self) -> dict[int, float]:
        """Empty unless every trial was measured: one pass and nine outages is not 100%."""
        return {} if self.missing else dict(enumerate(self._passing[0], 1))

    @property
    def per_step(self) -> float | None:
        """The chance of getting through one more step. A failed trial counts up to its failure."""
        steps = sum(
            max(1, found[0].step if (found := self.failures.get(o.episode.number)) else _calls(o))
            for o in self.measured
        )
        return 1 - len(self.failures) / steps if steps else None

    @cached_property
    def calls(self) -> list[tuple[int, int]]:
        """In each attempt that tried to call a tool: its well-formed calls, and all of them."""
        counts = (tried_calls(attempt) for o in self.outcomes for attempt in o.attempts)
        return [(valid, tried) for valid, tried in counts if tried]

    def valid_calls(self) -> Figure | None:
        if not self.calls:
            return None
        valid, tried = map(sum, zip(*self.calls, strict=True))
        unmade = sum(o.episode.task.budget.calls - _calls(o) for o in self.missing)
        worth = effective_count([size for _, size in self.calls]) / tried
        fewest, most, of = (worth * count for count in (valid, valid + unmade, tried + unmade))
        interval = share(fewest, most, of, self.confidence).interval
        return Figure(valid / (tried + unmade), (valid + unmade) / (tried + unmade), interval)

    @property
    def trial_ms(self) -> list[int]:
        return [o.scored.ended.ms for o in self.measured if o.scored and o.scored.ended]


def _calls(outcome: Outcome) -> int:
    return outcome.scored.calls if outcome.scored else 0


def tried_calls(attempt: Attempt) -> tuple[int, int]:
    """A call that was written as text, or that the server could not parse, is not well formed."""
    unparsable = attempt.ended is not None and attempt.ended.end == "unparsable_call"
    valid = attempt.calls - attempt.trace.malformed
    return valid, attempt.calls + attempt.call_in_text + unparsable
