"""The bills of the contract's first month: a second record of every price, zone and discount."""

from evalledger.tasks import Draw

from .carrier import ZONES, Row, csv
from .library import Library

_LINES = ("carriage", "remote", "oversize", "fuel", "discount")
_WEEKS = (2, 8, 15, 22)


def invoices(draw: Draw, contract: Library) -> dict[str, str]:
    tables = contract.tables
    parcels = []
    for row in tables["zones"]:
        for digit in draw.sample(range(10), 2) if len(row["prefix"]) > 2 else (0, 0):
            to = f"{row['prefix']}{digit}{draw.integer(100, 999)}"[:5]
            parcels.append((to, "standard", draw.integer(200, 14_000)))
    for row in tables["tariff"] * 2:
        to = f"{ZONES.index(row['zone']) + 1}0{draw.integer(100, 999)}"
        parcels.append((to, row["service"], row["grams"] - draw.integer(0, 400)))

    accounts = [row["id"] for row in tables["accounts"]] + [None] * 9
    weeks: dict[int, list[Row]] = {start: [] for start in _WEEKS}
    for number, (to, service, grams) in enumerate(draw.shuffled(parcels)):
        start, side = _WEEKS[number * len(_WEEKS) // len(parcels)], draw.integer(0, 999)
        request: Row = {
            "date": f"2024-01-{start + len(weeks[start]) * 16 // len(parcels):02}",
            "to": to,
            "service": service,
            "weight": f"{grams}g",
            "size": f"{15 + side // 100}x{8 + side // 10 % 10}x{3 + side % 7}",
            "account": accounts[number % len(accounts)],
        }
        quote = contract.quote({name: value for name, value in request.items() if value})
        cents = dict.fromkeys(_LINES, 0) | {line["code"]: line["cents"] for line in quote["lines"]}
        weeks[start].append({**request, "zone": quote["zone"], **cents, "total": quote["total"]})
    return {f"docs/invoices/2024-01-{start:02}.csv": csv(rows) for start, rows in weeks.items()}
