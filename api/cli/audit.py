"""`ledger audit`."""

import click

from evalledger.api import views
from evalledger.api.cli.output import json_option, print_json
from evalledger.api.cli.render import print_audit
from evalledger.ledger import service
from evalledger.ledger.errors import Exit
from evalledger.ledger.home import open_home


@click.command()
@click.argument("run", required=False)
@click.option("--all", "everything", is_flag=True, help="Audit the whole ledger.")
@click.option("--every-signature", is_flag=True, help="Not only the last one of each stream.")
@json_option
def audit(run: str | None, everything: bool, every_signature: bool, as_json: bool) -> Exit:
    """Exits 1 if anything is contradicted, and 3 if a level cannot be reached."""
    if everything == (run is not None):
        raise click.UsageError("Give either a run (an id, a prefix or `latest`) or --all.")
    with open_home() as home:
        report = service.audit(home, run, every_signature)
    (print_json if as_json else print_audit)(views.audit_document(report))
    return report.exit_code
