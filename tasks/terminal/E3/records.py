"""The workspace: the exports as they arrived, the office's database, and the README."""

import tomllib
from dataclasses import replace
from datetime import date
from pathlib import Path

from evalledger.tasks import Draw, database, fill, texts

from .office import Office
from .yard import DEPOTS, KG, Ticket, Yard, reading

HIDDEN = texts(Path(__file__).with_name("hidden"))
COLUMNS = ("ticket", "rev", "weighed_at", "scale", "vehicle", "material", "gross", "tare")
OLDER_COLUMNS = ("weighed_at", "ticket", "rev", "scale", "material", "vehicle", "tare", "gross")
BODIES = ("tipper", "skip loader", "hook lift", "curtain side")

Row = dict[str, str]


def files(draw: Draw, yard: Yard, office: Office) -> dict[str, str | bytes]:
    parts = tomllib.loads(HIDDEN["readme.toml"])["hard" if yard.hard else "standard"]
    found: dict[str, str | bytes] = {
        "README.md": fill(HIDDEN["README.md"], **parts),
        "office.db": _database(draw, yard, office),
        **office.notices(),
    }
    older = draw.choice(DEPOTS)
    for depot in DEPOTS:
        columns = [*(OLDER_COLUMNS if depot == older else COLUMNS), *["unit"] * (not yard.hard)]
        for day, rows in _uploads(draw, yard, depot).items():
            lines = [columns, *([row[column] for column in columns] for row in rows)]
            folder = yard.shut.depot if (depot, day) == yard.misfiled else depot
            found[f"exports/{folder}/{day}.csv"] = "".join(",".join(line) + "\n" for line in lines)
    return found


def _uploads(draw: Draw, yard: Yard, depot: str) -> dict[date, list[Row]]:
    own: dict[date, list[Row]] = {day: [] for day in yard.days}
    for ticket in yard.tickets:
        if ticket.depot == depot and (depot, ticket.day) not in yard.gaps:
            own[ticket.day] += _revisions(draw, yard, ticket)

    uploads: dict[date, list[Row]] = {}
    before: list[Row] = []
    for day, rows in own.items():
        if (depot, day) not in yard.gaps:
            # A repeat may break off between a ticket's revisions, and so end on a stale one.
            repeated = before[: draw.integer(1, 8)] if draw.integer(1, 3) == 1 else []
            uploads[day] = [*repeated, *rows]
        elif yard.hard and (depot, day) in (yard.lost, yard.recovered):
            uploads[day] = before[: draw.integer(4, 8)]  # There is a file, but nothing new in it.
        before = rows
    return uploads


def _revisions(draw: Draw, yard: Yard, ticket: Ticket) -> list[Row]:
    if draw.integer(1, 8) > 1:
        return [_row(yard, ticket, 1)]
    mistaken = reading(ticket.gross * KG[ticket.unit] + draw.integer(200, 900), ticket.unit)
    return [_row(yard, replace(ticket, gross=mistaken), 1), _row(yard, ticket, 2)]


def _row(yard: Yard, ticket: Ticket, rev: int) -> Row:
    digits = 2 if ticket.unit == "t" else 0
    return {
        "ticket": str(ticket.number),
        "rev": str(rev),
        "weighed_at": yard.stamp(ticket),
        "scale": ticket.scale.id,
        "vehicle": ticket.keyed or ticket.vehicle,
        "material": ticket.material,
        "gross": f"{ticket.gross:.{digits}f}",
        "tare": "" if ticket.tare is None else f"{ticket.tare:.{digits}f}",
        "unit": ticket.unit,
    }


def _database(draw: Draw, yard: Yard, office: Office) -> bytes:
    schema = fill(HIDDEN["schema.sql"], unit="" if yard.hard else ", unit TEXT")
    rows: dict[str, list[tuple[object, ...]]] = {
        "scales": [(scale.id, scale.depot, scale.place) for scale in yard.scales],
        "vehicles": [(vehicle, draw.choice(BODIES)) for vehicle in yard.tares],
        "ticket_events": [*sorted(office.events, key=lambda event: (event[2], event))],
        "dockets": [_docket(yard, ticket) for ticket in draw.shuffled(office.dockets)],
    }
    if yard.hard:
        schema += HIDDEN["schema-hard.sql"]
        rows["scale_units"] = [
            (scale.id, since.isoformat(" ", "minutes"), unit)
            for scale in yard.scales
            for since, unit in scale.units
        ]
        rows["stored_tares"] = [
            (vehicle, str(since), kg) for vehicle in yard.tares for since, kg in yard.tares[vehicle]
        ]
        rows["fleet"] = [
            (vehicle, str(first), last and str(last))
            for vehicle, (first, last) in sorted(yard.fleet.items())
        ]
    return database(schema, rows)


def _docket(yard: Yard, ticket: Ticket) -> tuple[object, ...]:
    return (
        *(ticket.depot, ticket.number, yard.stamp(ticket), ticket.scale.id),
        *(ticket.keyed or ticket.vehicle, ticket.material, ticket.gross, ticket.tare),
        *([] if yard.hard else [ticket.unit]),
    )
