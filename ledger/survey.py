"""Every run of a ledger, as its audited events tell it. No stored table is trusted."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evalledger.ledger import own_audit
from evalledger.ledger.audit.auditor import Audited, Auditor
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.errors import Tampered
from evalledger.ledger.format.events import RunPublished
from evalledger.ledger.home import Home
from evalledger.ledger.projections import activity
from evalledger.ledger.projections.activity import Activity
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.scorecard import Scorecard, scorecard


@dataclass(frozen=True, eq=False)
class Reading:
    """A run, or a stretch of proxied traffic, when the log had `size` events."""

    run: str
    size: int
    card: Scorecard | None
    """None for traffic, and for a run that cannot be read."""
    traffic: Activity | None = None
    contradictions: tuple[Finding, ...] = ()
    memo: dict[object, Any] = field(default_factory=dict)
    """For what others derive from it."""

    @property
    def publication(self) -> RunPublished | None:
        return self.card.history.publication if self.card else None

    @property
    def damage(self) -> list[str]:
        return _damage(self.contradictions)

    @cached_property
    def activity(self) -> Activity | None:
        """A script is no model."""
        if self.card and not self.card.history.plan.model.scripted:
            return activity.of_run(self.card)
        return self.traffic


def survey(home: Home, query_tables: bool = True) -> tuple[dict[str, Reading], Report]:
    """Oldest first. Only the whole log shows that no attempt is missing."""
    histories: dict[str, History] = {}
    traffic: dict[str, Activity] = {}

    def keep(audited: Audited) -> None:
        if audited.history:
            histories[audited.history.run] = audited.history
        elif audited.traffic:
            traffic[audited.traffic.id] = activity.of_traffic(audited.traffic)

    report = own_audit.audit(home, None, each=keep, query_tables=query_tables)
    found = _by_run(report.contradictions)
    size = report.checkpoint.size if report.checkpoint else 0
    return {
        run: _reading(run, size, histories.get(run), traffic.get(run), found.get(run, []))
        for run in (*report.runs, *report.traffic)
    }, report


def read_again(home: Home, run: str) -> Reading:
    with home.reader() as log:
        auditor, size = Auditor(log, home.keys.trust()), log.size()
        history, _, traffic = auditor.audit_run(run)
    found = _by_run(auditor.report.contradictions).get(run, [])
    return _reading(run, size, history, activity.of_traffic(traffic) if traffic else None, found)


def _by_run(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    by_run: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.run is None:
            fix = "`ledger audit --all` gives the details."
            raise Tampered(f"The log cannot be trusted: {finding}.", fix)
        by_run.setdefault(finding.run, []).append(finding)
    return by_run


def _damage(found: Iterable[Finding]) -> list[str]:
    """A false table or receipt leaves the events sound, and must not take a run off the board."""
    return [str(finding) for finding in found if finding.level != "derived"][:1]


def _reading(
    run: str, size: int, history: History | None, traffic: Activity | None, found: list[Finding]
) -> Reading:
    damage = _damage(found)
    card = scorecard(history, damage) if history and (history.derivable or damage) else None
    return Reading(run, size, card, None if damage else traffic, tuple(found))
