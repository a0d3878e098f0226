"""Stores a request as a splice on the recent one that it is most like.

Callers' conversations interleave, and nothing names them, so their bytes have to tell.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.format.events import Insert

_MOST_REQUESTS, _MOST_BYTES, _MOST_INSERTS = 512, 64 << 20, 1000
_LONG_TEXT = re.compile(rb'"([^"]{256,})')


class Splice(NamedTuple):
    frame: Blob
    inserts: tuple[Insert, ...]
    keep: int
    keep_end: int
    base: int | None


class Splicer:
    def __init__(self) -> None:
        self._recent: dict[int, bytes] = {}
        self._bytes = 0

    def splice(self, number: int, request: bytes, store: Callable[[bytes], Blob]) -> Splice:
        base, head = self._most_like(request)
        previous = self._recent.get(base, b"")
        view, size = memoryview(request), len(request)
        tail = _longest(
            lambda n: previous.endswith(view[size - n :]), min(size, len(previous)) - head
        )
        # Cuts fall on quotes that are not escaped, so a redaction finds each text whole.
        masked = request.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        start = max(masked.rfind(b'"', 0, head), 0)
        end = found if (found := masked.find(b'"', size - tail)) >= 0 else size

        # A long text is a blob of its own, and so is stored once wherever it moves.
        frame, inserts, position = bytearray(), [], start
        for text in islice(_LONG_TEXT.finditer(masked, start, end), _MOST_INSERTS):
            frame += request[position : text.start(1)]
            position = text.end(1)
            inserts.append(Insert(len(frame), store(request[text.start(1) : position]), False))
        frame += request[position:end]

        if previous and head + tail == len(previous):  # Its conversation has moved on.
            self._forget(base)
        self._remember(number, request)
        keeps = start or end < size
        return Splice(
            store(bytes(frame)), tuple(inserts), start, size - end, base if keeps else None
        )

    def _most_like(self, request: bytes) -> tuple[int, int]:
        """Its number, and the length of the start that they share."""
        view, base, head = memoryview(request), 0, 0
        for number, other in reversed(self._recent.items()):
            if head < len(request) and other.startswith(view[: head + 1]):
                base, head = number, _shared_start(other, view)
        return base, head

    def _remember(self, number: int, request: bytes) -> None:
        if request:
            self._recent[number] = request
            self._bytes += len(request)
        while len(self._recent) > _MOST_REQUESTS or self._bytes > _MOST_BYTES:
            self._forget(next(iter(self._recent)))

    def _forget(self, number: int) -> None:
        self._bytes -= len(self._recent.pop(number))


def _shared_start(one: bytes, other: memoryview) -> int:
    return _longest(lambda n: one.startswith(other[:n]), min(len(one), len(other)))


def _longest(matches: Callable[[int], bool], most: int) -> int:
    return bisect_left(range(1, most + 1), True, key=lambda n: not matches(n))
