"""Keeps API keys out of what is recorded, even when a server echoes them."""

import re
from collections.abc import Iterable

from evalledger.ledger.format import pieces

_SHORTEST = 8
"""A shorter key, such as `x` or `EMPTY`, is a placeholder. Scrubbing it would mangle replies."""


class Secrets:
    def __init__(self, keys: Iterable[str]) -> None:
        real = [key for key in keys if len(key) >= _SHORTEST]
        self._spellings = [s.encode() for key in real for s in (key, key.replace("/", "\\/"))]
        self._plain = [key.encode() for key in real]

    def scrub(self, data: bytes) -> bytes:
        escapes = b"\\u00" in data or b"\\/" in data
        # In one pass, or a key that looks like the mark would be found in it again.
        found = b"|".join(
            pieces.however_escaped(key) for key in self._plain if escapes or key in data
        )
        return re.sub(found, b"[API key removed]", data) if found else data

    def scrub_text(self, text: str) -> str:
        return self.scrub(text.encode(errors="replace")).decode()

    def lurk_in(self, reply: bytes, cut_off: bool = False) -> bool:
        """Whether a scrubbed reply holds a key still: in pieces, in escapes, or cut off with it."""
        return any(pieces.holds(reply, s[:_SHORTEST] if cut_off else s) for s in self._spellings)

    def safe(self, raw: bytes, whole: bytes) -> tuple[bytes, bytes]:
        """A stream can hold a key in pieces. Then the assembled reply is kept in its place."""
        scrubbed = whole if whole is raw else self.scrub(whole)
        return (raw, whole) if scrubbed == whole else (scrubbed, scrubbed)
