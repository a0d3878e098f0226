"""Reads the log as it stood at one moment. It checks nothing; that is the audit's job."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import sqlalchemy as sa
import zstandard

from evalledger.ledger.crypto.merkle import HASH_BYTES, Subtree
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import MAX_BLOB_BYTES, Salted
from evalledger.ledger.format.entry import Stored
from evalledger.ledger.store.tables import BLOBS, EVENTS, HEAD, STREAMS

_KEYS_PER_QUERY = 500


def _bytes(column: sa.ColumnElement[Any]) -> sa.ColumnElement[bytes]:
    # An edit by hand can leave text in a column of bytes.
    return sa.cast(column, sa.LargeBinary)


_LEAF = sa.func.substr(_bytes(EVENTS.c.hashes), 1, HASH_BYTES)
_STREAM_EVENTS = EVENTS.join(STREAMS, EVENTS.c.stream_id == STREAMS.c.id)
_RECORDS = (
    sa.select(
        EVENTS.c.idx,
        STREAMS.c.name,
        EVENTS.c.seq,
        *(_bytes(EVENTS.c[name]) for name in ("entry", "salt", "body")),
        _LEAF,
    )
    .select_from(_STREAM_EVENTS)
    .where(STREAMS.c.run_id == sa.bindparam("run"))
)
_HASHES = sa.select(EVENTS.c.idx, _bytes(EVENTS.c.hashes)).where(
    EVENTS.c.idx.in_(sa.bindparam("keys", expanding=True))
)
_OF_RUN = BLOBS.c.run_id == sa.bindparam("run")
_COMMITMENTS = sa.select(BLOBS.c.id, _bytes(BLOBS.c.commitment)).where(_OF_RUN)
_BLOBS = sa.select(_bytes(BLOBS.c.commitment), _bytes(BLOBS.c.salt), _bytes(BLOBS.c.data))
_SOME_BLOBS = _BLOBS.where(BLOBS.c.id.in_(sa.bindparam("keys", expanding=True)))
_RUNS = sa.select(STREAMS.c.run_id).where(STREAMS.c.name == streams.plan(1)).order_by(STREAMS.c.id)


class LogReader:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection

    def checkpoint(self) -> bytes:
        return self.connection.scalar(sa.select(_bytes(HEAD.c.checkpoint))) or b""

    def size(self) -> int:
        """One past the highest index stored."""
        last = self.connection.scalar(sa.select(sa.func.max(EVENTS.c.idx)))
        return 0 if last is None else int(last) + 1

    def runs(self) -> list[str]:
        """Oldest first."""
        return list(self.connection.scalars(_RUNS))

    def runs_from(self, index: int) -> list[str]:
        """The runs with an event at or after this index. The empty id stands for the log's own."""
        touched = sa.select(EVENTS.c.stream_id).where(EVENTS.c.idx >= index)
        query = sa.select(STREAMS.c.run_id).where(STREAMS.c.id.in_(touched)).distinct()
        return list(self.connection.scalars(query))

    def find_run(self, name: str) -> str:
        """The run that an id, a unique prefix of one, or `latest` stands for."""
        if name == "latest":
            found = self.runs()[-1:]
        else:
            run = STREAMS.c.run_id
            prefixed = sa.select(run).where(run >= name, run < name + "~", run != "")
            found = list(self.connection.scalars(prefixed.distinct().limit(2)))
        if not found:
            raise BadInput(f"This ledger has no run {name!r}.", "`ledger runs` lists them.")
        if len(found) > 1:
            raise BadInput(f"More than one run starts with {name!r}.", "Give more of its id.")
        return found[0]

    def events(self, run: str) -> list[Stored]:
        """A run's events, or for the empty id the log's own, in the order of the log."""
        return sorted(map(Stored._make, self.connection.execute(_RECORDS, {"run": run}).all()))

    def entries(self) -> Iterable[tuple[int, bytes, bytes]]:
        """Every index, entry and set of tree hashes, in order."""
        columns = EVENTS.c.idx, _bytes(EVENTS.c.entry), _bytes(EVENTS.c.hashes)
        return self.connection.execute(sa.select(*columns).order_by(EVENTS.c.idx))

    def hashes(self, subtrees: Sequence[Subtree]) -> list[bytes]:
        """Each subtree's hash, or no bytes where it is missing."""
        stored = dict(self._by_key(_HASHES, {subtree.last for subtree in subtrees}))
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
            rows = self.connection.execute(_BLOBS.where(_OF_RUN), {"run": run}).yield_per(64)
        else:
            rows = self._by_key(_SOME_BLOBS, (n for n, c in self.commitments(run) if c in wanted))
        unpack = zstandard.ZstdDecompressor().decompress
        for commitment, salt, frame in rows:
            try:
                fits = zstandard.frame_content_size(frame) <= MAX_BLOB_BYTES
                blob = Salted(salt, unpack(frame, allow_extra_data=False)) if fits else None
            except zstandard.ZstdError:
                blob = None
            yield commitment, blob or Salted(b"", b"")

    def commitments(self, run: str) -> Sequence[tuple[int, bytes]]:
        return self.connection.execute(_COMMITMENTS, {"run": run}).all()

    def blob_owners(self) -> list[str]:
        return list(self.connection.scalars(sa.select(BLOBS.c.run_id).distinct()))

    def _by_key(self, query: sa.Executable, keys: Iterable[object]) -> Iterator[Any]:
        remaining = iter(keys)
        while batch := list(islice(remaining, _KEYS_PER_QUERY)):
            yield from self.connection.execute(query, {"keys": batch}).all()
