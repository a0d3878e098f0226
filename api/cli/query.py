"""`ledger query` and `ledger rebuild`."""

import json
import math
from datetime import datetime
from decimal import Decimal

import click

from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import print_json, print_table
from evalledger.api.inert import one_line
from evalledger.ledger import query as sql
from evalledger.ledger import service
from evalledger.ledger.home import open_home


@click.command()
@click.argument("statement", metavar="SQL")
@json_option
def query(statement: str, as_json: bool) -> None:
    """The tables are events, runs, episodes, checks, model_calls and tool_calls."""
    with open_home() as home:
        columns, rows = sql.query(home, statement)
    if as_json:
        print_json([{c.name: _value(v, c) for c, v in zip(columns, r, strict=True)} for r in rows])
    else:
        cells = (["NULL" if value is None else one_line(value) for value in row] for row in rows)
        print_table([one_line(column.name) for column in columns], cells)


def _value(value: object, column: sql.Column) -> object:
    return json.loads(value) if column.is_json and isinstance(value, str) else _plain(value)


def _plain(value: object) -> object:
    match value:
        case list() | tuple():
            return [_plain(item) for item in value]
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case float() if not math.isfinite(value):
            return None  # JSON has no NaN.
        case Decimal():
            return float(value)
        case datetime():
            return value.isoformat()
    return value


@click.command()
@json_option
def rebuild(as_json: bool) -> None:
    """It signs nothing, and changes no event."""
    with open_home() as home:
        count = service.rebuild(home)
    if as_json:
        print_json({"runs": count})
    else:
        click.echo(f"Derived the tables of {count} run{'s' * (count != 1)} again.")
