"""Webhooks, the messages that they have not yet taken, and the alerts that they were told of."""

import secrets
from base64 import b64encode
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from evalledger.ledger.store.database import Connection
from evalledger.ledger.store.reader import LogReader

Topic = Literal["run", "gate", "alert"]


class Webhook(NamedTuple):
    id: str
    url: str
    secret: str
    topics: tuple[Topic, ...]
    queued_to: int


class Delivery(NamedTuple):
    webhook: str
    id: str
    body: bytes
    failures: int = 0
    due: int = 0
    """In Unix milliseconds."""
    problem: str | None = None


_DELIVERY = ", ".join(Delivery._fields)


def add_webhook(connection: Connection, url: str, topics: Collection[Topic]) -> Webhook:
    secret = "whsec_" + b64encode(secrets.token_bytes(32)).decode()
    row = secrets.token_hex(4), url, secret, " ".join(topics), LogReader(connection).size()
    connection.execute("INSERT INTO webhooks VALUES (?, ?, ?, ?, ?)", row)
    return Webhook(*row[:3], tuple(topics), row[4])


def webhooks(connection: Connection) -> list[Webhook]:
    rows = connection.execute(
        "SELECT id, url, secret, topics, queued_to FROM webhooks ORDER BY url"
    )
    return [Webhook(id, url, key, tuple(topics.split()), to) for id, url, key, topics, to in rows]


def remove_webhook(connection: Connection, id: str) -> None:
    connection.execute("DELETE FROM deliveries WHERE webhook = ?", (id,))
    connection.execute("DELETE FROM webhooks WHERE id = ?", (id,))


def queue(connection: Connection, deliveries: Iterable[Delivery]) -> None:
    connection.executemany(
        f"INSERT INTO deliveries ({_DELIVERY}) VALUES (?, ?, ?, ?, ?, ?)", deliveries
    )


def mark_queued(connection: Connection, size: int) -> None:
    connection.execute("UPDATE webhooks SET queued_to = ? WHERE queued_to < ?", (size, size))


def next_due(connection: Connection, webhook: str, now: int) -> Delivery | None:
    """New messages come first, so that one that is always refused holds up no other."""
    query = f"SELECT {_DELIVERY} FROM deliveries WHERE webhook = ? AND due <= ? ORDER BY due, id"
    row = connection.execute(f"{query} LIMIT 1", (webhook, now)).fetchone()
    return Delivery(*row) if row else None


def backlog(connection: Connection, webhook: str) -> tuple[int, str | None]:
    """How many messages wait, and why."""
    query = "SELECT count(*), max(problem) FROM deliveries WHERE webhook = ?"
    waiting, problem = connection.execute(query, (webhook,)).fetchone()
    return waiting, problem


def postpone(connection: Connection, delivery: Delivery, due: int, problem: str) -> None:
    connection.execute(
        "UPDATE deliveries SET failures = failures + 1, due = ?, problem = ?"
        " WHERE webhook = ? AND id = ?",
        (due, problem, *delivery[:2]),
    )


def mark_delivered(connection: Connection, delivery: Delivery) -> None:
    connection.execute("DELETE FROM deliveries WHERE webhook = ? AND id = ?", delivery[:2])


def standing_alerts(connection: Connection) -> set[tuple[str, str]]:
    """Each one's objective and kind."""
    return set(connection.execute("SELECT objective, kind FROM alerts"))


def set_standing_alerts(connection: Connection, alerts: Iterable[tuple[str, str]]) -> None:
    connection.execute("DELETE FROM alerts")
    connection.executemany("INSERT INTO alerts (objective, kind) VALUES (?, ?)", alerts)
