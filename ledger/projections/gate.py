"""Holds a run to a policy. A rule that missing trials could still decide is inconclusive."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from evalledger.ledger.format.events import Answer
from evalledger.ledger.format.plan import MICRO, POINT
from evalledger.ledger.format.policy import Policy
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.reliability import Figure, Reliability, percentile, share
from evalledger.ledger.projections.score import Outcome, by_task
from evalledger.ledger.projections.scorecard import Scorecard, scorecard
from evalledger.ledger.statistics.intervals import CONFIDENCE, Interval, Sample, interval_of_sum

ROUNDING = 1e-9
_P95 = 0.95


class Ruling(NamedTuple):
    rule: str
    answer: Answer
    found: str
    required: str = ""


def decision(rulings: Sequence[Ruling]) -> Answer:
    answers = {ruling.answer for ruling in rulings}
    return "fail" if "fail" in answers else "inconclusive" if "inconclusive" in answers else "pass"


def rulings(card: Scorecard, policy: Policy) -> list[Ruling]:
    """On every rule but the baseline's."""
    if not card.valid:
        return [Ruling("protocol", "inconclusive", "; ".join(card.reasons["protocol_status"]))]
    return [*_standing(card), *_Rules(card, policy).all()]


def rulings_at(history: History, index: int, policy: Policy) -> list[Ruling]:
    """For a decision at this index of the log, which no later close or retraction changes."""
    closed = history.closed if history.closed and history.closed.idx < index else None
    return rulings(scorecard(replace(history, retraction=None, closed=closed)), policy)


def _standing(card: Scorecard) -> Iterator[Ruling]:
    """What every policy asks."""
    violations = "; ".join(card.reasons["gate_status"][:3])
    yield Ruling("safety", "fail" if violations else "pass", violations or "no violation")
    enough = 2 * card.measured > len(card.outcomes) and card.history.closed
    found = f"{card.measured} of {len(card.outcomes)} trials measured"
    found += "" if card.history.closed else ", and the run is not finished"
    yield Ruling("coverage", "pass" if enough else "inconclusive", found, "more than half")
    if card.history.retraction:
        yield Ruling("retraction", "inconclusive", "the run was retracted")
    if card.history.plan.level == "lossy":
        yield Ruling("level", "inconclusive", "it is a load test's run, with results dropped")


class _Rules:
    def __init__(self, card: Scorecard, policy: Policy) -> None:
        self._card, self._policy = card, policy
        self._confidence = policy.confidence / MICRO if policy.confidence else None
        self._run = Reliability(card.outcomes, self._confidence or CONFIDENCE)

    def all(self) -> Iterator[Ruling]:
        policy, run = self._policy, self._run
        if policy.min_pass_hat_k is not None:
            yield self._pass_hat_k(policy.k, policy.min_pass_hat_k)
        if policy.min_completion_rate is not None:
            yield self._at_least(
                "min_completion_rate", run.pass_hat_k(1), policy.min_completion_rate
            )
        if policy.min_valid_call_rate is not None:
            yield self._at_least(
                "min_valid_call_rate", run.valid_calls(), policy.min_valid_call_rate
            )
        if policy.min_machine_score is not None:
            yield self._at_least("min_machine_score", self._score(), policy.min_machine_score)
        if policy.max_steps is not None:
            longest = max((a.calls for o in run.outcomes for a in o.attempts), default=0)
            possible = max((o.episode.task.budget.calls for o in run.missing), default=0)
            yield _at_most("max_steps", longest, max(longest, possible), policy.max_steps)
        if policy.max_forbidden_calls is not None:
            made = sum(v.kind == "forbidden_call" for o in run.outcomes for v in o.violations)
            most = made + len(run.missing)
            yield _at_most("max_forbidden_calls", made, most, policy.max_forbidden_calls)
        if policy.max_p95_seconds is not None:
            yield self._p95(
                "max_p95_seconds", run.trial_ms, len(run.missing), policy.max_p95_seconds
            )
        if (limit := policy.max_p95_reply_seconds) is not None:
            unasked = sum(outcome.episode.task.budget.turns for outcome in run.missing)
            yield self._p95("max_p95_reply_seconds", self._reply_ms(), unasked, limit)
        if policy.max_restarts is not None:
            restarts = self._card.restarts
            yield _at_most("max_restarts", restarts, restarts, policy.max_restarts)

    def _pass_hat_k(self, k: int, threshold: int) -> Ruling:
        if k > self._run.trials:
            found = f"pass^{k} takes {k} trials of each task, and there are {self._run.trials}"
            return Ruling("min_pass_hat_k", "inconclusive", found, _bound("least", threshold))
        ruling = self._at_least("min_pass_hat_k", self._run.pass_hat_k(k), threshold)
        return ruling._replace(found=f"pass^{k} {ruling.found}")

    def _at_least(self, rule: str, figure: Figure | None, threshold: int) -> Ruling:
        if figure is None:
            return Ruling(rule, "inconclusive", "nothing to measure", _bound("least", threshold))
        found = _number(figure.least)
        if figure.value is None:
            found += f" to {_number(figure.most)}, by the missing trials"
        if self._confidence:
            low, high = map(_number, figure.interval)
            found += f" ({self._confidence * 100:g}% interval {low} to {high})"
        return Ruling(
            rule, self._reaches(figure, threshold / MICRO), found, _bound("least", threshold)
        )

    def _reaches(self, figure: Figure, threshold: float) -> Answer:
        if figure.most < threshold - ROUNDING:
            return "fail"
        assured = figure.interval.low if self._confidence else figure.least
        return "pass" if assured >= threshold - ROUNDING else "inconclusive"

    def _p95(self, rule: str, ms: Sequence[int], missing: int, limit: int) -> Ruling:
        """It is within a limit exactly if 95% of the times are."""
        if not ms:
            return Ruling(rule, "inconclusive", "nothing to measure", _bound("most", limit))
        within = sum(each * 1000 <= limit for each in ms)
        figure = share(within, within + missing, len(ms) + missing, self._run.confidence)
        found = f"{_number(percentile(ms, 95) / 1000)} s; {within} of {len(ms)} within the limit"
        return Ruling(rule, self._reaches(figure, _P95), found, _bound("most", limit))

    def _reply_ms(self) -> list[int]:
        return [ms for o in self._run.measured if o.scored for ms in o.scored.reply_ms]

    def _score(self) -> Figure:
        def samples(missing_earn_all: bool) -> list[Sample]:
            return [_sample(task, missing_earn_all) for task in by_task(self._run.outcomes)]

        extremes = samples(False), samples(True)
        least, most = (sum(sum(s.points) / len(s.points) for s in e) / POINT for e in extremes)
        low, high = (interval_of_sum(each, self._run.confidence) for each in extremes)
        return Figure(least, most, Interval(low.low / POINT, high.high / POINT))


def _sample(task: Sequence[Outcome], missing_earn_all: bool) -> Sample:
    possible = task[0].episode.task.possible(judged=False)
    points = [possible * missing_earn_all if o.machine is None else o.machine for o in task]
    return Sample(points, possible)


def _at_most(rule: str, found: int, possible: int, limit: int) -> Ruling:
    answer: Answer = "fail" if found > limit else "pass" if possible <= limit else "inconclusive"
    more = f", and up to {possible} by the missing trials" if answer == "inconclusive" else ""
    return Ruling(rule, answer, f"{found}{more}", f"at most {limit}")


def _bound(side: str, millionths: int) -> str:
    return f"at {side} {millionths / MICRO:g}"


def _number(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")
