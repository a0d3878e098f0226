"""`ledger verify`."""

import click

from evalledger.api import bundles, documents
from evalledger.api.cli.options import audit_options, json_option
from evalledger.api.cli.output import print_json
from evalledger.api.cli.render_audit import print_audit
from evalledger.ledger.errors import Exit


@click.command()
@click.argument("file")
@click.option("--trust", metavar="FILE", help="The keys and witnesses that you trust.")
@audit_options
@click.option("--no-remember", is_flag=True, help="Neither use nor keep checkpoints seen before.")
@json_option
def verify(
    file: str,
    trust: str | None,
    replay: bool,
    suite: str | None,
    every_signature: bool,
    no_remember: bool,
    as_json: bool,
) -> Exit:
    """Exits 1 if anything is contradicted, and 3 for an unreached level or an untrusted key."""
    verification = bundles.verify(
        file,
        trust,
        replay=replay or suite is not None,
        suite=suite,
        every_signature=every_signature,
        remember=not no_remember,
    )
    (print_json if as_json else print_audit)(documents.verification_document(verification))
    return verification.report.exit_code
