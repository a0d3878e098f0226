"""A survey that follows the log, so that no answer of the service takes longer as the log grows."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from evalledger.ledger.errors import Tampered
from evalledger.ledger.evidence import LOG
from evalledger.ledger.format import streams
from evalledger.ledger.format.entry import read_body, read_header
from evalledger.ledger.format.events import KeyRevoked
from evalledger.ledger.home import Home
from evalledger.ledger.store.reader import LogReader
from evalledger.ledger.survey import Reading, read_again, survey

T = TypeVar("T")

_ROUTINE = "agent", "checks", "judge", "exchange"
"""Kinds of stream that only carry a run on. Any other event is seen by the very next request."""
_QUICK_SECONDS = 0.05
_REST = 10
"""A run in progress is left alone for this many times as long as it last took to read."""


@dataclass(frozen=True)
class Shelf:
    readings: Mapping[str, Reading]
    """Oldest first."""
    size: int
    memo: dict[object, Any] = field(default_factory=dict)
    """It lasts until a run begins or ends, or something is said of one."""


def memoised(holder: Shelf | Reading, key: object, make: Callable[[], T]) -> T:
    if key not in holder.memo:
        holder.memo[key] = make()
    found: T = holder.memo[key]
    return found


class Catalogue:
    def __init__(self, home: Home) -> None:
        self._home, self._lock = home, threading.Lock()
        self._shelf: Shelf | None = None
        self._broken: Tampered | None = None
        self._behind: set[str] = set()
        self._rests_until: dict[str, float] = {}

    def shelf(self) -> Shelf:
        """The first call audits the whole log."""
        with self._lock:
            if self._broken:
                raise Tampered(self._broken.cause, self._broken.fix)
            try:
                self._shelf = self._followed(self._shelf or self._surveyed())
            except Tampered as error:
                self._broken = error
                raise
            return self._shelf

    def freshened(self, reading: Reading) -> Reading:
        """With its routine events too, unless that would take too great a share of our time."""
        run, started = reading.run, time.monotonic()
        with self._lock:
            if run not in self._behind or started < self._rests_until.get(run, 0):
                return reading
            self._behind.remove(run)
        try:
            reading = read_again(self._home, run)
        except Exception:
            self._behind.add(run)
            raise
        with self._lock:
            took = time.monotonic() - started
            self._rests_until[run] = 0 if took < _QUICK_SECONDS else started + _REST * took
            assert self._shelf is not None
            if reading.size > self._shelf.readings[run].size:
                self._shelf = replace(self._shelf, readings={**self._shelf.readings, run: reading})
            return self._shelf.readings[run]

    def freshen_all(self) -> Shelf:
        readings = self.shelf().readings
        for run in readings.keys() & self._behind.copy():
            self.freshened(readings[run])
        return self.shelf()

    def _surveyed(self) -> Shelf:
        readings, report = survey(self._home, query_tables=False)
        assert report.checkpoint is not None
        return Shelf(readings, report.checkpoint.size)

    def _followed(self, shelf: Shelf) -> Shelf:
        with self._home.reader() as log:
            if (size := log.size()) == shelf.size:
                return shelf
            touched, voided = log.streams_from(shelf.size), _voids_anything(log, shelf.size)
        if voided:
            return self._surveyed()
        urgent: dict[str, None] = {}
        for run, stream in touched:
            if run != LOG and (streams.kind(stream) not in _ROUTINE or run not in shelf.readings):
                urgent[run] = None
            elif run != LOG:
                self._behind.add(run)
        if not urgent:
            return replace(shelf, size=size)
        self._behind -= urgent.keys()
        return Shelf(
            {**shelf.readings, **{run: read_again(self._home, run) for run in urgent}}, size
        )


def _voids_anything(log: LogReader, start: int) -> bool:
    """Whether a revocation from this index on reaches back."""
    bodies = (read_body(read_header(e.entry).type, e.body) for e in log.some_events(LOG, start - 1))
    return any(isinstance(body, KeyRevoked) and body.from_index is not None for body in bodies)
