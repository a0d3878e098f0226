"""Seeded choices that come out the same on every machine and Python version.

The `random` module promises that for `random()` alone.
"""

from collections.abc import Sequence
from hashlib import sha256
from typing import TypeVar

from evalledger.ledger.format.canonical import encode

T = TypeVar("T")


class Draw:
    def __init__(self, *seed: str) -> None:
        self._seed = seed
        self._drawn = 0

    def fork(self, purpose: str) -> "Draw":
        """An independent sequence, which draws added elsewhere do not disturb."""
        return Draw(*self._seed, purpose)

    def integer(self, low: int, high: int) -> int:
        """From low to high, both included."""
        if high < low:
            raise ValueError(f"there is no integer from {low} to {high}")
        self._drawn += 1
        bits = sha256(encode([self._seed, self._drawn])).digest()
        return low + int.from_bytes(bits) % (high - low + 1)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def sample(self, options: Sequence[T], count: int) -> list[T]:
        left = list(options)
        return [left.pop(self.integer(0, len(left) - 1)) for _ in range(count)]

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return self.sample(options, len(options))
