"""Hands an audit the auditor's own tasks. Nothing that a bundle says chooses code to run."""

import asyncio
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

from evalledger.ledger.audit.replay import Replay, replay
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.errors import MachineFault
from evalledger.ledger.evidence import Evidence
from evalledger.ledger.projections.history import History
from evalledger.runner.replayer import Replayer
from evalledger.tasks.suite import BUILT_IN, load_suite


def replaying(suite: str | None, private: Iterable[Path] = (), own_ledger: bool = False) -> Replay:
    """Without `suite`, only built-in tasks are found; in one's own ledger, those that ran too."""
    load = cache(load_suite)
    if suite:
        load(suite)

    def source(history: History, evidence: Evidence) -> str | None:
        planned = history.plan.suite
        if suite or planned.name in BUILT_IN:
            return suite or planned.name
        recorded = evidence.blobs(history.run, {planned.source.blob}) if own_ledger else ()
        return next((p for _, blob in recorded if Path(p := blob.data.decode()).exists()), None)

    def run(history: History, evidence: Evidence, report: Report) -> None:
        spoiled = (f for f in report.contradictions if f.level != "replayed")
        if not history.derivable or any(f.run in (history.run, None) for f in spoiled):
            return
        name = source(history, evidence)
        try:
            with asyncio.Runner() as loop, redirect_stdout(sys.stderr):
                verifiers = Replayer(
                    load(name) if name else None, history.plan.level, private, loop
                )
                replay(history, evidence, verifiers, report)
        except MachineFault as error:
            where = f"run {history.run}"
            report.gaps.append(Finding("replayed", "no_sandbox", where, str(error), history.run))

    return run
