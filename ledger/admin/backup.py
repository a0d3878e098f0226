"""Backups, and going on from one."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import LogRestored
from evalledger.ledger.home import DATABASE, HALTED, Home
from evalledger.ledger.witness.client import EXCUSED, excused, hand_out


def back_up(home: Home, destination: Path) -> None:
    """Makes a LEDGER_HOME that can be read and audited, but takes no events until `recover`."""
    if destination.exists():
        raise BadInput(f"{destination} exists.", "Give the name of a new folder.")
    draft = destination.with_name(f".{destination.name}.unfinished")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir(mode=0o700, parents=True)
    except OSError as error:
        raise BadInput(f"{destination} cannot be made: {error.strerror}.") from None
    try:
        with home.lock("admin"):  # So that the keys are those that the log grants.
            (draft / DATABASE).touch(mode=0o600)
            home.database.copy_to(draft / DATABASE)
            shutil.copytree(home.keys.folder, draft / "keys")
        made = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
        (draft / HALTED).write_text(
            f"it is a backup made at {made}, and its log may have gone on\n"
        )
        draft.rename(destination)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def recover(home: Home, reason: str) -> None:
    """Puts the owner's explanation in the log, where every later audit and bundle shows it."""
    with home.lock("admin"):
        diverged = hand_out(home).diverged if home.keys.trust().witnesses else []
        if home.halt_reason() is None:
            raise BadInput("This ledger is not halted, so there is nothing to explain.")
        stream, writer = home.new_stream(None, "notes"), home.unguarded_writer()
        stream.add(LogRestored(reason))
        writer.append(*stream.take())
        assert writer.checkpoint is not None
        home.remember(writer.checkpoint, over_anything=True)
        (home.path / EXCUSED).write_text("\n".join([*excused(home), *diverged]))
        (home.path / HALTED).unlink(missing_ok=True)
