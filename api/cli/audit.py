"""`ledger audit`."""

import click

from evalledger.api import documents
from evalledger.api.cli.options import audit_options, json_option
from evalledger.api.cli.output import print_json
from evalledger.api.cli.render_audit import print_audit
from evalledger.ledger import own_audit
from evalledger.ledger.errors import Exit
from evalledger.ledger.home import open_home


@click.command()
@click.argument("run", required=False)
@click.option("--all", "everything", is_flag=True, help="Audit the whole ledger.")
@audit_options
@json_option
def audit(
    run: str | None,
    everything: bool,
    replay: bool,
    suite: str | None,
    every_signature: bool,
    as_json: bool,
) -> Exit:
    """Exits 1 if anything is contradicted, and 3 if a level cannot be reached."""
    if everything == (run is not None):
        raise click.UsageError("Give either a run (an id, a prefix or `latest`) or --all.")
    with open_home() as home:
        replayer = None
        if replay or suite:
            from evalledger.api.replaying import replaying

            replayer = replaying(suite, [home.path], own_ledger=True)
        report = own_audit.audit(home, run, every_signature, replayer)
    (print_json if as_json else print_audit)(documents.audit_document(report))
    return report.exit_code
