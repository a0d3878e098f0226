"""`ledger load`."""

import click

from evalledger.api.cli.model_options import model_options
from evalledger.api.cli.progress import progress
from evalledger.api.cli.reporting import Outputs, report_options
from evalledger.api.cli.run_options import trial_options
from evalledger.api.load_test import load_test
from evalledger.api.reports.load import load_page
from evalledger.ledger.errors import Exit
from evalledger.ledger.format.plan import MAX_CONCURRENCY
from evalledger.ledger.home import open_home
from evalledger.runner.plan import Request

_USUAL_LEVELS = 1, 2, 4, 8


def _levels(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[int]:
    level = click.IntRange(1, MAX_CONCURRENCY)
    return [level(part, option, context) for text in given for part in text.split(",")]


@click.command()
@click.argument("suite", default="reliability")
@model_options
@trial_options
@click.option(
    "--concurrency",
    "levels",
    multiple=True,
    callback=_levels,
    metavar="N,N…",
    help="The levels. 1 is always among them. Default: 1,2,4,8.",
)
@click.option("--no-drops", is_flag=True, help="Skip the runs that look for duplicate execution.")
@report_options()
def load(request: Request, levels: list[int], no_drops: bool, outputs: Outputs) -> Exit:
    """SUITE is as in `ledger run`. Each level is an ordinary run, which can be audited."""
    levels = levels or [level for level in _USUAL_LEVELS if level <= request.episodes]
    with open_home() as home:
        document = load_test(home, request, levels, not no_drops, progress)
    outputs.deliver(document, load_page(document))
    runs = [document["reference"], *(level["run"] for level in document["levels"])]
    invalid = any(run["protocol_status"] == "invalid" for run in runs)
    if invalid or not any(run["measured"] for run in runs[1:]):
        return Exit.UNMEASURED
    missing = document["stopped"] or any(run["score_status"] == "unavailable" for run in runs)
    return Exit.INCONCLUSIVE if missing else Exit.OK
