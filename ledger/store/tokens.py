"""The service's tokens. Only their hashes are kept."""

import hmac
import secrets
import time
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from evalledger.ledger.store.database import Connection

Scope = Literal["read", "metrics", "ingest"]

_PREFIX = "evl"
_COLUMNS = "id, name, scopes, created, revoked"


class Token(NamedTuple):
    id: str
    name: str
    """With the scope `ingest`, the producer that it belongs to."""
    scopes: tuple[Scope, ...]
    created: int
    revoked: bool


def mint() -> str:
    return f"{_PREFIX}_{secrets.token_hex(4)}_{secrets.token_hex(32)}"


def is_well_formed(secret: str) -> bool:
    """It can stand in a header."""
    return secret.isascii() and secret.isidentifier()


def id_of(secret: str) -> str:
    return secret.partition("_")[2].partition("_")[0]


def add(connection: Connection, secret: str, name: str, scopes: tuple[Scope, ...]) -> None:
    row = id_of(secret), name, " ".join(scopes), time.time_ns() // 10**6, False, _digest(secret)
    connection.execute(f"INSERT INTO tokens ({_COLUMNS}, digest) VALUES (?, ?, ?, ?, ?, ?)", row)


def find(connection: Connection, secret: str) -> Token | None:
    """None for one that is unknown or revoked."""
    query = f"SELECT {_COLUMNS}, digest FROM tokens WHERE id = ? AND NOT revoked"
    row = connection.execute(query, (id_of(secret),)).fetchone() if secret.isascii() else None
    return _token(row) if row and hmac.compare_digest(row[-1], _digest(secret)) else None


def listed(connection: Connection) -> list[Token]:
    return list(map(_token, connection.execute(f"SELECT {_COLUMNS} FROM tokens ORDER BY created")))


def revoke(connection: Connection, id: str) -> None:
    connection.execute("UPDATE tokens SET revoked = ? WHERE id = ?", (True, id))


def _token(row: Any) -> Token:
    return Token(row[0], row[1], tuple(row[2].split()), row[3], bool(row[4]))


def _digest(secret: str) -> bytes:
    return sha256(secret.encode()).digest()
