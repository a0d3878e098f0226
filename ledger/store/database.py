"""Opens the SQLite file, and runs transactions on it.

Reads and appends are plain SQL on the driver. SQLAlchemy would double the start-up of every
command, so it is loaded only to change the schema.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from evalledger.ledger.errors import MachineFault

REVISION = "0002"
_LOCK_WAIT_SECONDS = 60

Connection = sqlite3.Connection


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[Connection] = []

    def _connect(self) -> Connection:
        connection = sqlite3.connect(
            self.path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.text_factory = lambda text: text.decode(errors="replace")
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")
        return connection

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """A reader sees one moment of the ledger throughout. A writer excludes other writers."""
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                with connection:
                    connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield connection
            finally:
                self._idle.append(connection)
        except sqlite3.DatabaseError as error:
            raise MachineFault(
                f"The ledger {self.path} cannot be {'written' if write else 'read'}: {error}.",
                "Check the disk's free space and the folder's permissions.",
            ) from error

    def revision(self) -> str | None:
        """None for a database with no schema yet."""
        with self.transaction(write=False) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                return None
            return str(
                connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]
            )

    def copy_to(self, path: Path) -> None:
        """One moment of the ledger, whatever is being written meanwhile."""
        with self.transaction(write=False) as source, closing(sqlite3.connect(path)) as copy:
            source.backup(copy)

    def scrub(self) -> None:
        """Writes the file anew and empties its journal, so that nothing deleted lingers."""
        try:
            with closing(self._connect()) as connection:
                connection.execute("VACUUM")
                if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise sqlite3.OperationalError("another process is still reading it")
        except sqlite3.DatabaseError as error:
            raise MachineFault(
                f"The blobs are erased, but copies may linger in {self.path}: {error}.",
                "Run the same command again.",
            ) from error

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
