"""`ledger matrix`."""

from pathlib import Path

import click

from evalledger.api.cli.output import tell
from evalledger.api.cli.progress import progress
from evalledger.api.cli.reporting import Outputs, report_options
from evalledger.api.matrix.file import read_matrix
from evalledger.api.matrix.running import exit_code, request_for, run_matrix
from evalledger.api.reports.matrix import matrix_page
from evalledger.ledger.errors import Exit
from evalledger.ledger.home import open_home


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--list", "only_list", is_flag=True, help="List the configurations, and run none.")
@click.option("--reuse", is_flag=True, help="Keep each configuration's newest complete run.")
@report_options()
def matrix(file: Path, only_list: bool, reuse: bool, outputs: Outputs) -> Exit:
    """FILE lists models, quantisations, runtimes and efforts, and may start their servers."""
    read = read_matrix(file)
    if only_list:
        labels = [str(request_for(read, cell).label) for cell in read.cells]
        tell(outputs.as_json, "\n".join(labels), configurations=labels)
        return Exit.OK
    with open_home() as home:
        document = run_matrix(home, read, reuse, progress)
    outputs.deliver(document, matrix_page(document))
    return exit_code(document)
