"""What this user has seen of each log. It lives outside LEDGER_HOME, so a restore leaves it be."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from evalledger.ledger.audit.continuity import Seen
from evalledger.ledger.durable import write_atomically
from evalledger.ledger.errors import MachineFault


def state_folder() -> Path:
    return Path(os.environ.get("LEDGER_STATE") or platformdirs.user_state_dir("evalledger"))


class Memory:
    def __init__(self, view: Literal["own", "verified"], origin: str) -> None:
        """`own`: a ledger on this machine. `verified`: bundles and receipts from anywhere."""
        self.path = state_folder() / view / f"{sha256(origin.encode()).hexdigest()[:32]}.json"

    def recall(self) -> Seen | None:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=Seen)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return None
        except msgspec.DecodeError as error:
            raise MachineFault(
                f"{self.path}, which holds the last checkpoint seen, is damaged: {error}.",
                "Delete it to start afresh.",
            ) from None

    def keep(self, seen: Seen) -> bool:
        """False if there is nowhere to keep it, which must not stop a run or an audit."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, msgspec.json.encode(seen))
        except OSError:
            return False
        return True
