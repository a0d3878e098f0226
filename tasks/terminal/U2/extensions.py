"""What the next release adds: its rules, its tables and the calls that try it."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from evalledger.tasks import Draw, Level, fill

from .calls import Calls
from .carrier import HIDDEN, ROUTES, ZONES, Row, Tables
from .library import Call

_TEXT = tomllib.loads(HIDDEN["extensions.toml"])
_FIGURES: dict[str, Sequence[int]] = {
    "free": (2500, 4500, 7500),
    "rate": (7, 9, 11, 13),
    "least": (120, 150, 180),
    "most": (5, 6, 8),
    "percent": (50, 70, 90),
    "cutoff": (14, 15, 16, 17),
}
EXAMPLES = 2
"""So many of an extension's calls, the first ones, are in the workspace's tests."""


def draw_extension(draw: Draw, level: Level) -> dict[str, Any]:
    name = draw.choice(list(_TEXT))
    return {
        "extension": name,
        "hard": level == "hard",
        **{figure: draw.choice(options) for figure, options in _FIGURES.items()},
        **{rule: draw.choice(list(variants)) for rule, variants in _variants(name).items()},
    }


def request(rules: Mapping[str, Any]) -> str:
    """docs/next-release.md"""
    name = rules["extension"]
    said = {rule: fill(texts[rules[rule]], **rules) for rule, texts in _variants(name).items()}
    hard = f"\n{_TEXT[name]['hard']}" if rules["hard"] else ""
    return fill(_TEXT[name]["text"], **{**rules, **said, "hard": hard})


def extension_tables(draw: Draw, rules: Mapping[str, Any]) -> Tables:
    if rules["extension"] == "cover":
        limits = {"standard": draw.integer(15, 25), "express": draw.integer(30, 50)}
        return {"cover": [{"service": s, "most": n * 10_000} for s, n in limits.items()]}
    if rules["extension"] != "delivery":
        return {}
    transit = [
        {"service": s, "zone": z, "days": ZONES.index(z) + (draw.integer(2, 3), 1)[s == "express"]}
        for s, z in ROUTES
    ]
    days = [date(2024, 3, 4) + timedelta(18 * n + draw.integer(0, 8)) for n in range(14)]
    holidays: list[Row] = [
        {"date": str(day), "zone": draw.choice("AB") if rules["hard"] and n % 2 else None}
        for n, day in enumerate(days)
    ]
    return {"transit": transit, "holidays": holidays}


def extension_calls(calls: Calls) -> list[Call]:
    return _CALLS[calls.rules["extension"]](calls)


def _variants(name: str) -> dict[str, dict[str, str]]:
    return {rule: texts for rule, texts in _TEXT[name].items() if isinstance(texts, dict)}


def _cover(calls: Calls) -> list[Call]:
    draw, free = calls.draw, calls.rules["free"]
    made = [calls.quote(value=draw.integer(30_000, 40_000)), calls.quote(value=-5)]
    made += [calls.quote(value=value) for value in (12.5, "5000")]
    for row in calls.tables["cover"]:
        made += [calls.quote(service=row["service"], value=row["most"] + n) for n in (0, 1)]
    circumstances: list[Row] = [{}, {"to": calls.postcode("5")}, {"size": "125x6x6"}]
    circumstances += [{"account": a} for a in (calls.tenth_off, calls.capped, calls.no_fuel)]
    for fields in circumstances:
        values = 0, free, free + 1, free + 24_000, 30_000, draw.integer(20_000, 140_000)
        made += [calls.quote(value=value, **fields) for value in values]
    return made


def _consignment(calls: Calls) -> list[Call]:
    def of(parcels: list[Row], **fields: Any) -> Call:
        route = calls.route() | {"to": calls.postcode("2")}
        return "quoteConsignment", {**route, "parcels": parcels, **fields}

    def some(count: int) -> list[Row]:
        return [calls.parcel() for _ in range(count)]

    def weighing(*grams: int) -> list[Row]:
        return [{"weight": f"{weight}g", "size": "10x10x10"} for weight in grams]

    most, heaviest = calls.rules["most"], calls.rules["heaviest"] * 1000
    long = {"weight": "1kg", "size": "125x12x12"}
    made = [of(weighing(450, 500)), of([]), of(some(1)), of(some(most)), of(some(most + 1))]
    made += [of(weighing(heaviest, heaviest + more)) for more in (0, 1)]
    made += [of([*some(1), {"weight": "heavy", "size": "10x10x10"}])]
    for _ in range(4):
        made += [of(weighing(910, 990, 990, 950)), of(calls.draw.shuffled([long, long, *some(2)]))]
        made += [of(some(3), to=calls.postcode("5")), of(some(4), account=calls.tenth_off)]
    return [*made, of(some(2), account=calls.capped)]


def _delivery(calls: Calls) -> list[Call]:
    def of(**fields: Any) -> Call:
        return "deliveryDate", {**calls.route(), "time": "10:30", **fields}

    cutoff = calls.rules["cutoff"]
    times = "9:05", "09:05", f"{cutoff - 1}:59", f"{cutoff}:00", f"{cutoff - 2}:00"
    made = [of(date="2024-02-06"), of(time="noon"), of(time="24:00"), of(time="9:5")]
    made += [of(to=calls.postcode("4"), service="express"), of(to="00000"), of(date="2024-12-30")]
    for row in calls.tables["holidays"]:
        holiday = date.fromisoformat(row["date"])
        made.append(of(date=str(holiday - timedelta(1)), time=times[-1]))
        for back in range(7):
            to = calls.postcode(calls.draw.choice("1225"))
            made.append(
                of(to=to, date=str(holiday - timedelta(back)), time=calls.draw.choice(times))
            )
    return made


_CALLS: dict[str, Callable[[Calls], list[Call]]] = {
    "cover": _cover,
    "consignment": _consignment,
    "delivery": _delivery,
}
