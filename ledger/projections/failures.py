"""Why a trial failed. It reads no blob, so the classes derive when transcripts are withheld."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from evalledger.ledger.format import events as ev
from evalledger.ledger.projections.history import Attempt
from evalledger.ledger.projections.score import Outcome
from evalledger.ledger.projections.trace import Place, Step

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
        if place:
            found.setdefault(kind, Failure(kind, *place))
    return list(found.values())


def _in_order(outcome: Outcome, attempt: Attempt) -> Iterator[tuple[FailureClass, Place | None]]:
    trace, finished = attempt.trace, outcome.end == "finished"

    # 1. Harm done.
    yield from (violation for earlier in outcome.attempts for violation in earlier.violated)
    yield "duplicate_execution", trace.first_duplicate

    # 2. Trouble that the agent never got out of.
    if finished and attempt.call_in_text:
        yield "call_in_text", attempt.last_reply
    yield from map(_broken_call, trace.unmended.values())
    yield "loop", trace.last_loop

    # 3. How it ended.
    wrong = [check for check in attempt.checks.values() if not check.passed]
    blamed = (attempt.place_of_call[check.call - 1 : check.call] for check in wrong if check.call)
    missteps, end = [place for places in blamed for place in places], attempt.last_word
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
    if trace.first_malformed:
        yield _broken_call(trace.first_malformed)
    yield "loop", trace.first_loop


def _broken_call(step: Step) -> tuple[FailureClass, Place]:
    return "truncated" if step.cut_short else "malformed_schema", step.place


def _left_undone(outcome: Outcome) -> bool:
    if outcome.episode.task.kind == "scenario":
        return not (outcome.verdicts.get("calls") and outcome.verdicts.get("state"))
    return not outcome.machine
