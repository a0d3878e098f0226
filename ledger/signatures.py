"""Checks many entries' signatures on other cores, while the caller does its other checks."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future

from evalledger.ledger.crypto.keys import Verifier
from evalledger.ledger.errors import MachineFault
from evalledger.ledger.format.entry import is_signed_by
from evalledger.ledger.processes import cores, process_pool

_WORTHWHILE = 64
_NICENESS = 5
"""The caller's share cannot be split, so it comes first."""


class Signatures:
    def __init__(self) -> None:
        self._pool = process_pool(_NICENESS)

    def begin(self, entries: Sequence[bytes], keys: Sequence[Verifier]) -> Callable[[], int | None]:
        """Calling what it returns gives the place of the first wrong one, from 1."""
        if len(entries) < _WORTHWHILE or cores() == 1:
            wrong = _first_wrong(entries, keys, 1)
            return lambda: wrong
        # Several shares to a core, since the caller's core joins in only once the caller waits.
        each = max(_WORTHWHILE // 2, -(-len(entries) // (4 * cores())))
        try:
            shares = [
                self._pool.submit(_first_wrong, entries[n : n + each], keys[n : n + each], n + 1)
                for n in range(0, len(entries), each)
            ]
        except BrokenExecutor:
            self._pool = process_pool(_NICENESS)
            return self.begin(entries, keys)
        return lambda: _first_of(shares)


def _first_wrong(entries: Sequence[bytes], keys: Sequence[Verifier], start: int) -> int | None:
    signed = enumerate(map(is_signed_by, entries, keys), start)
    return next((place for place, holds in signed if not holds), None)


def _first_of(shares: Sequence[Future[int | None]]) -> int | None:
    try:
        return next(filter(None, (share.result() for share in shares)), None)
    except BrokenExecutor:
        raise MachineFault("A process that checks signatures was killed.") from None
