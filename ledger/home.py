"""LEDGER_HOME: one log with its keys, created on first use."""

import os
import secrets
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import get_args

import platformdirs
from filelock import FileLock, Timeout

from evalledger.ledger.errors import BadInput, MachineFault
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import Record, log_id
from evalledger.ledger.format.events import GrantedRole, KeyGranted, Role
from evalledger.ledger.keyring import Keyring
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.ledger.store.database import REVISION, Database
from evalledger.ledger.store.reader import LogReader
from evalledger.ledger.store.writer import LogWriter


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.keys = Keyring(self.path / "keys")
        self.database = Database(self.path / "ledger.sqlite")
        self.query_cache = self.path / "query.duckdb"
        try:
            # Transcripts are private, so the folder is too.
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self.lock("setup"):
                if not self.database.path.exists():
                    self.database.path.touch(mode=0o600)  # Its journal takes the same mode.
                if (revision := self.database.revision()) != REVISION:
                    self._set_up(new=revision is None)
        except OSError as error:
            raise MachineFault(
                f"The ledger in {self.path} cannot be opened: {error.strerror}.",
                "Set LEDGER_HOME to a folder that you can write, on a disk with free space.",
            ) from error

    def _set_up(self, new: bool) -> None:
        from evalledger.ledger.store import schema

        if new and not self.keys.folder.exists():
            self.keys.create()
        with self.database.transaction(write=True) as connection:
            schema.migrate(connection)
            if new:
                self.writer.begin_log(connection, self._first_grants())

    def _first_grants(self) -> list[Record]:
        stream = self.stream(None, streams.KEYS)
        for role in get_args(GrantedRole):
            stream.add(KeyGranted(role, self.keys.signer(role).verifier.vkey))
        return stream.take()[0]

    @cached_property
    def writer(self) -> LogWriter:
        return LogWriter(self.database, self.keys.signer("log"))

    @contextmanager
    def reader(self) -> Iterator[LogReader]:
        with self.database.transaction(write=False) as connection:
            yield LogReader(connection)

    def blobs(self, run: str, wanted: Container[bytes]) -> list[tuple[bytes, Salted]]:
        with self.reader() as log:
            return list(log.blobs(run, wanted))

    def stream(self, run: str | None, name: str) -> Stream:
        """A new stream, for a writer that needs no recorder."""
        signer = self.keys.signer(streams.ROLE_OF_KIND[streams.kind(name)])
        return Stream(log_id(self.keys.trust.log.name), run, name, signer, secrets.token_bytes(32))

    def recorder(self, run: str) -> Recorder:
        roles: tuple[Role, ...] = ("planner", "runner", "verifier")
        signers = {role: self.keys.signer(role) for role in roles}
        return Recorder(self.writer, log_id(self.keys.trust.log.name), run, signers)

    def lock(self, name: str) -> FileLock:
        """Held between processes, and dropped when its holder dies."""
        return FileLock(self.path / "locks" / name)

    @contextmanager
    def claim(self, run: str) -> Iterator[None]:
        """Keeps a live run from being resumed by another process."""
        try:
            held = self.lock(run).acquire(blocking=False)
        except Timeout:
            raise BadInput(
                f"Run {run} is still running in another process.", "Wait for it, or stop it first."
            ) from None
        with held:
            yield

    def close(self) -> None:
        self.database.close()


@contextmanager
def open_home() -> Iterator[Home]:
    """The ledger that the environment names."""
    if os.environ.get("LEDGER_DATABASE_URL"):
        raise BadInput(
            "LEDGER_DATABASE_URL is set, but this version stores a ledger in SQLite only.",
            "Unset it to use the ledger in LEDGER_HOME.",
        )
    path = os.environ.get("LEDGER_HOME") or platformdirs.user_data_dir("evalledger")
    with closing(Home(Path(path))) as home:
        yield home
