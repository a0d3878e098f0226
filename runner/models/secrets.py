"""Keeps API keys out of what is recorded, even when a server echoes them."""

from collections.abc import Iterable

_SHORTEST = 8
"""A shorter key, such as `x` or `EMPTY`, is a placeholder. Scrubbing it would mangle replies."""


class Secrets:
    def __init__(self, keys: Iterable[str]) -> None:
        real = (key for key in keys if len(key) >= _SHORTEST)
        self._spellings = [s.encode() for key in real for s in (key, key.replace("/", "\\/"))]

    def scrub(self, data: bytes) -> bytes:
        for secret in self._spellings:
            data = data.replace(secret, b"[API key removed]")
        return data

    def safe(self, raw: bytes, whole: bytes) -> tuple[bytes, bytes]:
        """A stream can hold a key in pieces. Then the assembled reply is kept in its place."""
        scrubbed = whole if whole is raw else self.scrub(whole)
        return (raw, whole) if scrubbed == whole else (scrubbed, scrubbed)
