"""What a server does unasked: follows the log, evaluates objectives, sends webhooks."""

import asyncio
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import aiohttp

from evalledger.api.figures import Document
from evalledger.api.http import webhooks
from evalledger.api.http.service import Service
from evalledger.api.http.sight import sight_of
from evalledger.api.objectives import slo_document
from evalledger.api.web.rendering import templates
from evalledger.ledger.catalogue import Shelf
from evalledger.ledger.errors import LedgerError
from evalledger.ledger.store import outbox

_TICK_SECONDS = 0.5
_LONGEST_UNEVALUATED_SECONDS = 30
"""The window rolls on, though nothing happens."""
_REST = 20
"""It rests for this many times as long as it worked, so that producers have the processor."""


@asynccontextmanager
async def at_work(service: Service) -> AsyncIterator[None]:
    follower, sending = _Follower(service), dict[str, asyncio.Task[None]]()

    async def tell() -> None:
        try:
            await asyncio.to_thread(follower.tell)
        finally:
            service.surveyed.set()

    async def keep_up() -> None:
        await asyncio.to_thread(templates)
        await asyncio.to_thread(follower.keep_up)

    async def send() -> None:
        with service.home.database.transaction(write=False) as connection:
            listed = outbox.webhooks(connection)
        # Each has a task of its own, so that one that hangs holds up no other.
        for id in [id for id, task in sending.items() if task.done()]:
            sending.pop(id).result()
        for webhook in (webhook for webhook in listed if webhook.id not in sending):
            sending[webhook.id] = asyncio.create_task(webhooks.deliver(service, session, webhook))

    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
        loops = [asyncio.create_task(_for_ever(service, step)) for step in (tell, keep_up, send)]
        try:
            yield
        finally:
            for task in (tasks := [*loops, *sending.values()]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


async def _for_ever(service: Service, step: Callable[[], Awaitable[None]]) -> None:
    said = None
    while True:
        try:
            await step()
            said = None
        except Exception as error:  # A disk that was full may have room next time.
            trouble = str(error) if isinstance(error, LedgerError) else traceback.format_exc()
            if trouble != said:
                service.warn(said := trouble)
        await asyncio.sleep(_TICK_SECONDS)


class _Follower:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._told: Shelf | None = None
        self._evaluated: Shelf | None = None
        self._evaluated_at = self._rests_until = 0.0

    def tell(self) -> None:
        shelf = self._service.catalogue.shelf()
        if self._told is None or shelf.memo is not self._told.memo:
            webhooks.queue_from_log(self._service, shelf)
            self._told = shelf

    def keep_up(self) -> None:
        service = self._service
        if (started := time.monotonic()) < self._rests_until:
            return
        shelf = service.catalogue.freshen_all()
        changed = self._evaluated is None or shelf.readings is not self._evaluated.readings
        if changed or started > self._evaluated_at + _LONGEST_UNEVALUATED_SECONDS:
            if service.objectives:
                service.standing = evaluate(service, shelf, tell=True)
            _ = sight_of(service, everything=False).leaderboard  # So that no visitor waits for it.
            self._evaluated, self._evaluated_at = shelf, started
        self._rests_until = started + _REST * (time.monotonic() - started)


def evaluate(service: Service, shelf: Shelf, tell: bool = False) -> Document:
    with service.home.database.transaction(write=False) as connection:
        raised = outbox.standing_alerts(connection)
    standing = slo_document(service.objectives, shelf.readings.values(), webhooks.now(), raised)
    if tell:
        webhooks.queue_alerts(service, standing, raised, shelf.size)
    return standing
