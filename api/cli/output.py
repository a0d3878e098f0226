"""Prints."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import click

from evalledger.api.inert import inert, one_line
from evalledger.ledger.errors import LedgerError


def print_json(document: object) -> None:
    click.echo(json.dumps(document, default=str))


def complain(error: LedgerError) -> None:
    click.echo(f"{click.style('error:', fg='red', bold=True)} {inert(error)}", err=True)


def warn(what: str) -> None:
    with suppress(OSError):  # A log that nobody reads any more must not stop a server.
        click.echo(f"{click.style('warning:', fg='yellow', bold=True)} {inert(what)}", err=True)


def tell(as_json: bool, said: str, /, **facts: object) -> None:
    if as_json:
        print_json(facts)
    else:
        click.echo(inert(said))


def dim(text: str) -> str:
    return click.style(text, dim=True)


def verdict(text: str, good: bool | None) -> str:
    return click.style(text, fg={True: "green", False: "red", None: "yellow"}[good], bold=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], indent: str = "") -> None:
    """Cells are printed as given. Lines are never wrapped, so they can be piped and searched."""
    from rich.cells import cell_len

    lines = [*([[dim(name) for name in header]] if header else []), *rows]
    lengths = [[cell_len(click.unstyle(cell)) for cell in line] for line in lines]
    widths = [max(column) for column in zip(*lengths, strict=True)]
    for line, used in zip(lines, lengths, strict=True):
        padded = (c + " " * (w - n) for c, w, n in zip(line, widths, used, strict=True))
        click.echo((indent + "  ".join(padded)).rstrip())


def print_records(rows: Sequence[Mapping[str, object]], as_json: bool, if_none: str) -> None:
    def cell(value: object) -> str:
        if isinstance(value, list | tuple):
            value = ", ".join(value)
        return one_line({True: "yes", False: "no"}[value] if type(value) is bool else value)

    if as_json:
        print_json(rows)
    elif rows:
        lines = (["-" if value is None else cell(value) for value in row.values()] for row in rows)
        print_table(list(rows[0]), lines)
    else:
        click.echo(if_none)
