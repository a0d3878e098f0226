"""Wires the relay to a ledger."""

import secrets
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager

from evalledger.ledger.format.events import ModelFailed
from evalledger.ledger.keeper import Keeper
from evalledger.ledger.projections.traffic import Result, identity_fault
from evalledger.ledger.recorder import Recorder
from evalledger.runner.proxy.journal import Asked
from evalledger.runner.proxy.relay import relaying
from evalledger.runner.proxy.traffic import Longest, Traffic
from evalledger.runner.proxy.upstream import Limits


@asynccontextmanager
async def proxying(
    keeper: Keeper,
    listener: socket.socket,
    upstream: str,
    warn: Callable[[str], None],
    limits: Limits | None = None,
    longest: Longest | None = None,
) -> AsyncIterator[str]:
    """Serves while the block lasts. Gives the id of the first stretch of traffic."""
    recorder_of = keeper.traffic_recorders()

    @contextmanager
    def new_recorder() -> Iterator[Recorder]:
        with keeper.claim(name := secrets.token_hex(8)):
            yield recorder_of(name)

    def watch(where: str, asked: Asked, result: Result) -> None:
        if isinstance(result, ModelFailed):
            warn(f"{where}: {result.kind}" + (f" (HTTP {result.status})" if result.status else ""))
        if fault := identity_fault(asked.api, asked.model, result):
            warn(f"{where}: {fault}")

    async with aclosing(Traffic(upstream, new_recorder, watch, longest or Longest())) as traffic:
        first = await traffic.open()
        async with relaying(listener, upstream, traffic, warn, limits or Limits()):
            yield first
