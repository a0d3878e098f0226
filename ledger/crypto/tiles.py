"""C2SP tlog-tiles: the tree and its entries, as files of 256 that never change."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evalledger.ledger.crypto.merkle import Subtree

_HEIGHT = 8
WIDTH = 1 << _HEIGHT
MAX_ENTRY_BYTES = 65_535
_PATH = re.compile(r"(entries|\d{1,2})/((?:x\d{3}/){0,6}\d{3})(?:\.p/(\d{1,3}))?", re.ASCII)


class Tile(NamedTuple):
    level: int | None
    """None for a bundle of entries."""
    number: int
    width: int = WIDTH

    @classmethod
    def at(cls, path: str) -> "Tile | None":
        """A tile has one path, so another spelling of it is none."""
        if not (match := _PATH.fullmatch(path)):
            return None
        level = None if match[1] == "entries" else int(match[1])
        tile = cls(level, int(re.sub(r"\D", "", match[2])), int(match[3] or WIDTH))
        return tile if tile.path == path and 0 < tile.width <= WIDTH else None

    @property
    def path(self) -> str:
        groups = f"{self.number:,}".split(",")
        *leading, last = groups[0].zfill(3), *groups[1:]
        name = "".join(f"x{group}/" for group in leading) + last
        partial = f".p/{self.width}" if self.width < WIDTH else ""
        return f"{'entries' if self.level is None else self.level}/{name}{partial}"

    @property
    def start(self) -> int:
        """Of the leaves that it covers."""
        return self.number * WIDTH << self._shift

    @property
    def end(self) -> int:
        return self.start + (self.width << self._shift)

    def subtrees(self) -> list[Subtree]:
        step = 1 << self._shift
        return [Subtree(last, self._shift) for last in range(self.start + step - 1, self.end, step)]

    @property
    def _shift(self) -> int:
        return _HEIGHT * (self.level or 0)


def entry_tiles(size: int) -> Iterator[Tile]:
    return (Tile(None, n // WIDTH, min(WIDTH, size - n)) for n in range(0, size, WIDTH))


def pack_entries(entries: Iterable[bytes]) -> bytes:
    return b"".join(len(entry).to_bytes(2) + entry for entry in entries)


def unpack_entries(data: bytes) -> Iterator[bytes]:
    """One that is cut short comes out short, and so has another hash."""
    end = 0
    while end < len(data):
        start = end + 2
        end = start + int.from_bytes(data[end:start])
        yield data[start:end]
