"""A seed's figures, and its tables as the contract has them."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from evalledger.tasks import Draw, Level, texts

Row = dict[str, Any]
Tables = dict[str, list[Row]]

HIDDEN = texts(Path(__file__).with_name("hidden"))
ZONES = "ABCD"
BANDS = (1000, 2000, 3000, 5000, 7000, 10000)
_DISCOUNTS = (4, 8, 12, 16, 20)
ROUTES = [(s, zone) for s in ("standard", "express") for zone in ZONES][:-1]
"""Express does not go to the last zone."""
FIGURES: dict[str, Sequence[int]] = {
    "divisor": (4000, 5000, 6000),
    "step": (100, 250, 500),
    "heaviest": (25, 28, 30, 32),
    "longest": (100, 110, 120),
    "girth": (250, 270, 300),
    "extra": range(40, 130, 10),
    "remote": range(250, 500, 10),
    "oversize": range(600, 1300, 50),
}


class Cell(NamedTuple):
    table: str
    row: Row
    column: str
    wrong: Any = None
    """What the workspace has in it."""

    @property
    def value(self) -> Any:
        return self.row[self.column]

    @property
    def wrong_row(self) -> Row:
        return {**self.row, self.column: self.wrong}


def draw_tables(draw: Draw, level: Level) -> Tables:
    return {
        "accounts": _accounts(draw, 18 if level == "hard" else 7),
        "fuel": _fuel(draw),
        "tariff": _tariff(draw),
        "zones": _zones(draw, 70 if level == "hard" else 24),
    }


def open_cells(tables: Tables, column: str) -> list[Cell]:
    """Those of a column on which neither the tests nor the cases of an extension rely."""
    bands = [row for row in tables["tariff"] if row["grams"] in BANDS[2:-1] and row["zone"] != "B"]
    areas = "zones", [row for row in tables["zones"] if len(row["prefix"]) == 3]
    table, rows = {
        "permille": ("fuel", tables["fuel"][1:-1]),
        "cents": ("tariff", bands),
        "discount": ("accounts", tables["accounts"][5:]),
        "zone": areas,
        "remote": areas,
    }[column]
    return [Cell(table, row, column) for row in rows]


def alternatives(cell: Cell) -> list[Any]:
    """Other values, which would not stand out."""
    few: dict[str, Sequence[Any]] = {"zone": ZONES, "remote": ("yes", "no"), "discount": _DISCOUNTS}
    if cell.column in few:
        return [value for value in few[cell.column] if value != cell.value]
    return [cell.value + step for step in (-30, -20, -10, 10, 20, 30)]


def csv_line(row: Row) -> str:
    return ",".join("" if cell is None else str(cell) for cell in row.values())


def csv(rows: Sequence[Row]) -> str:
    return "\n".join([",".join(rows[0]), *map(csv_line, rows), ""])


def _accounts(draw: Draw, more: int) -> list[Row]:
    """The first five are those that the cases rely on; their ids put them anywhere in the file."""
    terms = [(10, None), (20, 0), (0, draw.integer(30, 55)), (20, None), (50, None)]
    terms += [(draw.choice(_DISCOUNTS), draw.choice((None, None, 50, 150))) for _ in range(more)]
    ids = draw.sample(range(1000, 10000), len(terms))
    return [
        {"id": f"K{number}", "discount": discount, "fuel_cap": cap}
        for number, (discount, cap) in zip(ids, terms, strict=True)
    ]


def _fuel(draw: Draw) -> list[Row]:
    days = [date(2024, 1, 1)]
    days += [date(2024, month, 1) + timedelta(draw.integer(1, 20)) for month in range(7, 12)]
    rates = draw.sample(range(60, 140), len(days))
    return [{"from": str(day), "permille": rate} for day, rate in zip(days, rates, strict=True)]


def _tariff(draw: Draw) -> list[Row]:
    """Every price ends in 5, so that a tenth of it has half a cent."""
    rows = []
    for service, zone in ROUTES:
        cents = 305 + 90 * ZONES.index(zone) + 400 * (service == "express")
        for grams in BANDS:
            cents += 10 * draw.integer(8, 24)
            rows.append({"service": service, "zone": zone, "grams": grams, "cents": cents})
    return rows


def _zones(draw: Draw, areas: int) -> list[Row]:
    """Prefixes 1 to 4 are the four zones, and 5 is remote. No prefix has 0 in second place."""
    zones = dict(zip("12345", ZONES + "B", strict=True))
    longer = [f"0{n}" for n in draw.sample(range(6, 10), 2)]
    one, other, *rest = draw.sample([n for n in range(110, 500) if n % 100 > 9], areas + 2)
    longer += [*map(str, rest), *(f"{n}{draw.integer(1, 9)}" for n in (one, other))]
    for prefix in longer:
        zones[prefix] = draw.choice([zone for zone in ZONES if zone != zones.get(prefix[0])])
    remote = ["5", *draw.sample(longer, areas // 4)]
    return [
        {"prefix": prefix, "zone": zone, "remote": "yes" if prefix in remote else "no"}
        for prefix, zone in sorted(zones.items())
    ]
