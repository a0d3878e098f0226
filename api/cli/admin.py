"""`ledger publish`, `unpublish`, `retract`, `redact`, `backup` and `recover`."""

import sys
from pathlib import Path

import click

from evalledger.api.cli.options import json_option, reason_option, withholding_options
from evalledger.api.cli.output import tell, warn
from evalledger.ledger.admin import backup as backups
from evalledger.ledger.admin import notes
from evalledger.ledger.errors import BadInput, Exit
from evalledger.ledger.format.events import Withholdable
from evalledger.ledger.home import open_home


@click.command()
@click.argument("run")
@withholding_options
@json_option
def publish(run: str, without: tuple[Withholdable, ...], with_hidden: bool, as_json: bool) -> None:
    """It shows what the run's bundle would hold. Publishing again changes what is withheld."""
    from evalledger.tasks.suite import BUILT_IN

    with open_home() as home:
        run, publication = notes.publish(home, run, without, BUILT_IN, with_hidden)
    withheld = list(publication.withheld)
    said = f"Run {run} is published: `ledger serve` shows it to anyone, at /runs/{run}."
    said += f"\nWithheld: {', '.join(withheld)}." if withheld else ""
    tell(as_json, said, run_id=run, path=f"/runs/{run}", withheld=withheld)


@click.command()
@click.argument("run")
@json_option
def unpublish(run: str, as_json: bool) -> None:
    """The log's public headers go on showing that it was once published."""
    with open_home() as home:
        run = notes.unpublish(home, run)
    tell(as_json, f"Run {run} is private. Whoever fetched it keeps their copy.", run_id=run)


@click.command()
@click.argument("run")
@reason_option
@json_option
def retract(run: str, reason: str, as_json: bool) -> None:
    """The run stays in the ledger with its score, and is never ranked."""
    with open_home() as home:
        run = notes.retract(home, run, reason)
    tell(as_json, f"Run {run} is retracted.", run_id=run)


@click.command()
@click.argument("run")
@click.option("--event", "events", multiple=True, type=int, metavar="IDX", help="Its blobs.")
@click.option(
    "--text",
    "texts",
    multiple=True,
    help="Every blob of the run that holds this text; `-` reads it from stdin.",
)
@reason_option
@json_option
def redact(
    run: str, events: tuple[int, ...], texts: tuple[str, ...], reason: str, as_json: bool
) -> Exit:
    """This cannot be undone. The score still derives, and audits show the reason."""
    secrets = [sys.stdin.read().rstrip("\r\n") if text == "-" else text for text in texts]
    if not (events or secrets) or not all(secrets):
        raise click.UsageError("Say what to erase, with --event or a --text that is not empty.")
    if any(secret in reason for secret in secrets):
        raise BadInput("The reason holds the text to erase, and a reason is kept for ever.")
    with open_home() as home:
        run, count, still_in = notes.redact(home, run, reason, events, secrets)
    said = f"Erased {count} blob{'s' * (count != 1)} of run {run}. Backups and bundles keep theirs."
    tell(as_json, said, run_id=run, erased=count, still_in=still_in)
    if still_in:
        warn(f"the text is also a signed fact of event {still_in[0]}, and cannot be erased there")
    return Exit.INCONCLUSIVE if still_in else Exit.OK


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@json_option
def backup(folder: Path, as_json: bool) -> None:
    """FOLDER becomes a LEDGER_HOME of its own, private keys included. Runs may go on meanwhile."""
    with open_home() as home:
        backups.back_up(home, folder.absolute())
    tell(as_json, f"Copied the ledger and its private keys to {folder}.", folder=str(folder))


@click.command()
@reason_option
@json_option
def recover(reason: str, as_json: bool) -> None:
    """Whoever saw events that it has lost will see a fork. The reason goes in the log."""
    with open_home() as home:
        backups.recover(home, reason)
    tell(as_json, "The ledger takes events again.", recovered=True)
