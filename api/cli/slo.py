"""`ledger slo`."""

import time
from pathlib import Path

import click

from evalledger.api.cli.output import warn
from evalledger.api.cli.reporting import Outputs, report_options
from evalledger.api.objectives import exit_code, read_objectives, slo_document
from evalledger.api.reports.slo import slo_page
from evalledger.ledger.errors import Exit
from evalledger.ledger.home import open_home
from evalledger.ledger.survey import survey


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@report_options("junit")
def slo(file: Path, outputs: Outputs) -> Exit:
    """Exits 1 for a missed objective or an alert, and 3 where there is too little to tell."""
    objectives = read_objectives(file)
    with open_home() as home:
        readings, _ = survey(home, query_tables=False)
    document = slo_document(objectives, readings.values(), time.time_ns() // 10**6)
    outputs.deliver(document, slo_page(document))
    if damaged := [run for run, reading in readings.items() if reading.damage]:
        warn(f"left out, as damaged: {', '.join(damaged)}. `ledger audit --all` gives the details.")
        return Exit.VERDICT_AGAINST
    return exit_code(document)
