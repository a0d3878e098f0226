"""Where a run is kept: in the ledger on this machine, or in a server's."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from evalledger.ledger import service
from evalledger.ledger.errors import BadInput
from evalledger.ledger.evidence import FetchBlobs
from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import Record, log_id
from evalledger.ledger.home import Home
from evalledger.ledger.projections.history import History
from evalledger.ledger.recorder import Recorder, Sink
from evalledger.ledger.service import Examined
from evalledger.ledger.witness.client import hand_out


class Keeper(Protocol):
    private: list[Path]
    """Folders that hold its keys."""
    resume_options: str

    def claim(self, run: str) -> AbstractContextManager[None]: ...
    def recorder(self, run: str) -> Recorder: ...

    def traffic_recorders(self) -> Callable[[str], Recorder]:
        """These may be at work at the same time."""

    def find_run(self, name: str) -> str: ...
    def has(self, run: str) -> bool: ...
    def examine(self, run: str, to_go_on: bool = False) -> Examined: ...

    @property
    def blobs(self) -> FetchBlobs:
        """Of the run that was last examined, at least."""

    def issue_receipts(self, run: str) -> Examined: ...

    def cosign(self) -> list[str]:
        """Returns what went wrong with witnesses."""

    def stop_waiting(self) -> None:
        """For a server that is away."""

    def where_to_look(self, run: str, episode: int) -> str: ...


class _OneAtATime:
    def __init__(self, sink: Sink) -> None:
        self._sink, self._lock = sink, threading.Lock()

    def append(self, records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> None:
        with self._lock:
            self._sink.append(records, blobs)


class Here:
    resume_options = ""

    def __init__(self, home: Home) -> None:
        self._home, self.private = home, [home.path]
        self.claim, self.recorder = home.claim, home.recorder
        self.find_run, self.blobs = home.find_run, home.blobs

    def traffic_recorders(self) -> Callable[[str], Recorder]:
        home = self._home
        sink, log = _OneAtATime(home.writer), log_id(home.keys.trust().origin)
        return lambda name: Recorder(sink, log, name, {"runner": home.signer("runner")})

    def has(self, run: str) -> bool:
        with self._home.reader() as log:
            return run in log.runs()

    def examine(self, run: str, to_go_on: bool = False) -> Examined:
        examined = service.examine(self._home, run, to_go_on)
        if to_go_on and not examined.card.history.closed:
            self._require_no_producer(examined.card.history)
        return examined

    def _require_no_producer(self, history: History) -> None:
        """It may be at work still, and no lock here would show that."""
        grants = self._home.grants()
        producer = grants.producer_of(history.planned.header.key)
        if producer and grants.held_by(producer):
            raise BadInput(
                f"Run {history.run} is being recorded by the producer {producer}.",
                "Resume it there, with --server; or here, after `ledger producers remove`.",
            )

    def issue_receipts(self, run: str) -> Examined:
        return service.issue_receipts(self._home, self.examine(run))

    def cosign(self) -> list[str]:
        return hand_out(self._home).problems if self._home.keys.trust().witnesses else []

    def stop_waiting(self) -> None:
        pass

    def where_to_look(self, run: str, episode: int) -> str:
        return f"ledger show {run[:8]} --episode {episode}, or ledger audit {run[:8]}"
