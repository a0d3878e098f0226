"""Takes a remote producer's events into the log.

Nothing can be taken out again, so a batch is held to all that an audit would hold it to. It is
stored whole or not at all.
"""

import threading
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evalledger.ledger.audit.chains import Chains
from evalledger.ledger.crypto.keys import Verifier
from evalledger.ledger.crypto.merkle import leaf_hash
from evalledger.ledger.errors import BadInput, Conflict, Forbidden
from evalledger.ledger.evidence import LOG
from evalledger.ledger.format.batch import Batch, SentEvent, referred
from evalledger.ledger.format.blobs import Salted, commit
from evalledger.ledger.format.entry import Header, Record, Stored, log_id, read_header
from evalledger.ledger.format.events import BlobRedacted
from evalledger.ledger.grants import Grants
from evalledger.ledger.home import Home
from evalledger.ledger.projections.folding import Folding
from evalledger.ledger.signatures import Signatures
from evalledger.ledger.store.database import Connection
from evalledger.ledger.store.reader import LogReader

_RUNS_KEPT = 64
_MOST_AHEAD_MS = 24 * 3600 * 1000


class Accepted(NamedTuple):
    run: str
    added: int
    """Those that the log did not have yet."""
    planned: bool


class Ingest:
    def __init__(self, home: Home, writing: threading.Lock) -> None:
        """`writing` is held by whoever uses the home's writer."""
        self._home, self._writing = home, writing
        self._log = log_id(home.keys.trust().origin)
        self._signatures = Signatures()
        self._runs: dict[str, _OpenRun] = {}
        with home.reader() as log:
            self._size = log.size()
        self._grants = home.grants()

    def accept(self, producer: str, batch: Batch) -> Accepted:
        records = [_record(number, event) for number, event in enumerate(batch.events, 1)]
        run = records[0].header.run
        if run is None or any(record.header.run != run for record in records):
            raise BadInput("A batch holds the events of exactly one run.")
        if max(record.header.time for record in records) > time.time() * 1000 + _MOST_AHEAD_MS:
            raise BadInput("An event is dated over a day ahead of the server.", "Set the clock.")
        keys = self._keys_of(producer, records)
        first_wrong = self._signatures.begin([record.entry for record in records], keys)
        blobs = {commit(blob.salt, blob.data): Salted(blob.salt, blob.data) for blob in batch.blobs}

        sizes = []

        def before_commit(connection: Connection) -> None:
            if wrong := first_wrong():
                raise BadInput(f"Event {wrong} of the batch has a wrong signature.")
            sizes.append(LogReader(connection).size())

        with self._writing:
            with self._home.reader() as log:
                self._catch_up(log)
                state = self._runs.get(run) or _OpenRun(self._log, run, self._grants, log)
                if state.first_key and self._grants.producer_of(state.first_key) != producer:
                    raise Forbidden(f"Run {run} is not {producer}'s.")
                self._runs.pop(run, None)  # It is kept only if all of the batch is stored.
                fresh = state.take(records, self._size)
                new_blobs = state.take_blobs(fresh, blobs, log)
            if len(new_blobs) < len(blobs):  # The rest must be those of events sent before.
                _require_referred(blobs, records)
            # The writer checks each grant at its index, and that what is sent again is the same.
            self._home.current_writer().append(records, new_blobs, before_commit)
            if sizes == [self._size + len(fresh)]:  # Or another process has written meanwhile.
                self._size += len(fresh)
            self._runs[run] = state
            if len(self._runs) > _RUNS_KEPT:
                del self._runs[next(iter(self._runs))]
        return Accepted(run, len(fresh), any(r.header.type == "run.planned" for r in fresh[:1]))

    def _keys_of(self, producer: str, records: Sequence[Record]) -> list[Verifier]:
        keys = {record.header.key for record in records}
        if not keys <= self._grants.by_key.keys():
            with self._writing, self._home.reader() as log:
                self._catch_up(log)
        if others := sorted(key for key in keys if self._grants.producer_of(key) != producer):
            raise Forbidden(f"Key {others[0]} was not granted to {producer} in this log.")
        return [self._grants.by_key[record.header.key].verifier for record in records]

    def _catch_up(self, log: LogReader) -> None:
        """Forgets the runs that another writer has added to."""
        if (size := log.size()) == self._size:
            return
        for run in log.runs_from(self._size):
            self._runs.pop(run, None)
            if run == LOG:
                self._grants = self._home.grants()
                self._runs.clear()
        self._size = size


def _require_referred(blobs: Mapping[bytes, Salted], records: Sequence[Record]) -> None:
    if not blobs.keys() <= referred((record.body for record in records), blobs).keys():
        raise BadInput("The batch holds a blob that none of its events refers to.")


def _record(number: int, sent: SentEvent) -> Record:
    try:
        header = read_header(sent.entry)
    except ValueError as error:
        raise BadInput(f"The header of event {number} of the batch is refused: {error}.") from None
    return Record(header, sent.entry, sent.salt, sent.body)


class _OpenRun:
    """What an auditor would know of a run, having read it so far."""

    def __init__(self, log_id: str, run: str, grants: Grants, log: LogReader) -> None:
        self._run, self._chains, self._folding = run, Chains(log_id, run, grants), Folding()
        self._lengths: dict[str, int] = {}
        self._blobs = {commitment for _, commitment in log.commitments(run)}
        """Stored, or erased."""
        self._trees: set[bytes] = set()
        """Those whose files are known to be among them."""
        for stored in log.events(run):
            self._read(stored)

    @property
    def first_key(self) -> str | None:
        return self._folding.first.header.key if self._folding.first else None

    def take(self, records: Sequence[Record], size: int) -> list[Record]:
        """Returns those that are new."""
        fresh: list[Record] = []
        for record in records:
            header, entry, salt, body = record
            length = self._lengths.get(header.stream, 0)
            if header.seq > length:
                raise Conflict(f"Stream {header.stream} has {length} events, not {header.seq}.")
            if header.seq == length:
                index, leaf = size + len(fresh), leaf_hash(entry)
                self._read(Stored(index, header.stream, length, entry, salt, body, leaf), header)
                fresh.append(record)
        if fault := next(iter(self._chains.findings), None) or self._folding.fault():
            raise Conflict(f"Run {self._run} cannot take the batch: {fault}.")
        return fresh

    def _read(self, stored: Stored, header: Header | None = None) -> None:
        self._lengths[stored.stream] = stored.seq + 1
        if event := self._chains.read(stored, header):
            self._folding.add(event)
            if type(event.body) is BlobRedacted:
                self._blobs.update(event.body.commitments)

    def take_blobs(
        self, fresh: Sequence[Record], sent: Mapping[bytes, Salted], log: LogReader
    ) -> dict[bytes, Salted]:
        """Returns those to store. One that was erased does not come back."""
        bodies = [record.body for record in fresh]
        at_hand = {c: blob for c, blob in sent.items() if c not in self._blobs}
        needed = referred(bodies, at_hand)
        trees = {commitment for commitment, is_tree in needed.items() if is_tree} - self._trees
        if stored_before := trees - at_hand.keys():
            needed = referred(bodies, at_hand | dict(log.blobs(self._run, stored_before)))
        new = [commitment for commitment in needed if commitment not in self._blobs]
        if missing := [commitment for commitment in new if commitment not in at_hand]:
            raise BadInput(f"The batch refers to blob {missing[0].hex()[:16]}, and lacks it.")
        self._blobs.update(new)
        self._trees |= trees
        return {commitment: at_hand[commitment] for commitment in new}
