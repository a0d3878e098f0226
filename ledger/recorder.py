"""How producers write to the ledger: sign events into streams, then await their commit."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from typing import Any, Protocol

from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.crypto.merkle import leaf_hash
from evalledger.ledger.errors import LedgerError
from evalledger.ledger.format import canonical, entry, streams
from evalledger.ledger.format.blobs import MAX_BLOB_BYTES, SALT_BYTES, Blob, Salted, Tree, commit
from evalledger.ledger.format.canonical import Fact
from evalledger.ledger.format.entry import Header, Record
from evalledger.ledger.format.events import TYPE_OF, TYPES, Role, StreamHead
from evalledger.ledger.format.workspace import Workspace, to_manifest

_GATHERING_PASSES = 6
_QUICK_SECONDS = 0.005
_QUICK_BYTES = 1 << 20
_WORTH_A_PROCESS = 1024
_WORTH_A_SYNC = 32
"""A pipeline takes so many events at once. With fewer to a commit, it would only add delay."""


class Sink(Protocol):
    def append(self, records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> None:
        """Makes all of it durable, or none of it."""


class Pipeline(Protocol):
    def append(self, records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> Awaitable[None]:
        """As a sink's, but several may be under way, in order. After a failure, all fail."""

    async def aclose(self) -> None: ...


class Stream:
    """One producer's chain. What is added stays in memory until it is committed, all at once."""

    def __init__(self, log: str, run: str | None, name: str, signer: Signer, secret: bytes) -> None:
        self.name = name
        self._log, self._run, self._signer, self._secret = log, run, signer, secret
        self._role = streams.ROLE_OF_KIND[streams.kind(name)]
        self._length = 0
        self._last: bytes | None = None
        self._records: list[Record] = []
        self._blobs: dict[bytes, Salted] = {}

    def blob(self, data: bytes) -> Blob:
        """Stores data with the next commit, which must hold an event that refers to it."""
        if len(data) > MAX_BLOB_BYTES:
            raise ValueError(f"a blob holds at most {MAX_BLOB_BYTES:,} bytes")
        # Equal data gets the same salt within a run, so it is stored once. The secret is never
        # saved, so nobody can test a guess against an erased blob, not even its owner.
        salt = blake2b(data, key=self._secret, digest_size=SALT_BYTES).digest()
        commitment = commit(salt, data)
        self._blobs[commitment] = Salted(salt, data)
        return Blob(commitment)

    def text(self, text: str) -> Blob:
        return self.blob(text.encode(errors="backslashreplace"))

    def tree(self, workspace: Workspace) -> Tree:
        return Tree(self.blob(to_manifest(workspace, self.blob)).blob)

    def add(self, event: Fact, tag: bytes | None = None) -> None:
        type_name = TYPE_OF[type(event)]
        if self._role not in TYPES[type_name].roles:
            raise ValueError(f"a {self._role} key may not sign {type_name}")
        body = canonical.encode(event)
        entry.BODY_READERS[type_name](body)  # Never sign what a reader would refuse.
        salt = secrets.token_bytes(SALT_BYTES)
        header = Header(
            v=1,
            log=self._log,
            run=self._run,
            stream=self.name,
            seq=self._length,
            prev=self._last,
            type=type_name,
            key=self._signer.verifier.id,
            time=time.time_ns() // 1_000_000,
            body=commit(salt, body),
            tag=tag,
        )
        signed = entry.sign(header, self._signer)
        self._records.append(Record(header, signed, salt, body))
        self._length += 1
        self._last = leaf_hash(signed)

    def head(self) -> StreamHead | None:
        return StreamHead(self.name, self._length, self._last) if self._last else None

    def take(self) -> tuple[list[Record], dict[bytes, Salted]]:
        """Hands over what is waiting to be committed."""
        waiting = self._records, self._blobs
        self._records, self._blobs = [], {}
        return waiting


class Recorder:
    """One run's way into the log. Commits that wait at the same time share one disk sync."""

    def __init__(
        self,
        sink: Sink,
        log: str,
        run: str,
        signers: Mapping[Role, Signer],
        remote: bool = False,
        relief: Callable[[], Coroutine[Any, Any, Pipeline]] | None = None,
    ) -> None:
        """A `remote` sink may wait for minutes at any time, so it never runs on the loop.

        `relief` starts what takes the sink's place once many large groups have been committed.
        """
        self.run, self._remote, self._relief = run, remote, relief
        self._sink, self._log, self._signers = sink, log, signers
        self._secret = secrets.token_bytes(32)
        self._streams: list[Stream] = []
        self._stored: set[bytes] = set()
        self._records: list[Record] = []
        self._blobs: dict[bytes, Salted] = {}
        self._waiters: list[asyncio.Future[None]] = []
        self._underway: deque[tuple[Awaitable[None], list[asyncio.Future[None]]]] = deque()
        self._writing: asyncio.Task[None] | None = None
        self._failure: Exception | None = None
        self._quick = False
        self._commits = self._events = 0
        self._starting: asyncio.Task[Pipeline] | None = None
        self._pipeline: Pipeline | None = None

    def stream(self, name: str) -> Stream:
        signer = self._signers[streams.ROLE_OF_KIND[streams.kind(name)]]
        self._streams.append(stream := Stream(self._log, self.run, name, signer, self._secret))
        return stream

    def heads(self) -> list[StreamHead]:
        return [head for stream in self._streams if (head := stream.head())]

    def flush(self, stream: Stream) -> None:
        """Starts to commit all that was added to the stream."""
        records, blobs = stream.take()
        self._records += records
        for key, blob in blobs.items():
            if key not in self._stored:
                self._stored.add(key)
                self._blobs[key] = blob
        if self._writing is None:
            self._writing = asyncio.create_task(self._write())
        if self._pipeline and len(self._records) >= _WORTH_A_SYNC:
            self._begin()  # Now, since the loop gets no turn until every producer has signed.

    def commit(self, stream: Stream) -> asyncio.Future[None]:
        """Done once all that was added to the stream is durable. Cancelling does not undo it."""
        self._waiters.append(waiter := asyncio.get_running_loop().create_future())
        self.flush(stream)
        return waiter

    async def aclose(self) -> None:
        if self._writing:
            await self._writing
        if self._starting:
            with suppress(LedgerError, OSError):
                await (await self._starting).aclose()

    async def _write(self) -> None:
        while self._underway or self._records or self._waiters:
            # Producers that are about to commit get the chance to join this group.
            for _ in range(0 if self._underway else _GATHERING_PASSES):
                await asyncio.sleep(0)
            if not self._underway:
                self._seek_relief()
                self._begin()
            stored, waiters = self._underway.popleft()
            try:
                await stored
            except Exception as error:
                self._failure = error
            for waiter in waiters:
                if waiter.done():
                    continue
                if self._failure:
                    waiter.set_exception(self._failure)
                else:
                    waiter.set_result(None)
        self._writing = None

    def _begin(self) -> None:
        append = self._pipeline.append if self._pipeline else self._append
        self._underway.append((append(self._records, self._blobs), self._waiters))
        self._records, self._blobs, self._waiters = [], {}, []

    async def _append(self, records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> None:
        """A quick commit costs less than the trip to a thread; a slow one would stall the loop."""
        if self._failure:  # These would chain onto events that were never stored.
            return
        started = time.monotonic()
        if self._quick and sum(len(blob.data) for blob in blobs.values()) < _QUICK_BYTES:
            self._sink.append(records, blobs)
        else:
            await asyncio.to_thread(self._sink.append, records, blobs)
        self._quick = not self._remote and time.monotonic() - started < _QUICK_SECONDS
        self._commits, self._events = self._commits + 1, self._events + len(records)

    def _seek_relief(self) -> None:
        """If it cannot be started, the sink goes on."""
        if self._pipeline or self._failure or not self._relief:
            return
        if self._starting is None:
            if self._events >= max(_WORTH_A_PROCESS, _WORTH_A_SYNC * self._commits):
                self._starting = asyncio.create_task(self._relief())
        elif self._starting.done() and not self._starting.exception():
            self._pipeline = self._starting.result()
