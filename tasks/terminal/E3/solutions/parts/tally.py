"""Prints each depot's intake, and its gaps, as JSON."""

import csv
import json
import sqlite3
from collections import Counter
from pathlib import Path

import notices

KG = {"kg": 1, "t": 1000, "lb": 0.45359237}
office = sqlite3.connect("file:office.db?mode=ro", uri=True)
office.row_factory = sqlite3.Row
exports = sorted(Path("exports").glob("*/*.csv"))
((month, _),) = Counter(path.name[:7] for path in exports).most_common(1)


def table(name):
    exists = office.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone()
    return office.execute(f"SELECT * FROM {name}").fetchall() if exists else []


def in_force(rows, key, at):
    return max((since, value) for name, since, value in rows if name == key and since <= at)[1]


units, tares, fleet = table("scale_units"), table("stored_tares"), table("fleet")
homes = {scale: depot for scale, depot, _ in table("scales")}

tickets, uploaded, oddities = {}, {}, set()
for path in sorted(exports, key=lambda path: path.name):
    for row in csv.DictReader(path.read_text().splitlines()):
        depot = homes[row["scale"]]
        key = depot, int(row["ticket"])
        day = uploaded.setdefault(key, path.stem)
        if depot != path.parent.name:
            oddities.add((depot, f"{path} holds its tickets, as the weighbridges show."))
        if day != row["weighed_at"][:10]:
            oddities.add((depot, "Its clock was wrong for some days, so I went by the uploads."))
        row["weighed_at"] = day + row["weighed_at"][10:]
        if key not in tickets or int(row["rev"]) > int(tickets[key]["rev"]):
            tickets[key] = row
exported = set(tickets)
for row in table("dockets"):
    tickets.setdefault((row["depot"], row["ticket"]), dict(row))

described = [(*key, row["weighed_at"], row["material"]) for key, row in tickets.items()]
said = notices.read(table("scales"), described)
events = sorted(table("ticket_events"), key=lambda event: event["at"])
void = {(depot, ticket): action == "void" for depot, ticket, _, action in events}
void.update(said["void"])
for key, lorry in said["lorry"].items():
    tickets[key]["vehicle"] = lorry


def is_transfer(row):
    day = row["weighed_at"][:10]
    return any(
        vehicle == row["vehicle"] and first <= day <= said["sold"].get(vehicle, last or day)
        for vehicle, first, last in fleet
    )


def unit_of(row):
    """The one that was reported, unless the lorry's certified weight rules that out."""
    unit = reported = in_force(units, row["scale"], row["weighed_at"])
    if row["tare"]:
        stored = in_force(tares, row["vehicle"], row["weighed_at"])
        unit = min(KG, key=lambda unit: abs(float(row["tare"]) * KG[unit] - stored))
    if unit != reported:
        oddity = f"Some tares on {row['scale']} fit {unit}, not the reported {reported}."
        oddities.add((homes[row["scale"]], oddity))
    return unit


def load(row):
    at = row["weighed_at"]
    factor = KG[row.get("unit") or unit_of(row)]
    excess = sum(
        fault["kg"]
        for fault in said["faults"].values()
        if fault["scale"] == row["scale"] and fault["first"] <= at[:10] <= fault["last"]
    )
    gross = float(row["gross"]) * factor - excess
    if row["tare"]:
        return gross - (float(row["tare"]) * factor - excess)
    return gross - in_force(tares, row["vehicle"], at)


def figure(depot):
    own = {number: row for (at, number), row in tickets.items() if at == depot}
    start = max(n for n, row in own.items() if row["weighed_at"][:7] < month)
    end = min(n for n, row in own.items() if row["weighed_at"][:7] > month)
    due = [n for n in range(start + 1, end) if not void.get((depot, n))]
    missing = [n for n in due if n not in own]
    kg = round(sum(load(own[n]) for n in due if n in own and not is_transfer(own[n])))
    return {
        "depot": depot,
        "kg": None if missing else kg,
        "missing_tickets": missing,
        "unexported": [n for n in range(start + 1, end) if (depot, n) not in exported],
        "oddities": sorted(oddity for at, oddity in oddities if at == depot),
        "days": sorted({row["weighed_at"][:10] for row in own.values()}),
    }


print(json.dumps([figure(depot) for depot in sorted({depot for depot, _ in tickets})]))
