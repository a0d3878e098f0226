"""Appends to the log. Every commit extends the tree and signs a checkpoint of it."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import sqlalchemy as sa
import zstandard

from evalledger.ledger.crypto import merkle
from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.crypto.note import Checkpoint, open_checkpoint
from evalledger.ledger.errors import Conflict, MachineFault
from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import Header, Record
from evalledger.ledger.store.database import Database
from evalledger.ledger.store.reader import LogReader
from evalledger.ledger.store.tables import BLOBS, EVENTS, HEAD, STREAMS

# Every commit runs these, so they skip the compiler.
_READ_HEAD = "SELECT checkpoint FROM head"
_WRITE_HEAD = "UPDATE head SET checkpoint = ?"
_ROWS_PER_INSERT = 128
_FIND_TIP = (
    sa.select(EVENTS.c.stream_id, EVENTS.c.seq, EVENTS.c.entry)
    .where(
        EVENTS.c.stream_id
        == sa.select(STREAMS.c.id)
        .where(STREAMS.c.run_id == sa.bindparam("run"), STREAMS.c.name == sa.bindparam("name"))
        .scalar_subquery()
    )
    .order_by(EVENTS.c.seq.desc())
    .limit(1)
)


class _Tip(NamedTuple):
    stream_id: int
    length: int
    leaf: bytes | None


class LogWriter:
    """Safe beside writers in other processes; one thread at a time may use each."""

    def __init__(self, database: Database, log_key: Signer) -> None:
        self._database, self._log_key = database, log_key
        self._pack = zstandard.ZstdCompressor(level=1).compress
        # The frontier and the tips hold for as long as the stored checkpoint is this one.
        self._checkpoint: bytes | None = None
        self._frontier = merkle.Frontier()
        self._tips: dict[tuple[str, str], _Tip] = {}

    def begin_log(self, connection: sa.Connection, records: Sequence[Record]) -> None:
        empty = self._sign()
        connection.execute(sa.insert(HEAD), {"id": 1, "checkpoint": empty})
        self._extend(connection, records)

    def append(self, records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> None:
        """Events of one run, with the blobs that they are the first to refer to."""
        run = (records[0].header.run or "") if records else ""
        packed = [(None, run, key, salt, self._pack(data)) for key, (salt, data) in blobs.items()]
        with self._database.transaction(write=True) as connection:
            checkpoint, added = self._extend(connection, records)
            if added < len(records):  # Sent again, so some of the blobs may be here already.
                stored = {commitment for _, commitment in LogReader(connection).commitments(run)}
                packed = [row for row in packed if added and row[2] not in stored]
            _insert(connection, BLOBS, packed)
        self._checkpoint = checkpoint

    def _extend(self, connection: sa.Connection, records: Sequence[Record]) -> tuple[bytes, int]:
        """Returns the new checkpoint, and how many of the events were new."""
        stored = connection.exec_driver_sql(_READ_HEAD).scalar()
        known, self._checkpoint = self._checkpoint, None
        if known is None or stored != known:
            self._catch_up(LogReader(connection))
        new_streams, new_events = [], []
        for header, entry, salt, body in records:
            stream = header.run or "", header.stream
            tip = self._tips.get(stream) or self._find_tip(connection, *stream)
            if header.seq < tip.length and self._is_stored(connection, tip, header, entry):
                continue
            if (header.seq, header.prev) != (tip.length, tip.leaf):
                raise Conflict(
                    f"Event {header.seq} does not continue stream {header.stream} of run "
                    f"{header.run}, which has {tip.length} events.",
                    "Another process may be writing the same run.",
                )
            if not tip.length:
                new_streams.append((tip.stream_id, *stream))
            leaf = merkle.leaf_hash(entry)
            self._tips[stream] = _Tip(tip.stream_id, tip.length + 1, leaf)
            index, hashes = self._frontier.size, self._frontier.append(leaf)
            new_events.append((index, tip.stream_id, header.seq, entry, salt, body, hashes))
        _insert(connection, STREAMS, new_streams)
        _insert(connection, EVENTS, new_events)
        checkpoint = self._sign()
        connection.exec_driver_sql(_WRITE_HEAD, (checkpoint,))
        return checkpoint, len(new_events)

    def _sign(self) -> bytes:
        origin = self._log_key.verifier.name
        return Checkpoint(origin, self._frontier.size, self._frontier.root()).sign(self._log_key)

    def _catch_up(self, log: LogReader) -> None:
        """Signs on only from a tree that this key signed before, or an edit would be laundered."""
        size = log.size()
        self._frontier = merkle.Frontier(size, log.hashes(merkle.cover(0, size)))
        self._tips.clear()
        try:
            checkpoint = open_checkpoint(log.checkpoint(), self._log_key.verifier)
            if (checkpoint.size, checkpoint.root) != (size, self._frontier.root()):
                raise ValueError("the stored events are not the ones that it covers")
        except ValueError as error:
            raise MachineFault(
                f"The ledger takes no more events, as its checkpoint does not hold: {error}.",
                "`ledger audit --all` says where it was altered.",
            ) from None

    def _find_tip(self, connection: sa.Connection, run: str, name: str) -> _Tip:
        last = connection.execute(_FIND_TIP, {"run": run, "name": name}).first()
        if last is None:
            return _Tip(self._frontier.size, 0, None)
        return _Tip(last.stream_id, last.seq + 1, merkle.leaf_hash(last.entry))

    def _is_stored(
        self, connection: sa.Connection, tip: _Tip, header: Header, entry: bytes
    ) -> bool:
        position = EVENTS.c.stream_id == tip.stream_id, EVENTS.c.seq == header.seq
        return bool(connection.scalar(sa.select(EVENTS.c.entry).where(*position)) == entry)


def _insert(connection: sa.Connection, table: sa.Table, rows: Sequence[tuple[object, ...]]) -> None:
    """Many rows a statement: the driver gives up the GIL at each step, then waits for it."""
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        batch = rows[start : start + _ROWS_PER_INSERT]
        statement = _insert_statement(table, len(batch))
        connection.exec_driver_sql(statement, tuple(chain.from_iterable(batch)))


@cache
def _insert_statement(table: sa.Table, rows: int) -> str:
    columns = table.columns.keys()
    values = ", ".join([f"({', '.join('?' * len(columns))})"] * rows)
    return f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES {values}"
