"""The parts of a reply that Chat Completions and Ollama's API share."""

import re
from typing import TypeVar

import msgspec

from evalledger.ledger.format.canonical import Count
from evalledger.runner.models.client import Call, Failure, Message

T = TypeVar("T")
Tokens = Count | None
_NO_ARGUMENTS = msgspec.Raw(b'""')
# A model can write half of a surrogate pair, which is no character. Whole escapes are matched
# first, so that only a lone half is left for the group.
_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.I)


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: msgspec.Raw = _NO_ARGUMENTS


class _ToolCall(msgspec.Struct):
    function: _Function
    id: str | None = None


class _Part(msgspec.Struct):
    text: str = ""


class AssistantMessage(msgspec.Struct):
    content: str | list[_Part] | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    thinking: str | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or ""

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


def _as_text(arguments: msgspec.Raw) -> str:
    """They come as a string of JSON, or as JSON."""
    raw = bytes(arguments)
    return msgspec.json.decode(raw, type=str) if raw.startswith(b'"') else raw.decode()


def offered(tools: list[Message]) -> Message:
    """Servers refuse an empty list of tools."""
    return {"tools": tools} if tools else {}


def replayable(arguments: str) -> str:
    """Servers refuse a history with broken arguments, which would read as an outage."""
    try:
        return arguments if isinstance(msgspec.json.decode(arguments), dict) else "{}"
    except (msgspec.DecodeError, RecursionError):
        return "{}"


def decode(raw: bytes, shape: type[T]) -> T:
    text = raw.decode(errors="replace").encode()
    if b"\\ud" in text or b"\\uD" in text:
        text = _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], text)
    try:
        return msgspec.json.decode(text, type=shape)
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Failure("bad_reply", raw) from None
