"""Options that several commands share."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
MAX_REASON = 1000

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def finite(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it is not a number")
    return value


def _reason(_context: click.Context, _option: click.Parameter, text: str) -> str:
    if not text.strip() or len(text) > MAX_REASON or not text.isprintable():
        raise click.BadParameter(f"it must be one line of 1 to {MAX_REASON:,} characters")
    return text


reason_option = click.option(
    "--reason", required=True, callback=_reason, help="Signed, public, and kept for ever."
)


def withholding_options(command: Command) -> Command:
    hidden = click.option(
        "--with-hidden", is_flag=True, help="Keep what shows your tasks' hidden material."
    )
    without = click.option(
        "--without",
        multiple=True,
        type=click.Choice(["transcripts", "workspaces", "evidence"]),
        help="Withhold these. The score still derives. Repeatable.",
    )
    return without(hidden(command))


def audit_options(command: Command) -> Command:
    for option in [
        click.option("--every-signature", is_flag=True, help="Not only each stream's last."),
        click.option("--suite", metavar="FOLDER", help="Replay with this copy of the tasks."),
        click.option("--replay", is_flag=True, help="Run the checks again, in a sandbox."),
    ]:
        command = option(command)
    return command
