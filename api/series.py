"""Plays one run of several. A server that fails costs that run, and not the report."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager

from evalledger.api import running
from evalledger.ledger.errors import Interrupted, LedgerError, MachineFault
from evalledger.ledger.home import Home
from evalledger.ledger.keeper import Here
from evalledger.ledger.service import Examined
from evalledger.runner.plan import Request
from evalledger.runner.run import Observer

Watch = Callable[[str], AbstractContextManager[Observer]]
"""Shows the progress of the run that has this label."""


def play(home: Home, request: Request, observer: Observer) -> tuple[Examined, str | None]:
    """Also says why it stopped early, if it did."""
    examined, error = running.start(Here(home), request, observer)
    if isinstance(error, Interrupted | MachineFault):
        raise error
    return examined, reported(error, observer) if error else None


def reported(error: LedgerError, observer: Observer) -> str:
    """All of it goes to the user. A report is passed around, so it gets no address and no log."""
    observer.warn(str(error))
    return re.sub(r"https?://\S+", "its address", error.cause)
