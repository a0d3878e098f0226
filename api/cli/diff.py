"""`ledger diff` and `ledger history`."""

from pathlib import Path

import click

from evalledger.api.cli.leaderboard import warn_of_trouble
from evalledger.api.cli.reporting import Outputs, report_options
from evalledger.api.diffs import diff_document
from evalledger.api.histories import history_document
from evalledger.api.reports.diff import diff_page
from evalledger.api.reports.exporting import without_solutions
from evalledger.api.reports.history import history_page
from evalledger.api.sources import open_run
from evalledger.ledger.errors import Exit
from evalledger.ledger.home import open_home


@click.command()
@click.argument("before")
@click.argument("after")
@click.option("--trust", type=click.Path(path_type=Path), metavar="FILE", help="For a bundle.")
@report_options()
def diff(before: str, after: str, trust: Path | None, outputs: Outputs) -> Exit:
    """Each is a run, or a bundle's file. It reports; `ledger gate` decides."""
    with open_home() as home:
        document = diff_document(open_run(home, before, trust), open_run(home, after, trust))
    for_files = diff_page(without_solutions(document)) if outputs.files else None
    outputs.deliver(document, diff_page(document), for_files)
    return Exit.INCONCLUSIVE if document["verdict"] == "inconclusive" else Exit.OK


@click.command()
@click.argument("run", required=False)
@click.option("--model", metavar="RUNTIME/NAME", help="Only this model's configurations.")
@report_options()
def history(run: str | None, model: str | None, outputs: Outputs) -> Exit:
    """With RUN, only the configuration of that run."""
    with open_home() as home:
        document = history_document(home, model, run)
    outputs.deliver(document, history_page(document))
    return warn_of_trouble(document)
