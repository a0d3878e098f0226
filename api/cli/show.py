"""`ledger runs` and `ledger show`."""

from pathlib import Path

import click

from evalledger.api import documents, views
from evalledger.api.attachments import save_attachments
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import complain, print_json, print_table
from evalledger.api.cli.render import number, print_run, status
from evalledger.api.cli.render_transcript import print_transcript
from evalledger.api.inert import one_line
from evalledger.ledger import service
from evalledger.ledger.errors import LedgerError
from evalledger.ledger.home import open_home
from evalledger.ledger.projections.rows import RunRow


@click.command()
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only the newest N.")
@json_option
def runs(limit: int | None, as_json: bool) -> None:
    """Newest first."""
    with open_home() as home:
        listed = service.list_runs(home, limit)
    rows = [row for row in listed if isinstance(row, RunRow)]
    for error in listed:
        if isinstance(error, LedgerError):
            complain(error)
    if as_json:
        print_json(
            [{**documents.row_document(r), "started": documents.timestamp(r.started)} for r in rows]
        )
    elif rows:
        header = (
            "run",
            "started",
            "model",
            "suite",
            "machine",
            "passed",
            "protocol",
            "gate",
            "score",
        )
        print_table(header, map(_line, rows))
    elif not listed:
        click.echo("No runs yet. Try `ledger demo`.")


def _line(row: RunRow) -> list[str]:
    score = f"{number(row.machine_after_penalty)}/{number(row.machine_possible)}"
    return [
        *map(one_line, (row.run_id, documents.timestamp(row.started), row.model, row.suite)),
        "-" if row.machine is None else score,
        f"{row.passed}/{row.measured}" if row.machine is not None else "-",
        *map(status, (row.protocol_status, row.gate_status)),
        (status(row.score_status) if row.closed else "unfinished") + ", retracted" * row.retracted,
    ]


@click.command()
@click.argument("run")
@click.option("--episode", type=int, metavar="N", help="With this episode's transcript.")
@click.option(
    "--attachments",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    help="Write the files that checks kept, such as screenshots, to this folder.",
)
@json_option
def show(run: str, episode: int | None, folder: Path | None, as_json: bool) -> None:
    """RUN is a run's id, a unique prefix of one, or `latest`."""
    with open_home() as home:
        examined = service.examine(home, run)
        document = views.run_document(examined)
        if episode is not None:
            document["transcript"] = views.transcript_document(examined, episode)
        if folder:
            document["attachments"] = save_attachments(examined.card, home.blobs, folder, episode)
    if as_json:
        print_json(document)
    else:
        print_run(document, evidence=True, only=episode)
        print_transcript(document.get("transcript", []))
        for path in document.get("attachments", []):
            click.echo(f"Wrote {one_line(path)}")
