"""The journal of traffic that belongs to no run.

It is recorded in stretches, each under an id of its own. All that is kept in memory goes with its
stretch, an audit or a query takes one at a time, and one that is over can be redacted.
"""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import NamedTuple

from msgspec.structs import replace

from evalledger import __version__
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.runner.budget import milliseconds
from evalledger.runner.models.client import Answer, Failure
from evalledger.runner.models.recording import as_name, responded
from evalledger.runner.proxy.calls import count_valid
from evalledger.runner.proxy.journal import Asked, Broken, Entry
from evalledger.runner.proxy.splicing import Splicer

NewRecorder = Callable[[], AbstractContextManager[Recorder]]
Watch = Callable[[str, Asked, ev.ModelResponded | ev.ModelFailed], None]
"""Is shown each result, with where it stands in the record."""


class Longest(NamedTuple):
    """A stretch is over at the first of these."""

    exchanges: int = 10_000
    bytes: int = 256 << 20
    seconds: float = 3600


class Traffic:
    def __init__(
        self, upstream: str, new_recorder: NewRecorder, watch: Watch, longest: Longest
    ) -> None:
        self._upstream, self._new_recorder = upstream, new_recorder
        self._watch, self._longest = watch, longest
        self._stretch: _Stretch | None = None
        self._lives: set[asyncio.Task[None]] = set()

    async def open(self) -> str:
        """Shows that the ledger can record, before anybody calls. Returns the first id."""
        stretch = self._current()
        await stretch.commit(stretch.opening)
        return stretch.recorder.run

    def begin(self, asked: Asked) -> Entry:
        return _Entry(self._current(), asked, self._watch)

    async def aclose(self) -> None:
        if self._stretch:
            self._stretch.over.set()
        await asyncio.gather(*self._lives)

    def _current(self) -> "_Stretch":
        if self._stretch is None or self._stretch.over.is_set():
            held = ExitStack()
            recorder = held.enter_context(self._new_recorder())
            self._stretch = _Stretch(recorder, self._upstream, self._longest)
            self._lives.add(life := asyncio.create_task(self._stretch.live(held)))
            life.add_done_callback(self._lives.discard)
        return self._stretch


class _Stretch:
    def __init__(self, recorder: Recorder, upstream: str, longest: Longest) -> None:
        self.recorder, self.splicer = recorder, Splicer()
        self.over = asyncio.Event()
        """It takes no more exchanges. Those under way still end in it."""
        self._longest, self._exchanges, self._bytes = longest, 0, 0
        self._under_way, self._idle = 0, asyncio.Event()
        self.opening = recorder.stream(streams.TRAFFIC)
        self.opening.add(ev.TrafficOpened(__version__, self.opening.text(upstream)))
        recorder.flush(self.opening)

    async def live(self, held: ExitStack) -> None:
        with held:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.over.wait(), self._longest.seconds)
            self.over.set()
            self.splicer = Splicer()  # A slow exchange need not keep others' requests alive.
            if self._under_way:
                self._idle.clear()
                await self._idle.wait()
            await self.recorder.aclose()

    def enter(self) -> int:
        self._exchanges += 1
        self._under_way += 1
        if self._exchanges >= self._longest.exchanges:
            self.over.set()
        return self._exchanges

    def leave(self) -> None:
        self._under_way -= 1
        if not self._under_way:
            self._idle.set()

    def grow(self, size: int) -> None:
        self._bytes += size
        if self._bytes >= self._longest.bytes:
            self.over.set()

    async def commit(self, stream: Stream) -> None:
        try:
            await self.recorder.commit(stream)
        except Exception:
            self.over.set()  # Its recorder takes no more. A new one may, once the disk has room.
            raise


class _Entry:
    def __init__(self, stretch: _Stretch, asked: Asked, watch: Watch) -> None:
        self._stretch, self._asked, self._watch = stretch, asked, watch
        self._number = stretch.enter()
        self._stream = stretch.recorder.stream(streams.exchange(self._number))
        splice = stretch.splicer.splice(self._number, asked.body, self._store)
        path = self._stream.text(asked.path)
        self._stream.add(ev.ExchangeRequested(asked.method, path, *splice, asked.api, asked.model))
        stretch.recorder.flush(self._stream)  # Now, so that the log has exchanges in their order.

    async def durable(self) -> None:
        await self._stretch.commit(self._stream)

    async def end(self, outcome: Answer | Failure, seconds: float) -> None:
        stream = self._stream
        result: ev.ModelResponded | ev.ModelFailed
        try:
            if isinstance(outcome, Failure):
                detail = self._store(outcome.detail)
                result = ev.ModelFailed(outcome.kind, detail, milliseconds(seconds), outcome.status)
                if isinstance(outcome, Broken):
                    signs = outcome.signs
                    model, served_by = as_name(signs.model), as_name(signs.served_by)
                    result = replace(
                        result, model=model, fallback=signs.fallback, served_by=served_by
                    )
            else:
                self._stretch.grow(len(outcome.raw))
                result = responded(outcome, seconds, stream, stream.text)
                if calls := outcome.reply.calls:
                    result = replace(result, valid_calls=count_valid(self._asked.body, calls))
            stream.add(result)
            where = f"exchange {self._number} of {self._stretch.recorder.run}"
            self._watch(where, self._asked, result)
            await self._stretch.commit(stream)
        finally:
            self._stretch.leave()

    def _store(self, data: bytes) -> Blob:
        self._stretch.grow(len(data))
        return self._stream.blob(data)
