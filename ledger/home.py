"""LEDGER_HOME: one log with its keys, created on first use."""

import getpass
import os
import secrets
import sys
from collections.abc import Container, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import get_args

import platformdirs
from filelock import FileLock, Timeout

from evalledger.ledger.audit.continuity import Seen, against_live_log
from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.crypto.note import open_checkpoint
from evalledger.ledger.errors import BadInput, MachineFault
from evalledger.ledger.evidence import LOG
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import Record, log_id
from evalledger.ledger.format.events import GrantedRole, KeyGranted, Role
from evalledger.ledger.grants import Grants
from evalledger.ledger.keyring import Keyring
from evalledger.ledger.memory import Memory
from evalledger.ledger.recorder import Pipeline, Recorder, Stream
from evalledger.ledger.store.database import REVISION, Database
from evalledger.ledger.store.reader import LogReader
from evalledger.ledger.store.writer import LogWriter, read_grants

DATABASE = "ledger.sqlite"
HALTED = "HALTED"
"""A file that says why the ledger takes no events until its owner has explained."""


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.keys = Keyring(self.path / "keys", passphrase)
        self.database = Database(self.path / DATABASE)
        self.query_cache = self.path / "query.duckdb"
        self.served = self.path / "served"
        """Files that the service made of published runs. They can be deleted at any time."""
        self._trust_changed = 0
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

        begun = self.keys.folder / "begun"
        if new and begun.exists():
            raise MachineFault(
                f"{self.database.path} is gone or empty, but its keys have signed a log.",
                "Restore it from a backup, or set LEDGER_HOME to a new folder.",
            )
        if new and not self.keys.folder.exists():
            self.keys.create(os.environ.get("LEDGER_PASSPHRASE"))
        with self.database.transaction(write=True) as connection:
            schema.migrate(connection)
            if new:
                self.unguarded_writer().begin_log(connection, self._first_grants())
        begun.touch(mode=0o600)

    def _first_grants(self) -> list[Record]:
        trust = self.keys.trust()
        stream = self.stream(None, streams.KEYS, self.keys.signer("root", trust.roots[-1]))
        for role in get_args(GrantedRole):
            for path in self.keys.files(role):
                key = self.keys.load(path, f"{trust.origin}/{role}").verifier
                stream.add(KeyGranted(role, key.vkey))
        return stream.take()[0]

    @cached_property
    def memory(self) -> Memory:
        return Memory("own", self.keys.trust().origin)

    @cached_property
    def writer(self) -> LogWriter:
        """Appending to an old copy of the log would fork it, so that is refused."""
        if self.keys.trust().witnesses:
            from evalledger.ledger.witness.client import hand_out

            hand_out(self)  # On a new machine, this is how an old copy learns that it is one.
        if reason := self.halt_reason():
            raise MachineFault(
                f"This ledger takes no events: {reason}.",
                "If there is a newer copy, use that. If not, say what happened with "
                '`ledger recover --reason "..."`.',
            )
        return self.unguarded_writer()

    def current_writer(self) -> LogWriter:
        """For a process that outlives a rotation of the log's key, or a halt."""
        changed = self.keys.trust_file.stat().st_mtime_ns
        if changed != self._trust_changed or (self.path / HALTED).exists():
            self.__dict__.pop("writer", None)
            self._trust_changed = changed
        return self.writer

    def unguarded_writer(self) -> LogWriter:
        trust = self.keys.trust()
        return LogWriter(self.database, self.keys.signer("log", trust.logs[-1]), self.keys.trust)

    def halt_reason(self) -> str | None:
        if (marker := self.path / HALTED).exists():
            return marker.read_text(errors="replace").strip() or "it is halted"
        seen = self.memory.recall()  # Before the log is read, since that may grow meanwhile.
        with self.reader() as log:
            try:
                checkpoint = open_checkpoint(log.checkpoint(), self.keys.trust().logs)
            except ValueError:
                return None  # The writer refuses that by itself.
            finding = against_live_log(seen, checkpoint, log) if seen else None
        return finding.what if finding else None

    def remember(self, note: bytes, over_anything: bool = False) -> None:
        checkpoint = open_checkpoint(note, self.keys.trust().logs)
        seen = None if over_anything else self.memory.recall()
        if seen is None or seen.size < checkpoint.size:
            self.memory.keep(
                Seen(note.decode(), {checkpoint.size: checkpoint.root}, {}, str(self.path))
            )

    @contextmanager
    def reader(self) -> Iterator[LogReader]:
        with self.database.transaction(write=False) as connection:
            yield LogReader(connection)

    def find_run(self, name: str) -> str:
        with self.reader() as log:
            return log.find_run(name)

    def blobs(self, run: str, wanted: Container[bytes]) -> list[tuple[bytes, Salted]]:
        with self.reader() as log:
            return list(log.blobs(run, wanted))

    def grants(self) -> Grants:
        with self.reader() as log:
            return read_grants(log, self.keys.trust())

    def signer(self, role: Role) -> Signer:
        grant = self.grants().current(role)
        if grant is None:
            raise MachineFault(f"No key has the role {role}.", f"Run `ledger keys rotate {role}`.")
        return self.keys.signer(role, grant.verifier)

    def stream(self, run: str | None, name: str, signer: Signer | None = None) -> Stream:
        """A new stream, for a writer that needs no recorder."""
        signer = signer or self.signer(streams.ROLE_OF_KIND[streams.kind(name)])
        return Stream(log_id(self.keys.trust().origin), run, name, signer, secrets.token_bytes(32))

    def new_stream(self, run: str | None, kind: str, signer: Signer | None = None) -> Stream:
        """The next of `kind.1`, `kind.2` and so on."""
        with self.reader() as log:
            taken = sum(streams.kind(name) == kind for name in log.stream_names(run or LOG))
        return self.stream(run, f"{kind}.{taken + 1}", signer)

    def recorder(self, run: str) -> Recorder:
        # The issuer's key is loaded too, so that a missing one is found before the run.
        roles: tuple[Role, ...] = ("planner", "runner", "verifier", "judge", "issuer")
        signers = {role: self.signer(role) for role in roles}
        relief = self._writer_process if os.name == "posix" and (os.cpu_count() or 1) > 1 else None
        return Recorder(self.writer, log_id(self.keys.trust().origin), run, signers, relief=relief)

    async def _writer_process(self) -> Pipeline:
        from evalledger.ledger.store.writer_process import WriterProcess

        return await WriterProcess.start(
            self.database.path, self.writer.log_key, self.keys.trust_file
        )

    def lock(self, name: str) -> FileLock:
        """Held between processes, and dropped when its holder dies."""
        return FileLock(self.path / "locks" / name)

    def claim(self, run: str) -> AbstractContextManager[None]:
        return claim(self.path / "locks" / run, run)

    def close(self) -> None:
        if "writer" in self.__dict__ and self.writer.checkpoint:
            self.remember(self.writer.checkpoint)
        self.database.close()


@contextmanager
def claim(lock: Path, run: str) -> Iterator[None]:
    """Keeps other processes from resuming or redacting a live run."""
    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout:
        raise BadInput(
            f"Run {run} is still running in another process.", "Wait for it, or stop it first."
        ) from None
    with held:
        yield


@cache
def _typed(of: str) -> str | None:
    at_a_terminal = sys.stdin is not None and sys.stdin.isatty()
    return getpass.getpass(f"Passphrase of {of}: ") if at_a_terminal else None


def passphrase() -> str | None:
    return os.environ.get("LEDGER_PASSPHRASE") or _typed("the ledger's keys")


def root_passphrase() -> str | None:
    given = os.environ.get("LEDGER_ROOT_PASSPHRASE") or _typed("the root key")
    return given or os.environ.get("LEDGER_PASSPHRASE")


def home_path() -> Path:
    return Path(os.environ.get("LEDGER_HOME") or platformdirs.user_data_dir("evalledger"))


@contextmanager
def open_home() -> Iterator[Home]:
    """The ledger that the environment names."""
    if os.environ.get("LEDGER_DATABASE_URL"):
        raise BadInput(
            "LEDGER_DATABASE_URL is set, but this version stores a ledger in SQLite only.",
            "Unset it to use the ledger in LEDGER_HOME.",
        )
    with closing(Home(home_path())) as home:
        yield home
