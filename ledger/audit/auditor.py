"""The audit, step by step. Events stream through it, so a run's bulk is never held."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from evalledger.ledger.audit import claims, tree, witnessed
from evalledger.ledger.audit.blobs import Blobs
from evalledger.ledger.audit.chains import MAX_FINDINGS, Chains
from evalledger.ledger.audit.report import Finding, Level, Report, at
from evalledger.ledger.crypto.note import open_checkpoint
from evalledger.ledger.evidence import LOG, Evidence, WholeLog
from evalledger.ledger.format.entry import UNREADABLE, Event, log_id
from evalledger.ledger.format.parts import MEANING
from evalledger.ledger.grants import Grants
from evalledger.ledger.projections.folding import Folding
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.rows import Row
from evalledger.ledger.projections.traffic import Traffic
from evalledger.ledger.trust import Trust


class Audited(NamedTuple):
    history: History | None
    events: list[Event]
    """Empty unless the auditor was told to keep them."""
    traffic: Traffic | None = None


RunRead = tuple[Audited, Report]
ReadApart = Callable[[Sequence[str]], Iterable[RunRead]]
"""Has other auditors do `read_apart` on these runs, and gives the results in order."""


class Table(NamedTuple):
    name: str
    stored: Sequence[Row]
    derived: Sequence[Row]


class Projection(Protocol):
    """Materialised tables, whose rows are claims like any other."""

    needs_events: bool

    def runs(self) -> set[str]: ...
    def tables(self, run: str, audited: Audited) -> Sequence[Table]: ...


class Auditor:
    def __init__(
        self,
        evidence: Evidence,
        trust: Trust,
        projections: Sequence[Projection] = (),
        *,
        every_signature: bool = False,
        keep_events: bool = False,
    ) -> None:
        self.report = Report()
        self.grants = Grants(trust.roots)
        self._evidence, self._trust, self._projections = evidence, trust, projections
        self._every_signature = every_signature
        self._keep_events = keep_events or any(p.needs_events for p in projections)
        self._last_index = 0
        self._open_checkpoint()

    def audit_run(self, run: str) -> Audited:
        """Audits one run, in time that does not grow with the rest of the log."""
        audited = self._read(LOG, prove=True)
        if run != LOG:
            audited = self._read(run, prove=True)
        self._check_claims(run, audited, self._projections)
        if run in self.report.unfinished:
            closed = audited.history and audited.history.closed
            level: Level = "derived" if closed else "complete"
            what = f"it is unfinished; `ledger resume {run}` finishes it"
            self.report.gaps.append(Finding(level, "unfinished", f"run {run}", what, run))
        return audited

    def audit_all(self, log: WholeLog, elsewhere: ReadApart | None = None) -> Iterable[Audited]:
        """Yields each run as it goes. The report is whole only at the end."""
        self.report.whole_log = True
        runs = list(dict.fromkeys([LOG, *log.runs(), *log.traffic()]))
        others = iter(elsewhere(runs[1:])) if elsewhere else None  # They start before the scan.
        self._scan_tree(log)
        for run in runs:
            if others and run != LOG:
                audited, found = next(others)
                self.report.absorb(found)
                self._check_claims(
                    run, audited, [p for p in self._projections if not p.needs_events]
                )
            else:
                audited = self._read(run, prove=False)
                self._check_claims(run, audited, self._projections)
            yield audited
        self._last_index = log.size() - 1
        # Whatever the runs did not account for was planted, or lost its owner.
        for run in sorted({run for p in self._projections for run in p.runs()} - set(runs)):
            self._check_claims(run, Audited(None, []), self._projections)
        for run in sorted(set(log.blob_owners()) - set(runs)):
            self._flag(Blobs(log, run).check())
        if self.report.events != log.size():
            self._flag(tree.check_filed(log, runs))
        if self.report.checkpoint:
            self._flag(witnessed.check_handed_out(log, self._trust, self.report.checkpoint))

    def read_apart(self, runs: Sequence[str]) -> list[RunRead]:
        """The share of `audit_all`'s work that needs the events, with a report for each run."""
        self._read(LOG, prove=False)
        shares = []
        for run in runs:
            self.report = Report()
            audited = self._read(run, prove=False)
            if not self.report.contradictions:
                self._check_rows(run, audited, self._projections)
            shares.append((audited._replace(events=[]), self.report))
        return shares

    def audit_live_run(self, log: WholeLog, run: str) -> Audited:
        audited = self.audit_run(run)
        # Receipts mark a run's end. Without them, only the whole log shows that nothing was cut
        # from it, or filed elsewhere.
        if self.report.unfinished or self.report.traffic:
            self._scan_tree(log)
            self._flag(tree.check_filed(log, [run], owner=run))
        elif checkpoint := self.report.checkpoint:
            self._flag(tree.check_size(log, checkpoint))
        return audited

    def _scan_tree(self, log: WholeLog) -> None:
        if checkpoint := self.report.checkpoint:
            self._flag(tree.check_size(log, checkpoint))
            self._flag(tree.check_whole(log, checkpoint))

    def check_witnesses(self) -> None:
        """If the trust names a quorum, it must have cosigned all that was audited."""
        if self._trust.quorum:
            self.report.asked.append("witnessed")
            witnessed.check_quorum(self._evidence, self._trust, self._last_index, self.report)

    def _open_checkpoint(self) -> None:
        # 1. The tree's size and root come only from a checkpoint under a trusted log key.
        note = self._evidence.checkpoint()
        try:
            self.report.checkpoint = open_checkpoint(note, self._trust.logs)
            self.report.note = note.decode()
        except ValueError as error:
            self._flag([Finding("intact", "bad_checkpoint", "the checkpoint", str(error))])

    def _read(self, run: str, prove: bool) -> Audited:
        evidence, checkpoint = self._evidence, self.report.checkpoint
        chains = Chains(log_id(self._trust.origin), run, self.grants)
        inclusion = tree.Inclusion(evidence, checkpoint) if prove and checkpoint else None
        blobs, folding, kept = Blobs(evidence, run), Folding(), []
        take = self._learn if run == LOG else folding.add
        count, keep, event = 0, self._keep_events, None

        # 2. Every stream is an unbroken chain, signed by a key that the root granted its role.
        for stored in evidence.events(run):
            count += 1
            if event := chains.read(stored):
                blobs.note(event)
                take(event)
                if inclusion:
                    inclusion.add(event)
                if keep:
                    kept.append(event)
        chains.check_ends()
        if self._every_signature or chains.findings:  # To say exactly where a fault lies.
            chains.check_signatures(evidence.events(run))
        self._flag(chains.findings)
        self.report.events += count
        self._last_index = max(self._last_index, event.idx if event else 0)

        # 3. Every event is in the signed tree, and every blob is accounted for.
        if inclusion:
            self._flag(inclusion.check(run))
        self._flag(blobs.check())
        if parts := [text for part, text in MEANING.items() if part in blobs.withheld_parts]:
            self.report.notices.append(f"withheld, in whole or part: {'; '.join(parts)}")
        history = None if run == LOG else self._account_for(run, folding)
        return Audited(history, kept, folding.traffic)

    def _learn(self, event: Event) -> None:
        if event.body is None:
            self._not_understood(event, LOG)
        self.report.note_restore(event)
        try:
            self.grants.apply(event.body, event.idx)
        except ValueError as error:
            self._flag([at(event, "intact", "bad_grant", str(error), LOG)])

    def _account_for(self, run: str, folding: Folding) -> History | None:
        # 4. The events keep to their plan, and the close accounts for every episode.
        if folding.traffic:
            self._account_for_traffic(run, folding.traffic)
            return None
        self.report.runs.append(run)
        history = folding.history()
        if history is None:
            if folding.first and folding.first.body is None:
                self._not_understood(folding.first, run)
            else:
                self._flag([Finding("complete", "no_plan", f"run {run}", "it has no plan", run)])
            return None
        if not history.receipts:
            self.report.unfinished.append(run)
        if history.derivable:
            self._flag(at(e, "complete", "breach", what, run) for e, what in history.breaches)
        else:
            self._not_understood(history.not_understood or history.planned, run)
        if history.retraction:
            self.report.notices.append(f"run {run} was retracted: {history.retraction.reason}")
        self.report.note_redactions(f"run {run}", history.redactions)
        return history

    def _account_for_traffic(self, run: str, traffic: Traffic) -> None:
        self.report.traffic.append(run)
        if traffic.not_understood:
            self._not_understood(traffic.not_understood, run)
        breaches = traffic.strays + ([] if traffic.not_understood else traffic.breaches)
        self._flag(at(e, "complete", "breach", what, run) for e, what in breaches)
        if faults := sum(bool(exchange.identity_fault) for exchange in traffic.exchanges):
            what = f"{faults:,} of its exchanges have an identity fault"
            self.report.notices.append(f"traffic {run}: {what}")
        self.report.note_redactions(f"traffic {run}", traffic.redactions)

    def _check_claims(self, run: str, audited: Audited, projections: Sequence[Projection]) -> None:
        # 5. Receipts and tables are derived again, and compared. On broken evidence that would
        # only repeat the fault.
        history = audited.history
        broken = (f for f in self.report.contradictions if f.level in ("intact", "complete"))
        if any(finding.run in (run, None) for finding in broken):
            return
        if history and history.receipts and history.closed and history.derivable:
            closed_at = history.closed.idx
            self._flag(
                claims.check_receipts(history, self.grants, lambda c: self._covers(c, closed_at))
            )
        if history and history.derivable:
            self._flag(claims.check_decisions(history))
        self._check_rows(run, audited, projections)

    def _check_rows(self, run: str, audited: Audited, projections: Sequence[Projection]) -> None:
        for projection in projections:
            for name, stored, derived in projection.tables(run, audited):
                self._flag(claims.check_rows(name, stored, derived, run))

    def _covers(self, note: str, index: int) -> bool:
        try:
            earlier = open_checkpoint(note.encode(), self._trust.logs)
        except ValueError:
            return False
        latest = self.report.checkpoint
        return bool(
            latest and index < earlier.size and tree.extends(latest, earlier, self._evidence)
        )

    def _not_understood(self, event: Event, run: str) -> None:
        if event.raw is not UNREADABLE and len(self.report.gaps) < MAX_FINDINGS:
            what = "it is intact, but this version does not understand it; upgrade evalledger"
            self.report.gaps.append(at(event, "complete", "not_understood", what, run))

    def _flag(self, findings: Iterable[Finding]) -> None:
        known = self.report.contradictions
        known += [finding for finding in islice(findings, MAX_FINDINGS) if finding not in known]
