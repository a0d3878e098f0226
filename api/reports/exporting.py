"""Reports that are passed around, less what a user's own tasks keep hidden."""

import json
from collections.abc import Collection
from copy import deepcopy
from pathlib import Path

from evalledger.api import views
from evalledger.api.figures import Document
from evalledger.api.reports.formats import FORMATS, write
from evalledger.api.reports.run import run_page
from evalledger.api.run_view import RunView
from evalledger.ledger import service
from evalledger.ledger.bundle.export import replacing
from evalledger.ledger.bundle.withholding import hidden_parts
from evalledger.ledger.format.events import Withholdable
from evalledger.ledger.home import Home
from evalledger.ledger.survey import Reading
from evalledger.tasks.suite import BUILT_IN


def export_report(home: Home, name: str, path: Path, form: str, with_hidden: bool) -> str:
    """Returns the run's id."""
    examined = service.examine(home, name)
    examined.require_intact(to="exported")
    run = views.run_document(examined)
    if run["suite"] not in BUILT_IN and not with_hidden:
        _withhold_evidence(run)
    write(path, json.dumps(run) if form == "json" else FORMATS[form](run_page(run)))
    return examined.card.history.run


def export_table(
    home: Home,
    name: str,
    path: Path,
    table: str,
    without: Collection[Withholdable],
    with_hidden: bool,
) -> str:
    """As Parquet, with the text that the run's bundle would hold."""
    examined = service.examine(home, name)
    examined.require_intact(to="exported")
    history, checkpoint = examined.card.history, examined.report.checkpoint
    assert checkpoint is not None
    reading = Reading(history.run, checkpoint.size, examined.card)
    hidden = () if with_hidden else hidden_parts(history.plan, BUILT_IN)
    with replacing(path) as file:
        file.write(RunView(home, reading, (*without, *hidden)).parquet(table))
    return reading.run


def _withhold_evidence(run: Document) -> None:
    """It quotes what a user's own task keeps hidden."""
    for episode in run["episodes"]:
        for finding in (*episode["checks"], *episode["violations"]):
            finding["evidence"] = None
        if episode["judging"]:
            episode["judging"]["reasons"] = None


def without_solutions(diff: Document) -> Document:
    """A scripted agent's calls are the solution of a user's own task."""
    shared = deepcopy(diff)
    for side in "before", "after":
        if shared[side]["scripted"] and shared[side]["suite"] not in BUILT_IN:
            for example in filter(None, (task["example"] for task in shared["tasks"])):
                example[side]["call"] = example[side]["call"] and "(withheld)"
    return shared
