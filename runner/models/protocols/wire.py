"""What the protocols share."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec

from evalledger.ledger.format.canonical import Count
from evalledger.runner.models.client import Call, Failure, Message
from evalledger.runner.models.failures import inside_a_reply

T = TypeVar("T")
TokenCount = Count | None
NO_ARGUMENTS = msgspec.Raw(b'""')
# A model can write half of a surrogate pair, which is no character. Whole escapes are matched
# first, so that only a lone half is left for the group.
_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.I)
_EVENT_STREAM = re.compile(rb"(\xef\xbb\xbf)?\s*(data|event|id|retry|):")
_TOKEN = re.compile(
    rb'"(content|text|delta|thinking|reasoning|reasoning_content|arguments|partial_json)": ?"[^"]'
    rb'|"tool_calls": ?\[\{'
)
_CALL_IN_TEXT = re.compile(
    r"<tool_call>|<function[=_]|\[TOOL_CALLS\]|<\|(python_tag|tool_call)|<invoke name="
    r'|\{\s*"name":\s*"[\w.-]+",\s*"(arguments|parameters)":'
)


class Sampling(NamedTuple):
    temperature: float | None = None
    max_tokens: int | None = None
    effort: str | None = None
    seed: int | None = None
    context: int | None = None


class Unsupported(Exception):
    """A field of `Sampling` that would be ignored, by its name."""


def refuse(sampling: Sampling, *fields: str) -> None:
    for field in fields:
        if getattr(sampling, field) is not None:
            raise Unsupported(field)


def given(**values: object) -> Message:
    """Servers refuse a null, or an empty list of tools."""
    return {
        name: value for name, value in values.items() if value is not None and value not in ([], {})
    }


def call(id: str | None, name: str | None, arguments: msgspec.Raw, turn: int, place: int) -> Call:
    return Call(id or f"call_{turn}_{place}", name or "", text_of(arguments), made_up_id=not id)


def text_of(arguments: msgspec.Raw) -> str:
    """They come as a string of JSON, or as JSON."""
    raw = bytes(arguments)
    return msgspec.json.decode(raw, type=str) if raw.startswith(b'"') else raw.decode()


def replayable(arguments: str) -> str:
    """Servers refuse a history with broken arguments, which would read as an outage."""
    try:
        return arguments if isinstance(msgspec.json.decode(arguments), dict) else "{}"
    except (msgspec.DecodeError, RecursionError):
        return "{}"


def replayable_name(call: Call) -> str:
    return call.name or "unnamed"


def replayable_object(call: Call) -> msgspec.Raw:
    return msgspec.Raw(replayable(call.arguments).encode())


def is_call_in_text(text: str) -> bool:
    return bool(_CALL_IN_TEXT.search(text))


def decode(raw: bytes, shape: type[T]) -> T:
    text = raw.decode(errors="replace").encode()
    if b"\\ud" in text or b"\\uD" in text:
        text = _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], text)
    try:
        return msgspec.json.decode(text, type=shape)
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Failure("bad_reply", raw) from None


def convert(value: object, shape: type[T]) -> T:
    return decode(msgspec.json.encode(value), shape)


class _Errored(msgspec.Struct):
    error: Any = None


def reply(raw: bytes, shape: type[T]) -> T:
    """A whole reply, or one event of a stream, unless it is an error."""
    if b'"error"' in raw and (error := decode(raw, _Errored).error):
        raise inside_a_reply(msgspec.json.encode(error))
    return decode(raw, shape)


def is_event_stream(raw: bytes | bytearray) -> bool:
    return bool(_EVENT_STREAM.match(raw))


def holds_a_token(received: bytearray, newest: int) -> bool:
    """Whether the newest bytes of a reply hold generated text, and not only a stream's preamble."""
    return bool(_TOKEN.search(received, max(0, len(received) - newest - 32)))


def events(raw: bytes) -> Iterator[bytes]:
    """The data of each server-sent event."""
    data: list[bytes] = []
    for line in [*raw.removeprefix(b"\xef\xbb\xbf").splitlines(), b""]:
        field, _, value = line.partition(b":")
        if field == b"data":
            data.append(value.strip())
        elif field == b"error":  # As older builds of llama.cpp write it.
            raise inside_a_reply(value.strip())
        elif not line and data:
            yield b"\n".join(data)
            data = []


def cut_short() -> Failure:
    """The part that came is dropped."""
    return Failure("bad_reply", b"the stream ended before its reply did")
