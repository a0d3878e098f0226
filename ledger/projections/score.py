"""Points, by version 1 of the rules. What was not measured is None, never 0."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.canonical import Count, Fact
from evalledger.ledger.format.plan import POINT, Episode
from evalledger.ledger.projections.history import Attempt, History

OVERRUN_PENALTY = 1 * POINT


@dataclass(frozen=True)
class Outcome:
    """How one planned episode went, over all of its attempts."""

    episode: Episode
    attempts: Sequence[Attempt]
    judgings: Sequence[ev.Judging | None]

    @property
    def judging(self) -> ev.Judging | None:
        return self.judgings[-1] if self.judgings else None

    @property
    def scored(self) -> Attempt | None:
        """The one attempt whose agent ended."""
        return self.attempts[-1] if self.attempts and self.attempts[-1].ended else None

    @property
    def end(self) -> ev.End | None:
        return self.scored.ended.end if self.scored and self.scored.ended else None

    @property
    def restarts(self) -> int:
        """Of the agent, and of a judging that was cut off before its reply."""
        return sum(attempt.abandoned for attempt in self.attempts) + len(self.judgings[1:])

    @property
    def violations(self) -> list[ev.ViolationRecorded]:
        """From every attempt: a restart is no second chance."""
        return [violation for attempt in self.attempts for violation in attempt.violations]

    @cached_property
    def verdicts(self) -> dict[str, bool | None]:
        recorded = self.scored.checks if self.scored else {}
        return {
            check.id: recorded[check.id].passed if check.id in recorded else None
            for check in self.episode.task.checks
        }

    @cached_property
    def measured(self) -> bool:
        checked = self.scored is not None and self.scored.verification is not None
        return checked and None not in self.verdicts.values()

    @property
    def machine(self) -> int | None:
        verdicts = self.verdicts
        earned = sum(check.points for check in self.episode.task.checks if verdicts[check.id])
        return earned if self.measured else None

    @property
    def judge(self) -> int | None:
        possible = self.episode.task.judge_points
        if not possible or isinstance(self.judging, ev.JudgeSkipped):
            return 0
        if isinstance(self.judging, ev.JudgeResponded) and self.judging.points <= possible:
            return self.judging.points
        return None

    @cached_property
    def passed(self) -> bool | None:
        if not self.measured:
            return None
        in_budget = self.end not in ("unfinished_at_deadline", "forbidden_call")
        return in_budget and all(self.verdicts.values()) and not self.violations

    def final(self, judged: bool) -> int:
        """Its points, less any penalty. Only for an episode that has them all."""
        return self.after_penalty((self.machine or 0) + ((self.judge or 0) if judged else 0))

    def after_penalty(self, points: int) -> int:
        overran = self.end == "unfinished_at_deadline"
        return max(0, points - OVERRUN_PENALTY) if overran else points


class Score(Fact, frozen=True):
    """In thousandths of a point: each task's mean over seeds and trials, summed over tasks."""

    machine: Count | None
    machine_possible: Count | None
    """Of the tasks that were measured, which are the ones that `machine` covers."""
    penalty: Count | None
    machine_after_penalty: Count | None
    judge: Count | None
    total_before_penalty: Count | None
    total: Count | None


NO_SCORE = Score(None, None, None, None, None, None, None)


def outcomes(history: History) -> list[Outcome]:
    return [
        Outcome(episode, history.attempts[episode.number], history.judgings.get(episode.number, []))
        for episode in history.episodes
    ]


def by_task(results: Sequence[Outcome]) -> list[list[Outcome]]:
    tasks = defaultdict(list)
    for outcome in results:
        tasks[outcome.episode.task.id].append(outcome)
    return list(tasks.values())


def score(results: Sequence[Outcome], judged: bool) -> Score:
    """`judged`: every episode was measured, and has its judge's points."""
    tasks = by_task([outcome for outcome in results if outcome.measured])
    if not tasks:
        return NO_SCORE

    def summed(points: Callable[[Outcome], int]) -> int:
        return round(sum(Fraction(sum(map(points, task)), len(task)) for task in tasks))

    def both(outcome: Outcome) -> int:
        return (outcome.machine or 0) + (outcome.judge or 0)

    machine = summed(lambda outcome: outcome.machine or 0)
    after_penalty = summed(lambda outcome: outcome.final(judged=False))
    return Score(
        machine=machine,
        machine_possible=sum(task[0].episode.task.possible(judged=False) for task in tasks),
        penalty=machine - after_penalty,
        machine_after_penalty=after_penalty,
        judge=summed(lambda outcome: outcome.judge or 0) if judged else None,
        total_before_penalty=summed(both) if judged else None,
        total=summed(lambda outcome: outcome.final(judged=True)) if judged else None,
    )


def profile(results: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    """By dimension, in the plan's order."""
    dimensions = defaultdict(list)
    for outcome in results:
        if dimension := outcome.episode.task.dimension:
            dimensions[dimension].append(outcome)
    return dimensions


def points_by_fixture(results: Sequence[Outcome], judged: bool) -> dict[object, list[int]]:
    """Episodes that met the same facts. In a scenario, each trial has its own."""
    fixtures: dict[object, list[int]] = defaultdict(list)
    for outcome in results:
        _, task, seed, trial = outcome.episode
        fixtures[task.id, seed, task.kind == "scenario" and trial].append(outcome.final(judged))
    return fixtures
