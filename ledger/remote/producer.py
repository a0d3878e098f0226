"""Keeps runs in a server's ledger. Events are signed here, and checked there."""

import json
import tempfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path

from evalledger.ledger import service
from evalledger.ledger.audit.auditor import Auditor
from evalledger.ledger.bundle.reader import Bundle, Malformed, NotABundle
from evalledger.ledger.errors import BadInput, Tampered
from evalledger.ledger.format import batch
from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import Record, log_id
from evalledger.ledger.home import claim
from evalledger.ledger.memory import state_folder
from evalledger.ledger.recorder import Recorder
from evalledger.ledger.remote.auditing import require_run_name
from evalledger.ledger.remote.credentials import read_credentials
from evalledger.ledger.remote.link import Link
from evalledger.ledger.service import Examined

_API = "/api/v1/producer"


class Producer:
    def __init__(self, url: str, file: Path, patience: float, warn: Callable[[str], None]) -> None:
        self._credentials = own = read_credentials(file)
        self._link, self._files = Link(url, own.token, warn), ExitStack()
        self._file, self._sent = file, set[str]()
        self._evidence: Bundle | None = None
        self.private = [file.parent]
        self.resume_options = f" --server {self._link.url} --producer {file}"
        self._greet()
        self._link.patience = patience

    def _greet(self) -> None:
        """A wrong address or a wrong file shows at once, and before any token is sent."""
        trust = self._credentials.trust
        with closing(Link(self._link.url)) as stranger:
            served = stranger.ask("GET", "/log/trust").decode(errors="replace").split()
        if trust.roots[0].vkey not in served:
            raise BadInput(f"{self._file} is for another ledger than the one at {self._link.url}.")
        pinned = trust.key_lines().split()
        if any(word.startswith(trust.origin) and word not in pinned for word in served):
            raise BadInput(
                f"The ledger has rotated its keys since {self._file} was made.",
                "Put the output of `ledger keys trust`, from the server, in its `trust`; "
                "`ledger resume` then shows or finishes a run that was under way.",
            )
        self._link.ask("GET", _API)

    def claim(self, run: str) -> AbstractContextManager[None]:
        """Only on this machine. From another, the server refuses whichever falls behind."""
        return claim(state_folder() / "locks" / run, run)

    def recorder(self, run: str) -> Recorder:
        own = self._credentials
        return Recorder(self, log_id(own.trust.origin), run, own.signers(), remote=True)

    def traffic_recorders(self) -> Callable[[str], Recorder]:
        return self.recorder

    def append(self, records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> None:
        for body in batch.encoded(records, blobs):
            self._link.ask("POST", f"{_API}/events", body)
            self._sent.add(records[0].header.run or "")

    def find_run(self, name: str) -> str:
        require_run_name(name)
        run = str(json.loads(self._link.ask("GET", f"{_API}/runs/{name}"))["run_id"])
        require_run_name(run)
        self._sent.add(run)
        return run

    def has(self, run: str) -> bool:
        return run in self._sent

    def examine(self, run: str, to_go_on: bool = False) -> Examined:
        """What is signed next follows from this, so it is audited like a stranger's."""
        file = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._link.download("GET", f"{_API}/runs/{run}/evidence", file)
        try:
            self._evidence = Bundle(file)
            auditor = Auditor(self._evidence, self._credentials.trust, keep_events=True)
            audited = auditor.audit_run(run)
        except (NotABundle, Malformed) as error:
            raise Tampered(
                f"What {self._link.url} holds of run {run} is broken: {error}."
            ) from None
        if auditor.report.checkpoint is None:
            self._greet()  # It says so if the log's key was rotated meanwhile.
        return service.examined_from(run, audited, auditor.report, self._evidence.blobs)

    def blobs(self, run: str, wanted: Collection[bytes]) -> Iterable[tuple[bytes, Salted]]:
        assert self._evidence is not None
        return self._evidence.blobs(run, wanted)

    def issue_receipts(self, run: str) -> Examined:
        self._link.ask("POST", f"{_API}/runs/{run}/receipts")
        return self.examine(run)

    def cosign(self) -> list[str]:
        return []  # The server does, on a plan and on receipts.

    def stop_waiting(self) -> None:
        self._link.give_up()

    def where_to_look(self, run: str, episode: int) -> str:
        return f"{self._link.url}/runs/{run}"

    def close(self) -> None:
        self._link.close()
        self._files.close()
