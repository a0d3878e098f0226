"""What can be asked of a ledger's home: examine a run, audit, issue receipts, rebuild."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import TypeGuard

from evalledger.ledger.audit.auditor import Audited, Auditor, Projection, Table
from evalledger.ledger.audit.report import Report
from evalledger.ledger.crypto.dsse import seal
from evalledger.ledger.errors import Inconclusive, LedgerError, Tampered
from evalledger.ledger.evidence import Texts
from evalledger.ledger.format import streams
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.events import ReceiptIssued
from evalledger.ledger.home import Home
from evalledger.ledger.projections import receipts
from evalledger.ledger.projections.rows import RunRow, run_row
from evalledger.ledger.projections.scorecard import Scorecard, scorecard
from evalledger.ledger.store import run_list
from evalledger.ledger.store.reader import LogReader


@dataclass(frozen=True)
class Examined:
    """A run as its verified events tell it. Damaged evidence makes its protocol invalid."""

    card: Scorecard
    events: list[Event]
    report: Report
    text: Texts
    receipts: list[ReceiptIssued]

    def require_intact(self, to: str) -> None:
        if found := self.report.contradictions:
            run = self.card.history.run
            raise Tampered(f"Run {run} cannot be {to}: {found[0]}.", _audit_it(run))


def _audit_it(run: str) -> str:
    return f"`ledger audit {run}` gives the details."


def examine(home: Home, name: str) -> Examined:
    with home.reader() as log:
        return _examine(home, log, log.find_run(name))


def _examine(home: Home, log: LogReader, run: str) -> Examined:
    auditor = Auditor(log, home.keys.trust)
    events, history = auditor.audit_run(run)
    report = auditor.report
    if report.contradictions and history is None:
        raise Tampered(f"Run {run} cannot be read: {report.contradictions[0]}.", _audit_it(run))
    if history is None or not (history.derivable or report.contradictions):
        raise Inconclusive(f"Run {run} cannot be read: {report.gaps[0]}.")
    card = scorecard(history, report.damage)
    issued = [event.body for event in history.receipts if isinstance(event.body, ReceiptIssued)]
    return Examined(card, events, report, Texts(home.blobs, run, events), issued)


def issue_receipts(home: Home, examined: Examined) -> Examined:
    """Lists a closed run, then signs its receipts, once. So a run with receipts is listed."""
    if examined.receipts:
        return examined
    examined.require_intact(to="given receipts")
    history = examined.card.history
    with home.database.transaction(write=True) as connection:
        run_list.write(connection, [run_row(examined.card)])
    stream, issuer = home.stream(history.run, streams.RECEIPTS), home.keys.signer("issuer")
    issued = [
        ReceiptIssued(kind, seal(receipts.PAYLOAD_TYPE, statement, issuer))
        for kind, statement in receipts.statements(history, examined.report.note).items()
    ]
    for receipt in issued:
        stream.add(receipt)
    home.writer.append(*stream.take())
    return replace(examined, receipts=issued)


def list_runs(home: Home, limit: int | None = None) -> list[RunRow | LedgerError]:
    """Newest first. A run that cannot be read stands as its error, and hides no others."""
    with home.reader() as log:
        listed = run_list.read(log.connection)
        return [listed.get(run) or _row(home, log, run) for run in log.runs()[::-1][:limit]]


def _row(home: Home, log: LogReader, run: str) -> RunRow | LedgerError:
    try:
        return run_row(_examine(home, log, run).card)
    except (Tampered, Inconclusive) as error:
        return error


def audit(home: Home, name: str | None, every_signature: bool = False) -> Report:
    """Audits one run, or with no name the whole ledger."""
    with _projections(home) as (log, projections):
        auditor = Auditor(log, home.keys.trust, projections, every_signature)
        if name is None:
            auditor.audit_all(log)
        else:
            auditor.audit_run(log.find_run(name))
            # Receipts mark a run's end. Without them, only the whole tree shows that no events
            # were cut from it.
            if auditor.report.unfinished:
                auditor.scan_tree(log)
        return auditor.report


def rebuild(home: Home) -> int:
    """Drops and derives again every projection. It signs nothing. Returns the number of runs."""
    from evalledger.ledger import query
    from evalledger.ledger.store import schema

    with home.reader() as log:
        closed = {run: row for run in log.runs() if _is_closed(row := _row(home, log, run))}
    with home.database.transaction(write=True) as connection:
        # Runs go on while the bulk is derived, so those that closed meanwhile are added now.
        log = LogReader(connection)
        rows = [closed.get(run) or _row(home, log, run) for run in log.runs()]
        schema.recreate_projections(connection)
        run_list.write(connection, filter(_is_closed, rows))
    with home.lock("query"):
        query.drop(home)
        query.refresh(home)
    return len(rows)


def _is_closed(row: RunRow | LedgerError) -> TypeGuard[RunRow]:
    return isinstance(row, RunRow) and row.closed


class _RunList:
    def __init__(self, log: LogReader) -> None:
        self._connection = log.connection

    def runs(self) -> set[str]:
        return set(run_list.read(self._connection))

    def tables(self, run: str, audited: Audited) -> list[Table]:
        stored = list(run_list.read(self._connection, run).values())
        history = audited.history
        if history and not history.derivable:
            return []
        due = history and history.closed and (history.receipts or stored)
        return [
            Table("table runs", stored, [run_row(scorecard(history))] if history and due else [])
        ]


@contextmanager
def _projections(home: Home) -> Iterator[tuple[LogReader, list[Projection]]]:
    with ExitStack() as stack:
        # Taken first, so that the query tables cannot be newer than our view of the log.
        stack.enter_context(home.lock("query"))
        log = stack.enter_context(home.reader())
        projections: list[Projection] = [_RunList(log)]
        if home.query_cache.exists():
            from evalledger.ledger import query  # DuckDB is slow to import.

            if tables := stack.enter_context(query.for_audit(home, log)):
                projections.append(tables)
        yield log, projections
