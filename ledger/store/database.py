"""Opens the SQLite file, keeps its schema current, and runs transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from evalledger.ledger.errors import BadInput, MachineFault
from evalledger.ledger.store.tables import REVISION

_LOCK_WAIT_SECONDS = 60


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = sa.create_engine("sqlite://", creator=self._connect, poolclass=sa.QueuePool)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")
        return connection

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[sa.Connection]:
        """A reader sees one moment of the ledger throughout. A writer excludes other writers."""
        try:
            with self._engine.connect() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
                connection.commit()
        except sa.exc.DatabaseError as error:
            raise MachineFault(
                f"The ledger {self.path} cannot be {'written' if write else 'read'}: {error.orig}.",
                "Check the disk's free space and the folder's permissions.",
            ) from error

    def revision(self) -> str | None:
        with self.transaction(write=False) as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")))

    def is_current(self) -> bool:
        return self.path.exists() and self.revision() == REVISION

    def migrate(self, connection: sa.Connection) -> None:
        # Alembic takes longer to import than most commands take to run.
        from alembic import command, config, util

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "evalledger:migrations")
        try:
            command.upgrade(settings, REVISION)
        except util.CommandError as error:
            raise BadInput(
                f"The ledger {self.path} has a schema that this version does not know ({error}).",
                "Upgrade evalledger.",
            ) from error

    def close(self) -> None:
        self._engine.dispose()
