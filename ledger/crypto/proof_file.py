"""C2SP tlog-proof: an inclusion proof with its checkpoint. It does not contain its entry."""

import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple

HASH_LINES = r"((?:[A-Za-z0-9+/]{43}=\n){0,63})"
_PROOF = re.compile(
    rf"c2sp\.org/tlog-proof@v1\nindex (0|[1-9][0-9]{{0,15}})\n{HASH_LINES}\n(.+)", re.S
)


def to_lines(hashes: Sequence[bytes]) -> str:
    return "".join(b64encode(digest).decode() + "\n" for digest in hashes)


def from_lines(lines: str) -> list[bytes]:
    hashes = [b64decode(line) for line in lines.split()]
    if to_lines(hashes) != lines:
        raise ValueError("a hash is not in canonical base64")
    return hashes


class Proof(NamedTuple):
    idx: int
    hashes: list[bytes]
    note: str

    def text(self) -> str:
        return f"c2sp.org/tlog-proof@v1\nindex {self.idx}\n{to_lines(self.hashes)}\n{self.note}"

    @classmethod
    def parse(cls, text: str) -> "Proof":
        """An `extra` line is refused, since nothing authenticates it."""
        match = _PROOF.fullmatch(text)
        if not match:
            raise ValueError("it is not a tlog-proof")
        return cls(int(match[1]), from_lines(match[2]), match[3])
