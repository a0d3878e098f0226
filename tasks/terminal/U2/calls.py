"""The calls that try the library on what README.md says."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from evalledger.tasks import Draw

from .carrier import BANDS, ROUTES, ZONES, Row
from .library import Call, Library

# A thousand times each of these is, in floating point, just over a whole number.
_INEXACT = ("2.007", "2.011", "4.001", "4.009", "4.03", "8.05", "16.1")


class Calls:
    def __init__(self, draw: Draw, library: Library) -> None:
        self.draw, self.rules, self.tables = draw, library.rules, library.tables
        ids = [row["id"] for row in self.tables["accounts"]]
        self.tenth_off, self.no_fuel, self.capped, self.uncapped, self.half_off = ids[:5]

    def postcode(self, prefix: str) -> str:
        """No longer prefix matches it."""
        return f"{prefix}0{self.draw.integer(100, 999)}"[:5]

    def parcel(self) -> Row:
        sides = (self.draw.integer(10, 17) for _ in range(3))
        return {"weight": f"{self.draw.integer(300, 1999)}g", "size": "x".join(map(str, sides))}

    def route(self) -> Row:
        return {
            "to": self.postcode(self.draw.choice("123")),
            "service": self.draw.choice(("standard", "express")),
            "date": f"2024-0{self.draw.integer(2, 6)}-{self.draw.integer(10, 28)}",
        }

    def quote(self, **fields: Any) -> Call:
        """Plain in all but these fields: no slip or disputed cell affects the rest."""
        return "quote", {**self.route(), **self.parcel(), **fields}

    def plain(self) -> dict[str, list[Call]]:
        """By what they show. The workspace has a test of each."""
        weights = f"{self.draw.integer(2, 999)}g", "2kg", "3 KG", "1.125 kg", "0g", "1.5g", "2 lb"
        heavy = f"{self.rules['heaviest'] * 1000 + 1}g"
        return {
            "reads weights": _each("parseWeight", weights),
            "reads sizes": _each("parseSize", ("20x30x15", "20x30", "0x10x10")),
            "bills the greater weight": _each(
                "billableGrams", [self.parcel(), {"weight": "300g", "size": "41x33x27"}]
            ),
            "finds zones": _each("zoneOf", [*map(self.postcode, "145"), "1234", "00000"]),
            "quotes a parcel": [self.quote(), self.quote()],
            "charges for a remote postcode": [self.quote(to=self.postcode("5"))],
            "refuses what cannot be sent": [
                self.quote(weight=heavy),
                self.quote(to=self.postcode("4"), service="express"),
                self.quote(account="K0"),
            ],
        }

    def topics(self) -> dict[str, list[Call]]:
        """Each shows its slips in faults.toml, and no disputed cell. The last may leave traces."""
        draw, longest, girth = self.draw, self.rules["longest"], self.rules["girth"]
        zero = next(row["prefix"] for row in self.tables["zones"] if row["prefix"][0] == "0")
        third_side = (girth - 98) // 2 - 40
        return {
            "reads decimals of a kilogram exactly": _each(
                "parseWeight", [f"{draw.choice(_INEXACT)}kg", f"{draw.integer(1, 9)}.5kg"]
            ),
            "puts the longest side first": [
                ("parseSize", f"{draw.integer(3, 9)}x{draw.integer(100, 140)}x25"),
                *(self.quote(size=f"9x{longest + more}x4") for more in (0, 1)),
            ],
            "limits only the real weight": [
                ("billableGrams", {"weight": f"{self.rules['heaviest']}kg", "size": "30x30x30"}),
                ("billableGrams", {"weight": "9kg", "size": f"90x60x{draw.integer(50, 70)}"}),
                *(self.quote(size=f"98x40x{third_side + more}") for more in (0, 1)),
            ],
            "ignores spaces in a postcode": [("zoneOf", f" 20 {draw.integer(100, 999)}")],
            "takes the longest prefix": _each("zoneOf", map(self.postcode, (zero, zero[1]))),
            "charges each started kilogram": [
                self.quote(weight=f"{BANDS[-1] + more}g") for more in (0, 1, 2000, 2001)
            ],
            "uses the fuel rate in force": [self.quote(date=f"2025-0{draw.integer(1, 9)}-15")],
            "rounds half a cent away from zero": [self.quote(account=self.tenth_off)],
            "caps the fuel rate": [self.quote(account=a) for a in (self.uncapped, self.no_fuel)],
            "forgets earlier calls": [self.quote(account=self.capped), self.quote()],
        }

    def every_row(self) -> list[Call]:
        """So that no cell of the tables can be wrong unnoticed."""
        calls = _each("zoneOf", [self.postcode(row["prefix"]) for row in self.tables["zones"]])
        for row in self.tables["tariff"]:
            to = self.postcode(str(ZONES.index(row["zone"]) + 1))
            calls.append(self.quote(to=to, service=row["service"], weight=f"{row['grams']}g"))
        for row in self.tables["fuel"][1:]:
            days = (date.fromisoformat(row["from"]) - timedelta(back) for back in (1, 0))
            calls += [self.quote(date=str(day), weight="20kg") for day in days]
        return calls + [self.quote(account=row["id"]) for row in self.tables["accounts"]]

    def assorted(self) -> list[Call]:
        """Many different amounts to take a share of, since few of them show inexact arithmetic."""
        calls: list[Call] = [("parseSize", "05x10x010"), ("parseWeight", "0800g")]
        for service, zone in ROUTES:
            to = self.postcode(str(ZONES.index(zone) + 1))
            fields = {"to": to, "service": service, "account": self.half_off}
            calls += [self.quote(**fields, size=f"90x70x{cm}") for cm in range(10, 90, 3)]
        return calls


def _each(function: str, arguments: Iterable[Any]) -> list[Call]:
    return [(function, argument) for argument in arguments]
