"""Queues messages for webhooks, and sends each until it is taken.

The log itself is the record of what there is to tell, so nothing is lost while the server is down.
"""

import asyncio
import hmac
import json
import secrets
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import NamedTuple

import aiohttp

from evalledger import __version__
from evalledger.api.documents import summary, timestamp
from evalledger.api.figures import Document
from evalledger.api.gating import recorded_decisions
from evalledger.api.http.service import Service
from evalledger.ledger.catalogue import Shelf
from evalledger.ledger.format.entry import log_id
from evalledger.ledger.store import outbox
from evalledger.ledger.store.outbox import Delivery, Topic, Webhook

_TIMEOUT = aiohttp.ClientTimeout(total=15)
_FIRST_WAIT_MS, _LONGEST_WAIT_MS = 1000, 3_600_000


class _Message(NamedTuple):
    topic: Topic
    idx: int
    type: str
    time: int
    data: Document

    def to(self, webhook: Webhook, id: str) -> Delivery:
        body = {"type": self.type, "timestamp": timestamp(self.time), "data": self.data}
        return Delivery(webhook.id, id, json.dumps(body).encode())


def now() -> int:
    return time.time_ns() // 10**6


def queue_from_log(service: Service, shelf: Shelf) -> None:
    with service.home.database.transaction(write=False) as connection:
        webhooks = outbox.webhooks(connection)
    start = min((webhook.queued_to for webhook in webhooks), default=shelf.size)
    if not (messages := list(_since(service, shelf, start))):
        return
    with service.home.database.transaction(write=True) as connection:
        for webhook in outbox.webhooks(connection):
            news = (m for m in messages if m.idx >= webhook.queued_to and m.topic in webhook.topics)
            outbox.queue(connection, (m.to(webhook, _id(service, m.idx)) for m in news))
        outbox.mark_queued(connection, shelf.size)


def _id(service: Service, index: int) -> str:
    return f"msg_{log_id(service.origin)}_{index:012}"


def _since(service: Service, shelf: Shelf, start: int) -> Iterator[_Message]:
    # A run may have been read past the shelf's size. That part is told next time.
    span = range(start, shelf.size)
    for card in filter(None, (reading.card for reading in shelf.readings.values())):
        history, page = card.history, {"url": f"{service.url}/runs/{card.history.run}"}
        for last in (event for event in history.receipts[-1:] if event.idx in span):
            yield _Message("run", last.idx, "run.finished", last.header.time, summary(card) | page)
        if times := {
            event.idx: event.header.time for event in history.decisions if event.idx in span
        }:
            for decided in (d for d in recorded_decisions(card) if d["idx"] in times):
                told = decided | page | {"model": history.plan.model.label}
                yield _Message("gate", decided["idx"], "gate.decided", times[decided["idx"]], told)


def queue_alerts(
    service: Service, standing: Document, before: set[tuple[str, str]], size: int
) -> None:
    """In one commit with the alerts' new state, so that each change is told once."""
    alerts = {(alert["objective"], alert["kind"]): alert for alert in standing["alerts"]}
    if alerts.keys() == before:
        return
    objectives = {objective["name"]: objective for objective in standing["objectives"]}
    with service.home.database.transaction(write=True) as connection:
        for name, kind in sorted(alerts.keys() ^ before):
            alert = alerts.get((name, kind))
            told = {"objective": name, "kind": kind, **(alert or {})}
            told |= {"standing": objectives.get(name), "url": f"{service.url}/slo"}
            message = _Message(
                "alert", size, f"alert.{'raised' if alert else 'resolved'}", now(), told
            )
            id = f"{_id(service, size)}_{now()}{secrets.token_hex(2)}"
            listening = (w for w in outbox.webhooks(connection) if "alert" in w.topics)
            outbox.queue(connection, [message.to(webhook, id) for webhook in listening])
        outbox.set_standing_alerts(connection, alerts)


async def deliver(service: Service, session: aiohttp.ClientSession, webhook: Webhook) -> None:
    """Sends what is due, up to the first failure."""
    database = service.home.database

    def next_due() -> Delivery | None:
        with database.transaction(write=False) as connection:
            return outbox.next_due(connection, webhook.id, now())

    def settle(delivery: Delivery, problem: str | None) -> None:
        with database.transaction(write=True) as connection:
            if problem is None:
                outbox.mark_delivered(connection, delivery)
            else:
                wait = min(_FIRST_WAIT_MS << min(delivery.failures, 20), _LONGEST_WAIT_MS)
                outbox.postpone(connection, delivery, now() + wait, problem)

    while delivery := next_due():
        problem = await _send(session, webhook, delivery)
        await asyncio.to_thread(settle, delivery, problem)
        if problem:
            if not delivery.failures:
                service.warn(f"webhook {webhook.id}: {problem}. It will be tried again.")
            return


async def _send(session: aiohttp.ClientSession, webhook: Webhook, delivery: Delivery) -> str | None:
    """Signed as Standard Webhooks' `v1`. Returns what went wrong."""
    sent = str(now() // 1000)
    key = b64decode(webhook.secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{delivery.id}.{sent}.".encode() + delivery.body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"evalledger/{__version__}",
        "webhook-id": delivery.id,
        "webhook-timestamp": sent,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    try:
        async with session.post(
            webhook.url,
            data=delivery.body,
            headers=headers,
            allow_redirects=False,
            timeout=_TIMEOUT,
        ) as response:
            return None if 200 <= response.status < 300 else f"it answered {response.status}"
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        return f"it cannot be reached ({type(error).__name__})"  # Its URL may hold a secret.
