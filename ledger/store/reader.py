"""Reads the log as it stood at one moment. It checks nothing; that is the audit's job.

Values are read through CAST, since an edit by hand can leave any type in any column.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, takewhile
from typing import Any, NamedTuple

import zstandard

from evalledger.ledger.crypto.merkle import HASH_BYTES, Subtree
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import MAX_BLOB_BYTES, Salted
from evalledger.ledger.format.entry import Stored
from evalledger.ledger.store.database import Connection

_KEYS_PER_QUERY = 500
_RUN = "CAST(run_id AS TEXT)"
# Through the subquery, rows come in index order with no sort of their bytes.
_EVENTS = """
    SELECT idx, stream_id, seq, CAST(entry AS BLOB), CAST(salt AS BLOB), CAST(body AS BLOB),
        CAST(hashes AS BLOB)
    FROM events
    WHERE idx IN (
        SELECT idx FROM streams JOIN events ON stream_id = id
        WHERE run_id = ? AND CAST(name AS TEXT) LIKE ? AND idx > ?
    )
    ORDER BY idx"""
_NAMES = """
    SELECT id, CAST(name AS TEXT) FROM streams WHERE run_id = ? AND CAST(name AS TEXT) LIKE ?"""
_RUNS = """
    SELECT CAST(run_id AS TEXT) FROM streams CROSS JOIN events ON stream_id = id AND seq = 0
    WHERE name = ? ORDER BY idx"""
_BLOBS = "SELECT CAST(commitment AS BLOB), CAST(salt AS BLOB), CAST(data AS BLOB) FROM blobs"
# As NamedTuple's `_make`, in a third of the time.
_as_stored, _as_salted = partial(tuple.__new__, Stored), partial(tuple.__new__, Salted)


class Moment(NamedTuple):
    note: bytes
    size: int
    last_blob: int


class LogReader:
    _last_blob = 2**63 - 1

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def checkpoint(self) -> bytes:
        return b"".join(self._column("SELECT CAST(checkpoint AS BLOB) FROM head"))

    def size(self) -> int:
        """One past the highest index stored."""
        return int(self._column("SELECT coalesce(max(idx) + 1, 0) FROM events")[0])

    def moment(self) -> Moment:
        last_blob = self._column("SELECT coalesce(max(id), 0) FROM blobs")[0]
        return Moment(self.checkpoint(), self.size(), last_blob)

    def runs(self) -> list[str]:
        """Oldest first."""
        return self._column(_RUNS, streams.plan(1))

    def traffic(self) -> list[str]:
        """The ids of proxied traffic, oldest first. They are not among the runs."""
        return self._column(_RUNS, streams.TRAFFIC)

    def stream_names(self, run: str) -> list[str]:
        return self._column("SELECT name FROM streams WHERE run_id = ?", run)

    def handed_out(self) -> Iterator[bytes]:
        query = "SELECT CAST(note AS BLOB) FROM checkpoints ORDER BY size DESC"
        return (note for (note,) in self.connection.execute(query))

    def cosigned_checkpoint(self) -> bytes:
        """The current one, with its cosignatures if witnesses have seen it."""
        head, kept = self.checkpoint(), next(self.handed_out(), b"")
        return kept if kept.startswith(head) else head

    def withheld(self) -> Container[bytes]:
        return ()

    def runs_from(self, index: int) -> list[str]:
        """The runs with an event at or after this index. The empty id stands for the log's own."""
        return list(dict.fromkeys(run for run, _ in self.streams_from(index)))

    def streams_from(self, index: int) -> list[tuple[str, str]]:
        """Likewise each run and stream, by the order in which they began."""
        touched = "SELECT stream_id FROM events WHERE idx >= ?"
        query = (
            f"SELECT {_RUN}, CAST(name AS TEXT) FROM streams WHERE id IN ({touched}) ORDER BY id"
        )
        return self.connection.execute(query, (index,)).fetchall()

    def find_run(self, name: str) -> str:
        """The run that an id, a unique prefix of one, or `latest` stands for."""
        found = []
        if name == "latest":
            found = self.runs()[-1:]
        elif name.isascii() and name.isalnum():
            prefixed = "SELECT DISTINCT run_id FROM streams WHERE run_id BETWEEN ? AND ? LIMIT 2"
            found = self._column(prefixed, name, name + "z")
        if not found:
            raise BadInput(f"This ledger has no run {name!r}.", "`ledger runs` lists them.")
        if len(found) > 1:
            raise BadInput(f"More than one run starts with {name!r}.", "Give more of its id.")
        return found[0]

    def events(self, run: str) -> Iterator[Stored]:
        """A run's events, or for the empty id the log's own, in the order of the log."""
        return self.some_events(run)

    def some_events(
        self, run: str, after: int = -(2**63), episode: int | None = None
    ) -> Iterator[Stored]:
        named = "%" if episode is None else f"%.{episode}.%"
        names = dict(self.connection.execute(_NAMES, (run, named)))
        return (
            _as_stored((index, names[stream], seq, entry, salt, body, hashes[:HASH_BYTES]))
            for index, stream, seq, entry, salt, body, hashes in self.connection.execute(
                _EVENTS, (run, named, after)
            )
        )

    def index_before_last(self, run: str, count: int, size: int) -> int:
        """Where a run's last few events begin, among the log's first `size`."""
        query = """
            SELECT idx FROM streams JOIN events ON stream_id = id WHERE run_id = ? AND idx < ?
            ORDER BY idx DESC LIMIT 1 OFFSET ?"""
        return int([*self._column(query, run, size, count), -1][0])

    def entries(self) -> Iterable[tuple[int, bytes, bytes]]:
        """Every index, entry and set of tree hashes, in order."""
        return self.connection.execute(
            "SELECT idx, CAST(entry AS BLOB), CAST(hashes AS BLOB) FROM events ORDER BY idx"
        )

    def entries_between(self, start: int, end: int) -> list[bytes]:
        query = "SELECT CAST(entry AS BLOB) FROM events WHERE idx >= ? AND idx < ? ORDER BY idx"
        return self._column(query, start, end)

    def hashes(self, subtrees: Sequence[Subtree]) -> list[bytes]:
        """Each subtree's hash, or no bytes where it is missing."""
        query = "SELECT idx, CAST(hashes AS BLOB) FROM events WHERE idx"
        stored = dict(self._where_in(query, {subtree.last for subtree in subtrees}))
        return [
            stored.get(last, b"")[level * HASH_BYTES : (level + 1) * HASH_BYTES]
            for last, level in subtrees
        ]

    def blobs(
        self, run: str, wanted: Container[bytes] | None = None
    ) -> Iterator[tuple[bytes, Salted]]:
        """A run's blobs, or the wanted ones. One that will not unpack has no salt or data."""
        rows: Iterable[Any]
        if wanted is None:
            rows = self.connection.execute(
                f"{_BLOBS} WHERE run_id = ? AND id <= ?", (run, self._last_blob)
            )
        else:
            ids = [number for number, commitment in self.commitments(run) if commitment in wanted]
            rows = self._where_in(f"{_BLOBS} WHERE id", ids)
        unpack = zstandard.ZstdDecompressor().decompress
        for commitment, salt, frame in rows:
            try:
                fits = zstandard.frame_content_size(frame) <= MAX_BLOB_BYTES
                blob = _as_salted((salt, unpack(frame, allow_extra_data=False))) if fits else None
            except zstandard.ZstdError:
                blob = None
            yield commitment, blob or Salted(b"", b"")

    def commitments(self, run: str) -> Iterable[tuple[int, bytes]]:
        query = "SELECT id, CAST(commitment AS BLOB) FROM blobs WHERE run_id = ?"
        return self.connection.execute(query, (run,))

    def blob_owners(self) -> list[str]:
        return self._column(f"SELECT DISTINCT {_RUN} FROM blobs")

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.connection.execute(query, parameters)]

    def _where_in(self, query: str, keys: Iterable[int]) -> Iterator[Any]:
        remaining = iter(keys)
        while batch := list(islice(remaining, _KEYS_PER_QUERY)):
            yield from self.connection.execute(f"{query} IN ({','.join('?' * len(batch))})", batch)


class LogAsOf(LogReader):
    """The log as it stood at an earlier moment, provided that no blob was erased since."""

    def __init__(self, connection: Connection, moment: Moment) -> None:
        super().__init__(connection)
        self._note, self._size, self._last_blob = moment

    def checkpoint(self) -> bytes:
        return self._note

    def size(self) -> int:
        return self._size

    def events(self, run: str) -> Iterator[Stored]:
        return takewhile(lambda event: event.idx < self._size, super().events(run))
