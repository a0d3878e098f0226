"""The parts of a reply that Chat Completions and Ollama's API share."""

from typing import Any, TypeVar

import msgspec

from evalledger.ledger.format.canonical import Count
from evalledger.runner.models.client import Call, Failure

T = TypeVar("T")
Tokens = Count | None


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: Any = ""


class _ToolCall(msgspec.Struct):
    function: _Function
    id: str | None = None


class AssistantMessage(msgspec.Struct):
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    thinking: str | None = None

    def thoughts(self) -> dict[str, str]:
        """Under the names that they came by, which is how they are sent back."""
        names = "reasoning", "reasoning_content", "thinking"
        return {name: text for name in names if (text := getattr(self, name))}

    def calls(self, turn: int) -> list[Call]:
        return [
            Call(
                id=call.id or f"call_{turn}_{position}",
                name=call.function.name or "",
                arguments=_as_text(call.function.arguments),
                made_up_id=not call.id,
            )
            for position, call in enumerate(self.tool_calls or [], 1)
        ]


def _as_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()


def replayable(arguments: str) -> str:
    """Servers refuse a history with broken arguments, which would read as an outage."""
    try:
        return arguments if isinstance(msgspec.json.decode(arguments), dict) else "{}"
    except (msgspec.DecodeError, RecursionError):
        return "{}"


def decode(raw: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(raw, type=shape)
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Failure("bad_reply", raw) from None
