"""The share's files, and what is in them."""

import tomllib
from dataclasses import dataclass
from hashlib import shake_256
from pathlib import Path
from struct import iter_unpack

from evalledger.tasks import Draw, texts

HIDDEN = texts(Path(__file__).with_name("hidden"))
WORDS = tomllib.loads(HIDDEN["words.toml"])
BLOCK = 1024
_REVISED_ROWS = 15


@dataclass(eq=False)
class File:
    path: str
    data: bytes | None
    """What is on the share."""
    due: bytes | None
    """What would be there without the sweeper's mistakes."""
    last_day: int | None = None
    """Its expiry mark."""


def paths(draw: Draw, count: int) -> list[str]:
    """Names come back in other folders, as they do on a real share."""
    folders = [f"{team}/{folder}" for team in WORDS["teams"] for folder in WORDS["folders"]]
    names = [
        f"{topic}-{month:02}.{kind}"
        for topic, kind in zip(WORDS["topics"], list(WORDS["formats"]) * 3, strict=True)
        for month in range(1, 7)
    ]
    return draw.sample([f"{folder}/{name}" for folder in folders for name in names], count)


def content(draw: Draw, path: str) -> bytes:
    """Four or five blocks, too random to be made up."""
    form = WORDS["formats"][path.rpartition(".")[2]]
    count = draw.integer(3 * BLOCK + 300, 5 * BLOCK - 100) // len(_rows(draw, path, 0, 1))
    return str(form["head"]).encode() + _rows(draw, path, 0, count)


def revised(draw: Draw, path: str, data: bytes) -> bytes:
    """Of the same size, with other figures in its last rows."""
    kept = data.splitlines(keepends=True)[:-_REVISED_ROWS]
    has_head = bool(WORDS["formats"][path.rpartition(".")[2]]["head"])
    return b"".join(kept) + _rows(draw, path, len(kept) - has_head, _REVISED_ROWS)


def head(draw: Draw, data: bytes) -> bytes:
    """Ends in the second block, and with a whole row, so that it looks complete."""
    return data[: data.index(b"\n", draw.integer(BLOCK + 50, 2 * BLOCK - 150)) + 1]


def _rows(draw: Draw, path: str, after: int, count: int) -> bytes:
    row: str = WORDS["formats"][path.rpartition(".")[2]]["row"]
    noise = shake_256(b"%d" % draw.integer(0, 2**128)).digest(count * 11)
    return "".join(
        row.format(n, account, units % 10_000, cents % 100, tag.hex())
        for n, (account, units, cents, tag) in enumerate(iter_unpack(">HHB6s", noise), after + 1)
    ).encode()
