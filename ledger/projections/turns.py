"""A trial as what the model said and what it was told, so that two runs' trials can be compared."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import msgspec

from evalledger.ledger.format import canonical
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.entry import Event
from evalledger.ledger.projections.rows import ReadText, tool_call_row
from evalledger.ledger.projections.transcript import ModelCall, ToolCall, steps


class Made(NamedTuple):
    event: int
    call: str | None
    """Its tool and its arguments, however they were spaced. None if they were withheld."""
    result: str | None


class Turn(NamedTuple):
    text: str | None
    reasoning: str | None
    calls: list[Made]

    @property
    def answer(self) -> tuple[object, ...]:
        return self.text, self.reasoning, *(made.call for made in self.calls)

    @property
    def results(self) -> list[str | None]:
        return [made.result for made in self.calls]


def turns(events: Iterable[Event], text: ReadText) -> dict[int, list[Turn]]:
    """By episode, those of its last attempt."""
    attempts: dict[tuple[int, int], list[Turn]] = defaultdict(list)
    for step in steps(events):
        own = attempts[step.episode, step.attempt]
        if isinstance(step, ModelCall) and isinstance(reply := step.result, ev.ModelResponded):
            own.append(Turn(text(reply.text), text(reply.reasoning), []))
        elif isinstance(step, ToolCall) and own:
            row = tool_call_row("", step, text)
            call = None if row.arguments is None else f"{row.tool} {_plain(row.arguments)}"
            own[-1].calls.append(Made(step.idx, call, row.output))
    return {episode: own for (episode, _), own in sorted(attempts.items())}


def _plain(arguments: str) -> str:
    try:
        return canonical.encode(msgspec.json.decode(arguments)).decode()
    except (msgspec.DecodeError, RecursionError):
        return arguments


class Parting(NamedTuple):
    step: int
    before: Made | None
    """None if it made no such call."""
    after: Made | None


def parting(before: Sequence[Turn], after: Sequence[Turn]) -> Parting | None:
    """The first call that differs. None if none does, or if they cannot be read."""
    calls = ([made for turn in trial for made in turn.calls] for trial in (before, after))
    for step, (one, other) in enumerate(zip_longest(*calls), 1):
        if any(made and made.call is None for made in (one, other)):
            return None
        if not (one and other and one.call == other.call):
            return Parting(step, one, other)
    return None
