"""The materialised list of closed runs."""

from collections.abc import Iterable
from typing import Any

from evalledger.ledger.projections.rows import RunRow
from evalledger.ledger.store.database import Connection

_COLUMNS = ", ".join(RunRow._fields)
_FLAGS = [name for name, kind in RunRow.__annotations__.items() if kind is bool]


def read(connection: Connection, run: str | None = None) -> dict[str, RunRow]:
    where, parameters = ("", ()) if run is None else ("WHERE run_id = ?", (run,))
    columns = {name for (name,) in connection.execute("SELECT name FROM pragma_table_info('runs')")}
    if not columns.issuperset(RunRow._fields):
        return {}  # A projection may be dropped. An audit then finds its rows missing.
    rows = connection.execute(f"SELECT {_COLUMNS} FROM runs {where}", parameters)
    return {str(row[0]): RunRow._make(map(_restored, RunRow._fields, row)) for row in rows}


def _restored(column: str, value: Any) -> Any:
    """SQLite has no booleans. A value other than 0 or 1 stays as it is, for an audit to see."""
    return bool(value) if column in _FLAGS and value in (0, 1) else value


def write(connection: Connection, rows: Iterable[RunRow]) -> None:
    marks = ", ".join("?" * len(RunRow._fields))
    for row in rows:
        connection.execute("DELETE FROM runs WHERE run_id = ?", (row.run_id,))
        connection.execute(f"INSERT INTO runs ({_COLUMNS}) VALUES ({marks})", row)
