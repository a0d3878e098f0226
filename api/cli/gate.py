"""`ledger gate`."""

from pathlib import Path

import click

from evalledger.api import gating
from evalledger.api.cli.reporting import Outputs, report_options
from evalledger.api.policies import read_policy
from evalledger.api.reports.gate import gate_page
from evalledger.ledger.errors import Exit
from evalledger.ledger.home import open_home


@click.command()
@click.argument("run")
@click.option("--policy", required=True, type=click.Path(path_type=Path), metavar="FILE")
@report_options("junit")
def gate(run: str, policy: Path, outputs: Outputs) -> Exit:
    """Exits 0 for a pass, 1 for a failure, 2 for an invalid run, and 3 if it is inconclusive."""
    rules = read_policy(policy)
    with open_home() as home:
        decided = gating.decide(home, run, rules)
    outputs.deliver(decided, gate_page(decided))
    return gating.exit_code(decided)
