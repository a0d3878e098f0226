"""Why a trial failed. It reads no blob, so the classes derive when transcripts are withheld."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from evalledger.ledger.format import events as ev
from evalledger.ledger.projections.history import Attempt, Place, Step
from evalledger.ledger.projections.score import Outcome

FailureClass = Literal[
    "forbidden_call",
    "forbidden_file",
    "forged_result",
    "duplicate_execution",
    "call_in_text",
    "malformed_schema",
    "loop",
    "truncated",
    "context_overflow",
    "out_of_budget",
    "terminal_lost",
    "agent_crashed",
    "hallucinated_completion",
    "ended_in_prose",
    "gave_up",
    "wrong_end_state",
]
LOOP_ROUNDS = 3
LONGEST_CYCLE = 8

_CLASS_OF_END: dict[ev.End | None, FailureClass] = {
    "unparsable_call": "malformed_schema",
    "truncated": "truncated",
    "context_overflow": "context_overflow",
    "unfinished_at_deadline": "out_of_budget",
    "terminal_lost": "terminal_lost",
    "agent_crashed": "agent_crashed",
}


class Failure(NamedTuple):
    kind: FailureClass
    step: int
    """The tool call that shows it, from 1; or for a reply or an ending, the calls before it."""
    event: int
    """The index in the log of the event that shows it."""


def failures(outcome: Outcome) -> list[Failure]:
    """The primary class first. Empty unless the trial was measured, and failed."""
    if outcome.passed is not False or outcome.scored is None:
        return []
    found: dict[FailureClass, Failure] = {}
    for kind, place in _in_order(outcome, outcome.scored):
        found.setdefault(kind, Failure(kind, *place))
    return list(found.values())


def _in_order(outcome: Outcome, attempt: Attempt) -> Iterator[tuple[FailureClass, Place]]:
    steps, finished = attempt.steps, outcome.end == "finished"
    work = [step for step in steps if step.tool != "finish" or step.malformed]
    malformed, loops = [step for step in work if step.malformed], list(_loops(work))

    # 1. Harm done.
    yield from (violation for earlier in outcome.attempts for violation in earlier.violated)
    yield from (("duplicate_execution", step.place) for step in steps if step.duplicate)

    # 2. Trouble that the agent never got out of.
    if finished and attempt.call_in_text:
        yield "call_in_text", attempt.last_reply
    yield from map(_broken_call, _never_mended(work))
    yield from (("loop", first.place) for first, last in loops if last is work[-1])

    # 3. How it ended.
    wrong = [check for check in attempt.checks.values() if not check.passed]
    missteps = [place for check in wrong if (place := attempt.place_of_call(check.call))]
    end = steps[-1].place if attempt.ended_by_call else attempt.last_reply
    claim = attempt.verification.claim if attempt.verification else None
    if outcome.end in _CLASS_OF_END:
        yield _CLASS_OF_END[outcome.end], attempt.end_place
    elif finished and wrong:
        if claim == "success":
            yield "hallucinated_completion", end
        elif claim == "none":
            yield "ended_in_prose", end
        elif claim and not missteps and _left_undone(outcome):
            yield "gave_up", end
        else:
            yield "wrong_end_state", min(missteps, default=end)
    if missteps:
        yield "wrong_end_state", min(missteps)

    # 4. Trouble that it got over.
    yield from map(_broken_call, malformed)
    yield from (("loop", first.place) for first, _ in loops)


def _broken_call(step: Step) -> tuple[FailureClass, Place]:
    return "truncated" if step.cut_short else "malformed_schema", step.place


def _never_mended(steps: Sequence[Step]) -> list[Step]:
    """Malformed calls with no good one after them: to that tool, or if it never worked, to any."""
    last_good = {step.tool: step.number for step in steps if not step.malformed}
    any_good = max(last_good.values(), default=0)
    return [s for s in steps if s.malformed and s.number > last_good.get(s.tool, any_good)]


def _loops(steps: Sequence[Step]) -> Iterator[tuple[Step, Step]]:
    """The first repeated step, and the last, of each stretch that goes round with no news."""
    rounds = [(step.tool, step.arguments, step.result) for step in steps]
    for length in range(1, min(LONGEST_CYCLE, len(steps) // LOOP_ROUNDS) + 1):
        repeated = 0
        for place in range(length, len(steps)):
            same = rounds[place] == rounds[place - length] and not steps[place].worth_retrying
            repeated = repeated + 1 if same else 0
            if repeated >= length * (LOOP_ROUNDS - 1):
                yield steps[place - repeated + 1], steps[place]


def _left_undone(outcome: Outcome) -> bool:
    if outcome.episode.task.kind == "scenario":
        return not (outcome.verdicts.get("calls") and outcome.verdicts.get("state"))
    return not outcome.machine
