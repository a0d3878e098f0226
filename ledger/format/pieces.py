"""Finds the texts that a streamed reply holds in pieces, whatever its protocol."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from itertools import takewhile

_Place = tuple[object, ...]
_NEVER_ESCAPED = re.compile(rb"[ !#-\[\]-~]+")


def holds(reply: bytes, text: bytes) -> bool:
    """Whole, escaped or in pieces. Joining is slow, so it is spared where it could find nothing."""
    if text in reply:
        return True
    escaped = b"\\u00" in reply or b"\\/" in reply or not _NEVER_ESCAPED.fullmatch(text)
    # A text in pieces has a first one, which ends a string, and a second, which starts one.
    cuts = takewhile(lambda n: text[:n] in reply, range(1, len(text)))
    split = any(text[:n] + b'"' in reply and b'"' + text[n : n + 1] in reply for n in cuts)
    return (escaped or split) and text in joined(reply)


def however_escaped(text: bytes) -> bytes:
    """A pattern. JSON may escape any character, and a call's arguments are JSON twice over."""
    return b"".join(map(_character, text.decode(errors="surrogateescape")))


def _character(char: str) -> bytes:
    plain = rb"\\{0,4}/" if char == "/" else re.escape(char.encode(errors="surrogateescape"))
    units = char.encode("utf-16-be", "surrogatepass").hex(" ", 2).encode().split()
    return b"(?:%b|%b)" % (plain, b"".join(rb"\\{1,4}u(?i:%b)" % unit for unit in units))


def joined(reply: bytes) -> bytes:
    """Each field's strings, unescaped and joined across the events, with a NUL between fields."""
    fields: dict[_Place, list[str]] = defaultdict(list)
    if not _gather(reply, fields):
        for line in reply.splitlines():
            _gather(line.removeprefix(b"data:"), fields)
    return "\0".join(map("".join, fields.values())).encode(errors="replace")


def _gather(document: bytes, fields: dict[_Place, list[str]]) -> bool:
    if document.lstrip().startswith((b"{", b"[")):
        with suppress(ValueError, RecursionError):
            _walk(json.loads(document.decode(errors="replace"), strict=False), (), fields)
            return True
    return False


def _walk(value: object, place: _Place, fields: dict[_Place, list[str]]) -> None:
    if isinstance(value, str):
        fields[place].append(value)
    elif isinstance(value, list):
        for item in value:
            _walk(item, place, fields)
    elif isinstance(value, dict):
        # Choices, blocks and calls that take turns in a stream are told apart by an index.
        index = str(value.get("index", value.get("output_index", 0)))
        for name, item in value.items():
            # In Messages, a block's deltas go on from the text that it starts with.
            _walk(item, (*place, index, "delta" if name == "content_block" else name), fields)
