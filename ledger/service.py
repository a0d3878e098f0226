"""What can be asked of a ledger's home: examine a run, issue its receipts, list runs, rebuild."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeGuard

from evalledger.ledger.audit.auditor import Audited, Auditor
from evalledger.ledger.audit.report import Report
from evalledger.ledger.crypto.dsse import seal
from evalledger.ledger.errors import BadInput, Inconclusive, LedgerError, Tampered
from evalledger.ledger.evidence import FetchBlobs, Texts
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


def examine(home: Home, name: str, to_go_on: bool = False) -> Examined:
    """`to_go_on`: also searches the whole log for events cut from an unfinished run."""
    with home.reader() as log:
        return examine_in(home, log, log.find_run(name), to_go_on)


def examine_in(home: Home, log: LogReader, run: str, to_go_on: bool = False) -> Examined:
    auditor = Auditor(log, home.keys.trust(), keep_events=True)
    audited = auditor.audit_live_run(log, run) if to_go_on else auditor.audit_run(run)
    return examined_from(run, audited, auditor.report, home.blobs)


def examined_from(run: str, audited: Audited, report: Report, fetch: FetchBlobs) -> Examined:
    history, events, _ = audited
    if report.traffic and not report.contradictions:
        raise BadInput(
            f"{run} is proxied traffic, which has no plan and no score.",
            f"Try `ledger query \"select * from model_calls where run_id = '{run}'\"`.",
        )
    if report.contradictions and history is None:
        raise Tampered(f"Run {run} cannot be read: {report.contradictions[0]}.", _audit_it(run))
    if history is None or not (history.derivable or report.contradictions):
        raise Inconclusive(f"Run {run} cannot be read: {report.gaps[0]}.")
    card = scorecard(history, report.damage)
    return Examined(card, events, report, Texts(fetch, run, events), history.issued)


def issue_receipts(home: Home, examined: Examined) -> Examined:
    """Signs a closed run's receipts, once, and lists the run in the same commit."""
    if examined.receipts:
        return examined
    examined.require_intact(to="given receipts")
    history, issuer = examined.card.history, home.signer("issuer")
    stream = home.stream(history.run, streams.RECEIPTS, issuer)
    issued = [
        ReceiptIssued(kind, seal(receipts.PAYLOAD_TYPE, statement, issuer))
        for kind, statement in receipts.statements(history, examined.report.note).items()
    ]
    for receipt in issued:
        stream.add(receipt)
    home.writer.append(*stream.take(), partial(run_list.write, rows=[run_row(examined.card)]))
    return replace(examined, receipts=issued)


def list_runs(home: Home, limit: int | None = None) -> list[RunRow | LedgerError]:
    """Newest first. A run that cannot be read stands as its error, and hides no others."""
    with home.reader() as log:
        listed = run_list.read(log.connection)
        return [listed.get(run) or _row(home, log, run) for run in log.runs()[::-1][:limit]]


def _row(home: Home, log: LogReader, run: str) -> RunRow | LedgerError:
    try:
        return run_row(examine_in(home, log, run).card)
    except (Tampered, Inconclusive) as error:
        return error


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
