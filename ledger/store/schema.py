"""Changes to the schema, made inside the caller's transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from alembic import command, config, util

from evalledger.ledger.errors import BadInput
from evalledger.ledger.store.database import REVISION, Connection
from evalledger.ledger.store.tables import RUNS


class _Borrowed:
    """A connection whose transaction is somebody else's to end."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> object:
        if name in ("commit", "rollback", "close"):
            return lambda: None
        return getattr(self._connection, name)


@contextmanager
def through_sqlalchemy(connection: Connection) -> Iterator[sa.Connection]:
    engine = sa.create_engine("sqlite://", creator=lambda: _Borrowed(connection))
    try:
        with engine.begin() as wrapped:
            yield wrapped
    except sa.exc.DBAPIError as error:
        raise error.orig or error from None
    finally:
        engine.dispose()


def migrate(connection: Connection) -> None:
    with through_sqlalchemy(connection) as wrapped:
        settings = config.Config(attributes={"connection": wrapped})
        settings.set_main_option("script_location", "evalledger:migrations")
        try:
            command.upgrade(settings, REVISION)
        except util.CommandError as error:
            raise BadInput(
                f"The ledger has a schema that this version does not know ({error}).",
                "Upgrade evalledger.",
            ) from error


def recreate_projections(connection: Connection) -> None:
    with through_sqlalchemy(connection) as wrapped:
        RUNS.drop(wrapped, checkfirst=True)
        RUNS.create(wrapped)
