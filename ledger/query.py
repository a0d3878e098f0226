"""SQL over the ledger, through a DuckDB file that is brought up to date before each query.

DuckDB's wheel cannot read SQLite. The file is a projection: it can be deleted at any time, and
an audit compares its rows with the events.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_type_hints

import duckdb
import msgspec

from evalledger.ledger.audit.auditor import Audited, Auditor, Table
from evalledger.ledger.crypto import merkle
from evalledger.ledger.errors import BadInput, MachineFault
from evalledger.ledger.evidence import Texts
from evalledger.ledger.format.entry import Event
from evalledger.ledger.home import Home
from evalledger.ledger.projections.rows import TABLES, Json, Milliseconds, Row, all_rows
from evalledger.ledger.store.reader import LogReader
from evalledger.ledger.trust import Trust

_SQL_TYPES: dict[object, str] = {
    int: "BIGINT",
    float: "DOUBLE",
    bool: "BOOLEAN",
    str: "VARCHAR",
    Json: "JSON",
    Milliseconds: "TIMESTAMP",
}
COLUMNS = {
    table: {
        name: _SQL_TYPES[(*get_args(hint), hint)[0]] for name, hint in get_type_hints(row).items()
    }
    for table, row in TABLES.items()
}
_CATALOGUE = """
    SELECT schema_name || '.' || table_name, column_name, data_type FROM duckdb_columns()
    WHERE NOT internal
    UNION ALL SELECT 'view', view_name, '' FROM duckdb_views() WHERE NOT internal
    UNION ALL SELECT 'macro', function_name, '' FROM duckdb_functions() WHERE NOT internal"""
_EXPECTED_CATALOGUE = {
    ("cache.progress", "size", "BIGINT"),
    ("cache.progress", "root", "VARCHAR"),
    *((f"main.{table}", *column) for table in COLUMNS for column in COLUMNS[table].items()),
}
_OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}
_ROWS_PER_LOAD = 50_000


class Column(NamedTuple):
    name: str
    is_json: bool


class Result(NamedTuple):
    columns: list[Column]
    rows: list[tuple[Any, ...]]


def query(home: Home, sql: str) -> Result:
    with home.lock("query"):
        refresh(home)
        with _connect(home.query_cache, read_only=True) as cache:
            try:
                cursor = cache.execute(sql)
                if cursor is None or cursor.description is None:
                    raise BadInput("The query is empty.", "Try `select * from runs`.")
                columns = [Column(c[0], str(c[1]) == "JSON") for c in cursor.description]
                return Result(columns, cursor.fetchall())
            except duckdb.Error as error:
                raise BadInput(f"{error}\n", f"The tables are {', '.join(TABLES)}.") from None


def refresh(home: Home) -> None:
    """Adds what the log has gained. The caller holds the `query` lock."""
    with home.reader() as log:
        size, done = log.size(), None
        if home.query_cache.exists():
            with _connect(home.query_cache, read_only=True) as cache:
                done = _progress(cache, log)
        if done == size:
            return
        if done is None:
            drop(home)
        with _connect(home.query_cache, read_only=False) as cache:
            cache.begin()
            if done is None:
                _create_tables(cache)
            _load(cache, log, home.keys.trust(), done or 0)
            cache.execute("DELETE FROM cache.progress")
            cache.execute(f"INSERT INTO cache.progress VALUES ({size}, '{_root(log, size)}')")
            cache.commit()


def drop(home: Home) -> None:
    for suffix in (".duckdb.wal", ".duckdb"):
        home.query_cache.with_suffix(suffix).unlink(missing_ok=True)


@contextmanager
def _connect(path: Path, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(path, read_only=read_only, config=_OFFLINE) as cache:
            yield cache
    except duckdb.Error as error:
        raise MachineFault(
            f"The query tables in {path} cannot be used: {error}.",
            "Check the disk's free space; `ledger rebuild` derives them again.",
        ) from error


def _root(log: LogReader, size: int) -> str:
    return merkle.root_at(size, log.hashes).hex()


def _progress(cache: duckdb.DuckDBPyConnection, log: LogReader) -> int | None:
    """How many of this log's events the tables cover. None if they must be made anew."""
    # A retyped column or a macro named `avg` would change answers with every row intact.
    if set(cache.execute(_CATALOGUE).fetchall()) != _EXPECTED_CATALOGUE:
        return None
    size, root = cache.execute("SELECT size, root FROM cache.progress").fetchone() or (0, "")
    return int(size) if size and 0 < size <= log.size() and root == _root(log, size) else None


def _create_tables(cache: duckdb.DuckDBPyConnection) -> None:
    cache.execute("CREATE SCHEMA cache")
    cache.execute("CREATE TABLE cache.progress (size BIGINT, root VARCHAR)")
    for table in COLUMNS:
        _create(cache, table)


def _create(cache: duckdb.DuckDBPyConnection, table: str) -> None:
    definitions = ", ".join(f'"{name}" {kind}' for name, kind in COLUMNS[table].items())
    cache.execute(f"CREATE TABLE {table} ({definitions})")


def as_parquet(table: str, rows: Sequence[Row]) -> bytes:
    with duckdb.connect(config=_OFFLINE) as scratch, tempfile.TemporaryDirectory() as folder:
        _create(scratch, table)
        _insert(scratch, table, rows)
        path = Path(folder, "table.parquet")
        scratch.execute(f"COPY {table} TO {_literals([str(path)])} (COMPRESSION zstd)")
        return path.read_bytes()


def _load(cache: duckdb.DuckDBPyConnection, log: LogReader, trust: Trust, start: int) -> None:
    """Derives again every run that has gained an event since index `start`."""
    runs = log.runs_from(start)
    for table in TABLES:
        cache.execute(f"DELETE FROM {table} WHERE coalesce(run_id, '') IN ({_literals(runs)})")
    waiting: dict[str, list[Row]] = defaultdict(list)
    for run in runs:
        auditor = Auditor(log, trust, keep_events=True)
        events = auditor.audit_run(run).events
        text = Texts(log.blobs, run, events).preload()
        for table, rows in all_rows(events, text, auditor.report.damage).items():
            waiting[table] += rows
        if len(waiting["events"]) >= _ROWS_PER_LOAD or run == runs[-1]:
            for table, rows in waiting.items():
                _insert(cache, table, rows)
            waiting.clear()


def _literals(texts: Sequence[str]) -> str:
    # Bound parameters make DuckDB import pandas and NumPy where they are installed.
    return ", ".join("'" + text.replace("'", "''") + "'" for text in texts)


def _insert(cache: duckdb.DuckDBPyConnection, table: str, rows: Sequence[Row]) -> None:
    """Through a file of JSON lines: DuckDB is slow to bind rows one by one."""
    if not rows:
        return
    columns = COLUMNS[table]
    in_file = {"TIMESTAMP": "BIGINT", "JSON": "VARCHAR"}
    types = {name: in_file.get(kind, kind) for name, kind in columns.items()}
    lines = [msgspec.json.encode(row._asdict()) for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_bytes(b"\n".join(lines))
        cache.execute(
            f"INSERT INTO {table} SELECT {_converted(table)} FROM read_json("
            f"{_literals([str(path)])}, format = 'newline_delimited', columns = {types}, "
            f"maximum_object_size = {max(1 << 24, *map(len, lines))})"
        )


def _converted(table: str) -> str:
    """The columns, with `epoch_ms` turning milliseconds into a timestamp, or back."""
    return ", ".join(
        f'epoch_ms("{name}")' if kind == "TIMESTAMP" else f'"{name}"'
        for name, kind in COLUMNS[table].items()
    )


class QueryTables:
    """The tables as an audit sees them."""

    needs_events = True

    def __init__(self, cache: duckdb.DuckDBPyConnection, log: LogReader, size: int) -> None:
        self._cache, self._log, self._size = cache, log, size

    def runs(self) -> set[str]:
        each = " UNION ".join(f"SELECT coalesce(run_id, '') FROM {table}" for table in TABLES)
        return {run for (run,) in self._cache.execute(each).fetchall()}

    def tables(self, run: str, audited: Audited) -> list[Table]:
        events: list[Event] = [event for event in audited.events if event.idx < self._size]
        derived = all_rows(events, Texts(self._log.blobs, run, events).preload())
        return [Table(f"query table {t}", self._rows(t, run), derived[t]) for t in TABLES]

    def _rows(self, table: str, run: str) -> list[Row]:
        of_run = f"run_id = {_literals([run])}" if run else "coalesce(run_id, '') = ''"
        found = self._cache.execute(f"SELECT {_converted(table)} FROM {table} WHERE {of_run}")
        return [TABLES[table]._make(row) for row in found.fetchall()]


@contextmanager
def for_audit(path: Path, log: LogReader) -> Iterator[QueryTables | None]:
    """None where the next query would discard the tables unread."""
    with _connect(path, read_only=True) as cache:
        size = _progress(cache, log)
        yield QueryTables(cache, log, size) if size else None
