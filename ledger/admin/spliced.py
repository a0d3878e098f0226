"""Finds texts in proxied requests, which callers escape as they like and splices cut anywhere."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from evalledger.ledger.format import pieces, requests, streams
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.events import ExchangeRequested
from evalledger.ledger.store.reader import LogReader

_LONGEST_ESCAPE = len(r"\\\\u0000")


class _Part(NamedTuple):
    commitment: bytes
    data: memoryview


def blobs_holding(
    spellings: Collection[bytes], events: Sequence[Event], log: LogReader, run: str
) -> Iterator[bytes]:
    """Every blob that gives a rebuilt request some of a match."""
    splices = {e.header.stream: e.body for e in events if isinstance(e.body, ExchangeRequested)}
    if not spellings or not splices:
        return
    pattern = re.compile(b"|".join(map(pieces.however_escaped, spellings)))
    reach = _LONGEST_ESCAPE * max(map(len, spellings))
    stored = {commitment: blob.data for commitment, blob in log.blobs(run)}

    def read(blob: Blob) -> bytes:
        return stored.get(blob.blob, b"")

    rebuilt: dict[str, list[_Part]] = {}
    for stream, splice in splices.items():
        base = rebuilt.get(streams.exchange(splice.base or 0), [])
        size = _size(base)
        head, tail = _between(base, 0, splice.keep), _between(base, size - splice.keep_end, size)
        new = [_Part(b.blob, memoryview(data)) for b, data in requests.new_parts(splice, read)]
        rebuilt[stream] = parts = head + new + tail
        # What lies further from the new bytes was searched with the base.
        near = _between(parts, _size(head) - reach, _size(head + new) + reach)
        for match in pattern.finditer(b"".join(part.data for part in near)):
            yield from (part.commitment for part in _between(near, *match.span()))


def _size(parts: Sequence[_Part]) -> int:
    return sum(len(part.data) for part in parts)


def _between(parts: Sequence[_Part], start: int, end: int) -> list[_Part]:
    found, position = [], 0
    for part in parts:
        if data := part.data[max(start - position, 0) : max(end - position, 0)]:
            found.append(part if len(data) == len(part.data) else part._replace(data=data))
        position += len(part.data)
    return found
