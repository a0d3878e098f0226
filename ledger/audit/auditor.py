"""The audit, step by step."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from evalledger.ledger.audit import claims, tree
from evalledger.ledger.audit.blobs import check_blobs
from evalledger.ledger.audit.chains import Chains
from evalledger.ledger.audit.report import Finding, Level, Report, at
from evalledger.ledger.crypto.note import open_checkpoint
from evalledger.ledger.evidence import LOG, Evidence, WholeLog
from evalledger.ledger.format.entry import Event, log_id
from evalledger.ledger.projections.history import History, fold
from evalledger.ledger.projections.rows import Row
from evalledger.ledger.trust import Grants, Trust

_NEVER_PROVEN = [
    "that the verdicts are true: the checks were not run again",
    "that history was not rewritten by whoever holds every key: no witness has cosigned it",
    "that the named model really answered, and that nobody rehearsed off the ledger",
]
_NEEDS_A_SCAN = (
    "that no retraction, revocation or other run of this configuration is hidden elsewhere "
    "in the log: that takes an audit of all of it"
)


class Audited(NamedTuple):
    events: list[Event]
    history: History | None


class Table(NamedTuple):
    name: str
    stored: Sequence[Row]
    derived: Sequence[Row]


class Projection(Protocol):
    """Materialised tables, whose rows are claims like any other."""

    def runs(self) -> set[str]: ...
    def tables(self, run: str, audited: Audited) -> Sequence[Table]: ...


class Auditor:
    def __init__(
        self,
        evidence: Evidence,
        trust: Trust,
        projections: Sequence[Projection] = (),
        every_signature: bool = False,
    ) -> None:
        self.report = Report(unproven=list(_NEVER_PROVEN))
        self._evidence, self._trust = evidence, trust
        self._projections, self._every_signature = projections, every_signature
        self._grants = Grants(trust.root)
        self._seen: set[int] = set()

    def audit_run(self, run: str) -> Audited:
        """Audits one run, in time that does not grow with the rest of the log."""
        self.report.unproven.append(_NEEDS_A_SCAN)
        self._open_checkpoint()
        read = {owner: self._read(owner) for owner in dict.fromkeys([LOG, run])}
        audited = read[run]
        if checkpoint := self.report.checkpoint:
            events = sorted((e for part in read.values() for e in part.events), key=lambda e: e.idx)
            self._flag(*tree.check_included(events, self._evidence, checkpoint))
        self._check_claims(run, audited)
        if run in self.report.unfinished:
            closed = audited.history and audited.history.closed
            level: Level = "derived" if closed else "complete"
            what = f"it is unfinished; `ledger resume {run}` finishes it"
            self.report.gaps.append(Finding(level, "unfinished", f"run {run}", what, run))
        return audited

    def audit_all(self, log: WholeLog) -> None:
        self._open_checkpoint()
        self.scan_tree(log)
        runs = [LOG, *log.runs()]
        for run in runs:
            self._check_claims(run, self._read(run))
        # Whatever the runs did not account for was planted, or lost its owner.
        for run in sorted({run for p in self._projections for run in p.runs()} - set(runs)):
            self._check_claims(run, Audited([], None))
        for index in islice((i for i in range(log.size()) if i not in self._seen), 1):
            if not any(finding.idx == index for finding in self.report.contradictions):
                what = "it is filed under no planned run"
                self._flag(Finding("intact", "misfiled", f"event {index}", what, idx=index))
        for run in sorted(set(log.blob_owners()) - set(runs)):
            self._flag(*check_blobs([], log, run))

    def scan_tree(self, log: WholeLog) -> None:
        if checkpoint := self.report.checkpoint:
            self._flag(*tree.check_whole(log, checkpoint))

    def _open_checkpoint(self) -> None:
        # 1. The tree's size and root come only from a checkpoint under the trusted log key.
        note = self._evidence.checkpoint()
        try:
            checkpoint = open_checkpoint(note, self._trust.log)
        except ValueError as error:
            self._flag(Finding("intact", "bad_checkpoint", "the checkpoint", str(error)))
        else:
            self.report.checkpoint, self.report.note = checkpoint, note.decode()
            self._flag(*tree.check_size(self._evidence, checkpoint))

    def _read(self, run: str) -> Audited:
        # 2. Every stream is an unbroken chain, signed by a key that the root granted its role.
        chains = Chains(log_id(self._trust.log.name), run)
        for stored in self._evidence.events(run):
            chains.read(stored)
        events = chains.events
        self._seen.update(event.idx for event in events)
        chains.check_keys(self._grants, self._every_signature)
        self._flag(*chains.findings)
        self.report.events += len(events)

        # 3. Every blob is there, and unchanged.
        self._flag(*check_blobs(events, self._evidence, run))

        if run == LOG:
            self._learn_keys(events)
            return Audited(events, None)
        self.report.runs.append(run)
        return Audited(events, self._account_for(run, events))

    def _learn_keys(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.body is None:
                self._not_understood(event, LOG)
            try:
                self._grants.apply(event)
            except ValueError as error:
                self._flag(at(event, "intact", "bad_grant", str(error), LOG))

    def _account_for(self, run: str, events: Sequence[Event]) -> History | None:
        # 4. The events keep to their plan, and the close accounts for every episode.
        history = fold(events)
        if history is None:
            if events and events[0].body is None:
                self._not_understood(events[0], run)
            else:
                self._flag(Finding("complete", "no_plan", f"run {run}", "it has no plan", run))
            return None
        if not history.receipts:
            self.report.unfinished.append(run)
        if history.derivable:
            self._flag(*(at(e, "complete", "breach", what, run) for e, what in history.breaches))
        else:
            self._not_understood(next(iter(history.not_understood), history.planned), run)
        return history

    def _check_claims(self, run: str, audited: Audited) -> None:
        # 5. Receipts and tables are derived again, and compared. On broken evidence that would
        # only repeat the fault.
        history = audited.history
        if any(f.level != "derived" and f.run in (run, None) for f in self.report.contradictions):
            return
        if history and history.receipts and history.closed and history.derivable:
            closed_at = history.closed.idx
            self._flag(
                *claims.check_receipts(history, self._grants, lambda c: self._covers(c, closed_at))
            )
        for projection in self._projections:
            for name, stored, derived in projection.tables(run, audited):
                self._flag(*claims.check_rows(name, stored, derived, run))

    def _covers(self, note: str, index: int) -> bool:
        try:
            earlier = open_checkpoint(note.encode(), self._trust.log)
        except ValueError:
            return False
        latest = self.report.checkpoint
        return bool(
            latest and index < earlier.size and tree.extends(latest, earlier, self._evidence)
        )

    def _not_understood(self, event: Event, run: str) -> None:
        if not any(finding.idx == event.idx for finding in self.report.contradictions):
            what = "it is intact, but this version does not understand it; upgrade evalledger"
            self.report.gaps.append(at(event, "complete", "not_understood", what, run))

    def _flag(self, *findings: Finding) -> None:
        self.report.contradictions += findings
