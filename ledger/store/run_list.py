"""The materialised list of closed runs."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from evalledger.ledger.projections.rows import RunRow
from evalledger.ledger.store.tables import RUNS

# Untyped, so that a value edited by hand arrives as it is stored.
_ROWS: sa.Select[*tuple[Any, ...]] = sa.select(*map(sa.column, RunRow._fields)).select_from(RUNS)


def read(connection: sa.Connection, run: str | None = None) -> dict[str, RunRow]:
    query = _ROWS if run is None else _ROWS.where(RUNS.c.run_id == run)
    return {row[0]: RunRow._make(row) for row in connection.execute(query)}


def write(connection: sa.Connection, rows: Iterable[RunRow]) -> None:
    for row in rows:
        connection.execute(sa.delete(RUNS).where(RUNS.c.run_id == row.run_id))
        connection.execute(sa.insert(RUNS), row._asdict())


def recreate(connection: sa.Connection) -> None:
    RUNS.drop(connection, checkfirst=True)
    RUNS.create(connection)
