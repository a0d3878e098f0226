"""Appends to the log. Every commit extends the tree and signs a checkpoint of it."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import zstandard

from evalledger.ledger.crypto import merkle
from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.crypto.note import Checkpoint, open_checkpoint
from evalledger.ledger.errors import Conflict, MachineFault
from evalledger.ledger.evidence import LOG
from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import Header, Record, read_body
from evalledger.ledger.grants import Grants
from evalledger.ledger.store.database import Connection, Database
from evalledger.ledger.store.reader import LogReader
from evalledger.ledger.trust import Trust

_MOST_TIPS = 10_000
_ROWS_AT_ONCE = 128
_STREAMS = "streams (id, run_id, name)"
_EVENTS = "events (idx, stream_id, seq, entry, salt, body, hashes)"
_BLOBS = "blobs (run_id, commitment, salt, data)"
_FIND_TIP = """
    SELECT stream_id, seq, entry FROM events
    WHERE stream_id = (SELECT id FROM streams WHERE run_id = ? AND name = ?)
    ORDER BY seq DESC LIMIT 1"""

# This changes no value. It ends the driver's search for an adapter, which is most of a binding.
sqlite3.register_adapter(bytes, bytes.__bytes__)


@dataclass(slots=True)
class _Tip:
    stream_id: int
    length: int
    leaf: bytes | None


class LogWriter:
    """Safe beside writers in other processes; one thread at a time may use each."""

    def __init__(self, database: Database, log_key: Signer, trust: Callable[[], Trust]) -> None:
        self.checkpoint: bytes | None = None
        """Our last commit's. All that is cached below holds while the stored one is the same."""
        self._database, self.log_key, self._trust = database, log_key, trust
        self._pack = zstandard.ZstdCompressor(level=1).compress
        self._frontier = merkle.Frontier()
        self._tips: dict[tuple[str, str], _Tip] = {}
        self._grants = Grants([])

    def begin_log(self, connection: Connection, records: Sequence[Record]) -> None:
        connection.execute("INSERT INTO head (id, checkpoint) VALUES (1, ?)", (self._sign(),))
        self._extend(connection, records)

    def append(
        self,
        records: Sequence[Record],
        blobs: Mapping[bytes, Salted],
        also: Callable[[Connection], None] | None = None,
    ) -> None:
        """Events of one run, with the blobs that they are the first to refer to.

        `also` runs after them, in the same transaction.
        """
        run = (records[0].header.run or LOG) if records else LOG
        packed = [(run, key, salt, self._pack(data)) for key, (salt, data) in blobs.items()]
        with self._database.transaction(write=True) as connection:
            checkpoint, added = self._extend(connection, records)
            if added < len(records):  # Sent again, so some of the blobs may be here already.
                stored = {commitment for _, commitment in LogReader(connection).commitments(run)}
                packed = [row for row in packed if added and row[1] not in stored]
            _insert(connection, _BLOBS, packed)
            if also:
                also(connection)
        self.checkpoint = checkpoint

    def _extend(self, connection: Connection, records: Sequence[Record]) -> tuple[bytes, int]:
        """Returns the new checkpoint, and how many of the events were new."""
        log = LogReader(connection)
        known, self.checkpoint = self.checkpoint, None
        if known is None or log.checkpoint() != known:
            self._catch_up(log)
        if len(self._tips) > _MOST_TIPS:  # A proxy begins streams for as long as it lives.
            self._tips.clear()
        new_streams, new_events = [], []
        for header, entry, salt, body in records:
            stream = header.run or LOG, header.stream
            tip = self._tips.get(stream) or self._find_tip(connection, *stream)
            if header.seq < tip.length and _is_stored(connection, tip, header.seq, entry):
                continue
            if header.seq != tip.length or header.prev != tip.leaf:
                raise Conflict(
                    f"Event {header.seq} does not continue stream {header.stream} of run "
                    f"{header.run}, which has {tip.length} events.",
                    "Another process may be writing the same run.",
                )
            index = self._frontier.size
            self._admit(header, body, index)
            if not tip.length:
                new_streams.append((tip.stream_id, *stream))
            tip.length, tip.leaf = tip.length + 1, merkle.leaf_hash(entry)
            self._tips[stream] = tip
            hashes = self._frontier.append(tip.leaf)
            new_events.append((index, tip.stream_id, header.seq, entry, salt, body, hashes))
        _insert(connection, _STREAMS, new_streams)
        _insert(connection, _EVENTS, new_events)
        checkpoint = self._sign()
        connection.execute("UPDATE head SET checkpoint = ?", (checkpoint,))
        return checkpoint, len(new_events)

    def _admit(self, header: Header, body: bytes, index: int) -> None:
        """A run whose key is rotated under it must stop, or its honest events would be void."""
        if objection := self._grants.objection(header, index):
            raise Conflict(f"The ledger refuses a {header.type} event: {objection}.")
        if header.run is None:
            self._grants.apply(read_body(header.type, body), index)

    def _sign(self) -> bytes:
        origin = self.log_key.verifier.name
        return Checkpoint(origin, self._frontier.size, self._frontier.root()).sign(self.log_key)

    def _catch_up(self, log: LogReader) -> None:
        """Signs on only from a tree that was signed before, or an edit would be laundered."""
        trust = self._trust()
        if trust.logs[-1].vkey != self.log_key.verifier.vkey:
            raise Conflict("The log's key was rotated while this command ran.")
        self._frontier = merkle.Frontier()
        self._frontier.skip_to(log.size(), log.hashes)
        self._tips.clear()
        self._grants = read_grants(log, trust)
        try:
            _, size, root = open_checkpoint(log.checkpoint(), trust.logs)
            if (size, root) != (self._frontier.size, self._frontier.root()):
                raise ValueError("the stored events are not the ones that it covers")
        except ValueError as error:
            raise _altered(f"its checkpoint does not hold: {error}") from None

    def _find_tip(self, connection: Connection, run: str, name: str) -> _Tip:
        last = connection.execute(_FIND_TIP, (run, name)).fetchone()
        if last is None:
            return _Tip(self._frontier.size, 0, None)
        stream_id, seq, entry = last
        return _Tip(stream_id, seq + 1, merkle.leaf_hash(entry))


def _insert(connection: Connection, into: str, rows: Sequence[tuple[object, ...]]) -> None:
    """Many rows to a statement: each statement has to win the interpreter back from producers."""
    start = 0
    while start < len(rows):
        # Powers of two, so that few statements have to be prepared.
        count = min(_ROWS_AT_ONCE, 1 << (len(rows) - start).bit_length() - 1)
        values = [*chain.from_iterable(rows[start : start + count])]
        connection.execute(_statement(into, count), values)
        start += count


@cache
def _statement(into: str, rows: int) -> str:
    row = f"({', '.join('?' * (into.count(',') + 1))})"
    # A failure undoes the whole transaction, so SQLite need keep no journal to undo a statement.
    return f"INSERT OR FAIL INTO {into} VALUES {', '.join([row] * rows)}"


def read_grants(log: LogReader, trust: Trust) -> Grants:
    try:
        return Grants.unverified(trust.roots, log.events(LOG))
    except ValueError as error:
        raise _altered(f"its grants cannot be read: {error}") from None


def _altered(how: str) -> MachineFault:
    fix = "`ledger audit --all` says where it was altered."
    return MachineFault(f"The ledger takes no more events, as {how}.", fix)


def _is_stored(connection: Connection, tip: _Tip, seq: int, entry: bytes) -> bool:
    query = "SELECT 1 FROM events WHERE stream_id = ? AND seq = ? AND entry = ?"
    return connection.execute(query, (tip.stream_id, seq, entry)).fetchone() is not None
