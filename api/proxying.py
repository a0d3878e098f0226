"""Wires the relay to a ledger."""

import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, contextmanager

from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import Record, log_id
from evalledger.ledger.format.events import ModelFailed
from evalledger.ledger.home import Home
from evalledger.ledger.projections.traffic import Result, identity_fault
from evalledger.ledger.recorder import Recorder, Sink
from evalledger.runner.proxy.journal import Asked
from evalledger.runner.proxy.relay import relaying
from evalledger.runner.proxy.traffic import Longest, Traffic
from evalledger.runner.proxy.upstream import Limits


class _OneAtATime:
    """A stretch's last exchanges overlap the next one's first, and they share a writer."""

    def __init__(self, sink: Sink) -> None:
        self._sink, self._lock = sink, threading.Lock()

    def append(self, records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> None:
        with self._lock:
            self._sink.append(records, blobs)


@asynccontextmanager
async def proxying(
    home: Home,
    listener: socket.socket,
    upstream: str,
    warn: Callable[[str], None],
    limits: Limits | None = None,
    longest: Longest | None = None,
) -> AsyncIterator[str]:
    """Serves while the block lasts. Gives the id of the first stretch of traffic."""
    sink, log = _OneAtATime(home.writer), log_id(home.keys.trust().origin)

    @contextmanager
    def new_recorder() -> Iterator[Recorder]:
        with home.claim(name := secrets.token_hex(8)):
            yield Recorder(sink, log, name, {"runner": home.signer("runner")})

    def watch(where: str, asked: Asked, result: Result) -> None:
        if isinstance(result, ModelFailed):
            warn(f"{where}: {result.kind}" + (f" (HTTP {result.status})" if result.status else ""))
        if fault := identity_fault(asked.api, asked.model, result):
            warn(f"{where}: {fault}")

    async with aclosing(Traffic(upstream, new_recorder, watch, longest or Longest())) as traffic:
        first = await traffic.open()
        async with relaying(listener, upstream, traffic, warn, limits or Limits()):
            yield first
