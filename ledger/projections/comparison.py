"""Compares two runs on the trials that they share: the same task, seed and trial."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from evalledger.ledger.projections.failures import FailureClass, failures
from evalledger.ledger.projections.score import Outcome, points_by_fixture
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.statistics.intervals import CONFIDENCE, Interval
from evalledger.ledger.statistics.paired import interval_of_change, mcnemar_p, paired_p

Verdict = Literal["worse", "better", "tie", "inconclusive"]


class Pair(NamedTuple):
    before: Outcome
    after: Outcome

    @property
    def measured(self) -> bool:
        return self.before.measured and self.after.measured

    def change(self, missing: int = 0) -> int:
        """-1, 0 or 1. `missing` is the way in which trials that were not measured are to lean."""
        before, after = self.before.passed, self.after.passed
        return (missing > 0 if after is None else after) - (
            missing < 0 if before is None else before
        )


@dataclass(frozen=True)
class Comparison:
    pairs: Sequence[Pair]

    @cached_property
    def measured(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.measured]

    @cached_property
    def changes(self) -> Counter[int]:
        return Counter(pair.change() for pair in self.measured)

    @property
    def change(self) -> float | None:
        """In the pass rate, over the pairs that were measured."""
        return (self.changes[1] - self.changes[-1]) / len(self.measured) if self.measured else None

    def interval(self, confidence: float = CONFIDENCE) -> Interval:
        """It holds however the missing trials would have gone."""
        worst, best = (
            interval_of_change(counts[-1], counts[1], len(self.pairs), confidence)
            for counts in self._extremes
        )
        return Interval(worst.low, best.high)

    @cached_property
    def _extremes(self) -> list[Counter[int]]:
        return [Counter(pair.change(leaning) for pair in self.pairs) for leaning in (-1, 1)]

    @cached_property
    def _points(self) -> list[tuple[list[int], list[int]]]:
        before, after = (
            points_by_fixture([pair[side] for pair in self.measured], judged=False)
            for side in (0, 1)
        )
        return [(points, after[fixture]) for fixture, points in before.items()]

    @cached_property
    def p(self) -> float:
        """Of the points, so that partial credit counts. In a scenario, a pass is the one point."""
        return paired_p(self._points)

    @property
    def verdict(self) -> Verdict:
        gain = sum(fmean(after) - fmean(before) for before, after in self._points)
        found = _verdict(self.p, gain)
        if len(self.measured) == len(self.pairs) and self.pairs:
            return found
        extremes = {_verdict(mcnemar_p(c[-1], c[1]), c[1] - c[-1]) for c in self._extremes}
        enough = 2 * len(self.measured) > len(self.pairs)
        return found if enough and extremes == {found} else "inconclusive"

    def by_task(self) -> dict[str, "Comparison"]:
        tasks = defaultdict(list)
        for pair in self.pairs:
            tasks[pair.after.episode.task.id].append(pair)
        return {task: Comparison(pairs) for task, pairs in tasks.items()}

    def beyond_noise(self) -> set[str]:
        """The tasks whose own change stands out, by Holm's correction for looking at them all."""
        chances, standing = sorted((own.p, task) for task, own in self.by_task().items()), set()
        for place, (p, task) in enumerate(chances):
            if p * (len(chances) - place) >= 1 - CONFIDENCE:
                break
            standing.add(task)
        return standing

    def classes(self) -> tuple[Counter[FailureClass], Counter[FailureClass]]:
        before, after = (
            Counter(found[0].kind for pair in self.measured if (found := failures(pair[side])))
            for side in (0, 1)
        )
        return before, after


def _verdict(p: float, gain: float) -> Verdict:
    return "tie" if p >= 1 - CONFIDENCE else "better" if gain > 0 else "worse"


def compare(before: Scorecard, after: Scorecard) -> Comparison:
    """Another version of a task, or another level, is another question, and makes no pair."""

    def keyed(card: Scorecard) -> dict[object, Outcome]:
        level = card.history.plan.level
        return {
            (level, o.episode.task.id, o.episode.task.digest, o.episode.seed, o.episode.trial): o
            for o in card.outcomes
            if card.valid
        }

    earlier = keyed(before)
    return Comparison([Pair(earlier[k], now) for k, now in keyed(after).items() if k in earlier])


def unpaired(card: Scorecard, comparison: Comparison) -> list[str]:
    paired = comparison.by_task()
    return [task.id for task in card.history.plan.tasks if task.id not in paired]
