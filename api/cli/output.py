"""Prints."""

import json
from collections.abc import Iterable, Sequence

import click

from evalledger.api.inert import inert
from evalledger.ledger.errors import LedgerError


def print_json(document: object) -> None:
    click.echo(json.dumps(document, default=str))


def complain(error: LedgerError) -> None:
    click.echo(f"{click.style('error:', fg='red', bold=True)} {inert(error)}", err=True)


def warn(what: str) -> None:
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
