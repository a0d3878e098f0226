"""Audits the ledger in a home, with its projections."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from evalledger.ledger.audit.auditor import Audited, Auditor, Projection, Table
from evalledger.ledger.audit.continuity import against_live_log
from evalledger.ledger.audit.replay import Replay
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.home import Home
from evalledger.ledger.projections.rows import run_row
from evalledger.ledger.projections.scorecard import scorecard
from evalledger.ledger.store import run_list
from evalledger.ledger.store.reader import LogReader


def audit(
    home: Home,
    name: str | None,
    every_signature: bool = False,
    replay: Replay | None = None,
    each: Callable[[Audited], None] = lambda _: None,
    query_tables: bool = True,
) -> Report:
    """Audits one run, or with no name the whole ledger. `each` is shown every run that is read."""
    seen = home.memory.recall()  # Before the log is read, since that may grow meanwhile.
    with _projections(home, query_tables) as (log, projections), ExitStack() as stack:
        trust = home.keys.trust()
        auditor = Auditor(log, trust, projections, every_signature=every_signature)
        report = auditor.report
        runs: Iterable[Audited]
        if name is None:
            from evalledger.ledger import parallel

            tables = home.query_cache if len(projections) > 1 else None
            share = parallel.Share(home.database.path, tables, log.moment(), trust, every_signature)
            runs = auditor.audit_all(log, stack.enter_context(parallel.readers(share)))
        else:
            runs = [auditor.audit_live_run(log, log.find_run(name))]
        if replay:
            report.asked.append("replayed")
            if name and report.traffic:
                where, what = f"traffic {report.traffic[0]}", "it has no checks to replay"
                report.gaps.append(Finding("replayed", "no_plan", where, what))
        for audited in runs:
            each(audited)
            if replay and audited.history:
                replay(audited.history, log, report)
        auditor.check_witnesses()
        if report.contradictions or not report.checkpoint:
            return report
        diverged = against_live_log(seen, report.checkpoint, log) if seen else None
    if seen is None or diverged is None:
        home.remember(report.note.encode())
    elif seen.home == str(home.path):
        report.contradictions.append(diverged)
    else:  # A backup is meant to be older.
        report.notices.append(f"this copy differs from the ledger in {seen.home}: {diverged.what}")
    return report


class _RunList:
    needs_events = False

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
def _projections(home: Home, query_tables: bool) -> Iterator[tuple[LogReader, list[Projection]]]:
    with ExitStack() as stack:
        if query_tables:  # Taken first, so that they cannot be newer than our view of the log.
            stack.enter_context(home.lock("query"))
        log = stack.enter_context(home.reader())
        projections: list[Projection] = [_RunList(log)]
        if query_tables and home.query_cache.exists():
            from evalledger.ledger import query  # DuckDB is slow to import.

            if tables := stack.enter_context(query.for_audit(home.query_cache, log)):
                projections.append(tables)
        yield log, projections
