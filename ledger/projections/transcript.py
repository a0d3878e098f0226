"""Pairs each request with its reply, and each tool call with its result."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.entry import Event


@dataclass
class Step:
    idx: int
    episode: int
    attempt: int
    turn: int


@dataclass
class Opening(Step):
    started: ev.EpisodeStarted


@dataclass
class ModelCall(Step):
    result: ev.ModelResponded | ev.ModelFailed | None = None


@dataclass
class ToolCall(Step):
    called: ev.ToolCalled
    result: ev.ToolReturned | None = None
    answer: ev.ToolSimulated | None = None
    """In a scenario, in place of a result."""
    faults: list[str] = field(default_factory=list)
    feedback: ev.SubmissionValidated | None = None


@dataclass
class SimulatedCall(Step):
    call: ev.ToolSimulated
    faults: list[str] = field(default_factory=list)


def steps(events: Iterable[Event]) -> list[Step]:
    """In log order. A step has no result if its attempt was lost while it waited."""
    found: list[Step] = []
    latest: dict[str, Step] = {}
    simulated: dict[str, SimulatedCall | ToolCall] = {}
    scenarios: set[str] = set()
    for event in events:
        stream, body = event.header.stream, event.body
        step = latest.get(stream)
        if isinstance(body, ev.EpisodeStarted) and len(numbers := streams.numbers(stream)) == 2:
            step = Opening(event.idx, numbers[0], numbers[1], 0, body)
            scenarios |= {stream} if body.tools else set()
        elif step and isinstance(body, ev.ModelRequested):
            step = ModelCall(event.idx, step.episode, step.attempt, body.turn)
        elif step and isinstance(body, ev.ToolCalled):
            step = ToolCall(event.idx, step.episode, step.attempt, step.turn, body)
        elif isinstance(body, ev.ToolSimulated) and stream in scenarios:
            if isinstance(step, ToolCall):
                step.answer, simulated[stream] = body, step
            continue
        elif step and isinstance(body, ev.ToolSimulated):
            # It lies within a terminal call, which stays the step that awaits a result.
            found.append(
                inner := SimulatedCall(event.idx, step.episode, step.attempt, step.turn, body)
            )
            simulated[stream] = inner
            continue
        elif isinstance(body, ev.FaultInjected) and stream in simulated:
            simulated[stream].faults.append(body.kind)
            continue
        else:
            match step, body:
                case ModelCall(), ev.ModelResponded() | ev.ModelFailed():
                    step.result = body
                case ToolCall(), ev.ToolReturned():
                    step.result = body
                case ToolCall(), ev.SubmissionValidated():
                    step.feedback = body
            continue
        latest[stream] = step
        found.append(step)
    return found
