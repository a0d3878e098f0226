"""Compares two runs on the trials that they share: the same task, seed and trial."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from evalledger.ledger.projections.failures import FailureClass
from evalledger.ledger.projections.reliability import Reliability
from evalledger.ledger.projections.score import Outcome, points_by_fixture
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.statistics.intervals import CONFIDENCE, Interval
from evalledger.ledger.statistics.paired import interval_of_change, mcnemar_p, paired_p

Verdict = Literal["worse", "better", "tie", "inconclusive"]
Measure = Callable[[Outcome], float]
"""Of a trial that was measured, from 0 to 1."""


def passed(outcome: Outcome) -> float:
    return float(bool(outcome.passed))


class Pair(NamedTuple):
    before: Outcome
    after: Outcome

    @property
    def measured(self) -> bool:
        return self.before.measured and self.after.measured

    def change(self, measure: Measure = passed, hopeful: bool = False) -> float:
        """A trial that was not measured counts against the later run, or if `hopeful` for it."""
        before = measure(self.before) if self.before.measured else not hopeful
        after = measure(self.after) if self.after.measured else hopeful
        return after - before


class Moves(NamedTuple):
    lost: float
    won: float


def moves(pairs: Sequence[Pair], measure: Measure = passed, hopeful: bool = False) -> Moves:
    changes = [pair.change(measure, hopeful) for pair in pairs]
    return Moves(-sum(c for c in changes if c < 0), sum(c for c in changes if c > 0))


@dataclass(frozen=True)
class Comparison:
    pairs: Sequence[Pair]

    @cached_property
    def measured(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.measured]

    def change(self, measure: Measure = passed) -> float | None:
        """Over the pairs that were measured."""
        return fmean(pair.change(measure) for pair in self.measured) if self.measured else None

    def interval(self, confidence: float = CONFIDENCE, measure: Measure = passed) -> Interval:
        """It holds however the missing trials would have gone."""
        worst, best = (
            interval_of_change(*moves(self.pairs, measure, hopeful), len(self.pairs), confidence)
            for hopeful in (False, True)
        )
        return Interval(worst.low, best.high)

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
        bounds = (moves(self.pairs, hopeful=hopeful) for hopeful in (False, True))
        extremes = {_verdict(mcnemar_p(lost, won), won - lost) for lost, won in bounds}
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
            Reliability([pair[side] for pair in self.measured]).classes for side in (0, 1)
        )
        return before, after


def _verdict(p: float, gain: float) -> Verdict:
    return "tie" if p >= 1 - CONFIDENCE else "better" if gain > 0 else "worse"


def compare(before: Scorecard, after: Scorecard) -> Comparison:
    """Another version of a task, or another level, is another question, and makes no pair."""

    def keyed(card: Scorecard) -> dict[object, Outcome]:
        level = card.history.plan.level
        return {
            (level, task.id, task.digest, task.kind, o.episode.seed, o.episode.trial): o
            for o in card.outcomes
            for task in [o.episode.task]
            if card.valid
        }

    earlier = keyed(before)
    return Comparison([Pair(earlier[k], now) for k, now in keyed(after).items() if k in earlier])


def unpaired(card: Scorecard, comparison: Comparison) -> list[str]:
    """Its tasks that are without a pair on any of its seeds."""
    paired = {(pair.after.episode.task.id, pair.after.episode.seed) for pair in comparison.pairs}
    plan = card.history.plan
    return [
        t.id for t in plan.tasks if any((t.id, seed.label) not in paired for seed in plan.seeds)
    ]
