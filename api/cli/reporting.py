"""Prints a report, and writes the files that were asked for."""

import os
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import dim, print_json, print_table, verdict
from evalledger.api.figures import Document
from evalledger.api.inert import one_line
from evalledger.api.reports.formats import FORMATS, write
from evalledger.api.reports.page import Block, Cell, Heading, Mark, Note, Page, Table

Command = Callable[..., Any]


class Outputs(NamedTuple):
    as_json: bool
    files: dict[str, Path]
    """By format."""

    def deliver(self, document: Document, page: Page, for_files: Page | None = None) -> None:
        for form, path in self.files.items():
            write(path, FORMATS[form](for_files or page))
        if self.as_json:
            print_json(document)
        else:
            click.secho(one_line(page.title), bold=True)
            print_blocks(page.blocks)


def _writable(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Found out now, and not after hours of runs."""
    if path and not (path.exists() or (path.parent.is_dir() and os.access(path.parent, os.W_OK))):
        raise click.BadParameter(f"{path.parent} is not a folder that can be written to")
    return path


def report_options(*more: str) -> Callable[[Command], Command]:
    """Hands the command all of them as one, `outputs`."""
    forms = "html", "markdown", "csv", *more

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(as_json: bool, **given: Any) -> Any:
            files = {form: path for form in forms if (path := given.pop(form))}
            return command(outputs=Outputs(as_json, files), **given)

        file = click.Path(dir_okay=False, writable=True, path_type=Path)
        decorated: Command = json_option(gathered)
        for form in reversed(forms):
            said = f"Also write the report as {form}."
            decorated = click.option(f"--{form}", type=file, callback=_writable, help=said)(
                decorated
            )
        return decorated

    return decorate


def print_blocks(blocks: Iterable[Block]) -> None:
    previous: Block | None = None
    for block in (block for block in blocks if isinstance(block, Heading | Note | Mark | Table)):
        runs_on = isinstance(block, Note | Mark) and isinstance(previous, Note | Mark | None)
        if not runs_on and not isinstance(previous, Heading):
            click.echo()
        previous = block
        match block:
            case Heading(text):
                click.secho(one_line(text), bold=True)
            case Note(text):
                click.echo(dim(one_line(text)))
            case Mark():
                click.echo(_cell(block))
            case Table(header, rows):
                print_table(header, ([*map(_cell, row)] for row in rows))


def _cell(cell: Cell) -> str:
    return verdict(one_line(cell.text), cell.good) if isinstance(cell, Mark) else one_line(cell)
