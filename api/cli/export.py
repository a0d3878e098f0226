"""`ledger export` and `ledger cosign`."""

from pathlib import Path

import click

from evalledger.api import bundles
from evalledger.api.cli.options import json_option, withholding_options
from evalledger.api.cli.output import print_json, tell, warn
from evalledger.ledger.bundle.export import replacing, write_receipt
from evalledger.ledger.errors import BadInput, Exit
from evalledger.ledger.format.events import ReceiptKind, Withholdable
from evalledger.ledger.home import open_home
from evalledger.ledger.projections.receipts import KINDS
from evalledger.ledger.projections.rows import TABLES
from evalledger.ledger.witness.client import Cosigned, hand_out

_REPORTS = "html", "markdown", "csv", "junit", "json"
_BY_SUFFIX = {
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".csv": "csv",
    ".xml": "junit",
    ".json": "json",
    ".parquet": "parquet",
}


@click.command()
@click.argument("run")
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE")
@click.option(
    "--format",
    "form",
    type=click.Choice(["bundle", "receipt", "parquet", *_REPORTS]),
    help="Default: bundle; or for a file named .html, .md, .csv, .json, .xml or .parquet, that.",
)
@click.option("--receipt", type=click.Choice(KINDS), help="Which receipt. Default: scored.")
@click.option("--table", type=click.Choice(list(TABLES)), help="For Parquet. Default: events.")
@withholding_options
@click.option(
    "--since",
    multiple=True,
    type=click.IntRange(min=1),
    metavar="SIZE",
    help="Also prove that the log extends its first SIZE events.",
)
@json_option
def export(
    run: str,
    output: Path,
    form: str | None,
    receipt: ReceiptKind | None,
    table: str | None,
    without: tuple[Withholdable, ...],
    with_hidden: bool,
    since: tuple[int, ...],
    as_json: bool,
) -> None:
    """A bundle is a zip with the run's events, blobs, proofs and receipts, and nothing else."""
    form = form or ("receipt" if receipt else _BY_SUFFIX.get(output.suffix.lower()))
    if table and form != "parquet":
        raise click.UsageError("--table goes with --format parquet.")
    if form in (*_REPORTS, "parquet"):
        if (without and form != "parquet") or since or receipt:
            raise click.UsageError("--without, --since and --receipt do not go with a report.")
        from evalledger.api.reports.exporting import export_report, export_table

        with open_home() as home:
            if form == "parquet":
                run = export_table(home, run, output, table or "events", without, with_hidden)
            else:
                run = export_report(home, run, output, form or "", with_hidden)
        tell(as_json, f"Wrote run {run} to {output}.", run_id=run, file=output, format=form)
        return
    if form == "receipt" or receipt:
        with open_home() as home, replacing(output) as file:
            done = write_receipt(home, run, file, receipt or "scored")
    else:
        done = bundles.export(run, output, without=without, with_hidden=with_hidden, since=since)
    _warn(done.cosigned)
    size = output.stat().st_size
    if as_json:
        facts = {"run_id": done.run, "file": str(output), "bytes": size, "withheld": done.withheld}
        print_json(facts | _document(done.cosigned))
        return
    click.echo(f"Wrote run {done.run} to {output} ({size:,} bytes).")
    if done.withheld:
        asked = "" if set(done.withheld) <= set(without) else " --with-hidden keeps a task's own."
        click.echo(f"Withheld: {', '.join(done.withheld)}.{asked}")
    if done.cosigned.by:
        click.echo(f"Cosigned by {', '.join(done.cosigned.by)}.")
    click.echo("To verify it, others need the output of `ledger keys trust`.")


@click.command()
@json_option
def cosign(as_json: bool) -> Exit:
    """Runs and exports do this by themselves. Exits 3 without a quorum."""
    with open_home() as home:
        if not home.keys.trust().witnesses:
            raise BadInput("No witness is listed.", f"Add one to {home.keys.trust_file}.")
        cosigned = hand_out(home)
    _warn(cosigned)
    if as_json:
        print_json(_document(cosigned))
    else:
        click.echo(f"{cosigned.size:,} events, cosigned by {', '.join(cosigned.by) or 'nobody'}.")
    return Exit.OK if cosigned.quorum else Exit.INCONCLUSIVE


def _warn(cosigned: Cosigned) -> None:
    for problem in cosigned.problems:
        warn(problem)
    if not cosigned.quorum:
        warn("the checkpoint lacks its quorum of witnesses")


def _document(cosigned: Cosigned) -> dict[str, object]:
    return {
        "checkpoint": cosigned.note.decode(),
        "cosigned_by": cosigned.by,
        "quorum": cosigned.quorum,
    }
