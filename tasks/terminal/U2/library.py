"""What the finished library returns, worked out in Python so that it never enters a sandbox."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from .carrier import Row, Tables

Call = tuple[str, Any]
"""A function's name and its argument."""

_DAY = timedelta(1)
_TUESDAY, _FRIDAY, _SATURDAY = 1, 4, 5


class Thrown(Exception):
    pass


def _need(condition: object, code: str) -> None:
    if not condition:
        raise Thrown(code)


def _share(cents: int, parts: int, whole: int) -> int:
    return (2 * cents * parts + whole) // (2 * whole)


def _started(amount: int, unit: int) -> int:
    return -(-amount // unit)


class Library:
    def __init__(self, rules: Mapping[str, Any], tables: Tables) -> None:
        self.rules, self.tables = rules, tables

    def outcome(self, call: Call) -> str:
        """The line that the driver prints for this call."""
        method = getattr(self, re.sub("[A-Z]", r"_\g<0>", call[0]).lower())
        try:
            return json.dumps(method(call[1]), sort_keys=True, separators=(",", ":"))
        except Thrown as code:
            return f"throws {code}"

    def parse_weight(self, text: str) -> int:
        match = re.fullmatch(r"(\d+) ?g|(\d+)(?:\.(\d{1,3}))? ?kg", text.lower())
        grams = int(match[1] or match[2] + (match[3] or "").ljust(3, "0")) if match else 0
        _need(grams, "BAD_WEIGHT")
        return grams

    def parse_size(self, text: str) -> list[int]:
        _need(re.fullmatch(r"0*[1-9]\d*(x0*[1-9]\d*){2}", text), "BAD_SIZE")
        return sorted(map(int, text.split("x")), reverse=True)

    def billable_grams(self, parcel: Row) -> int:
        real, (x, y, z) = self.parse_weight(parcel["weight"]), self.parse_size(parcel["size"])
        _need(real <= self.rules["heaviest"] * 1000, "TOO_HEAVY")
        step: int = self.rules["step"]
        return step * _started(max(real, _started(x * y * z * 1000, self.rules["divisor"])), step)

    def zone_of(self, postcode: str) -> Row:
        digits = postcode.replace(" ", "")
        _need(re.fullmatch(r"\d{5}", digits), "BAD_POSTCODE")
        rows = [row for row in self.tables["zones"] if digits.startswith(row["prefix"])]
        _need(rows, "NO_ZONE")
        row = max(rows, key=lambda row: len(row["prefix"]))
        return {"zone": row["zone"], "remote": row["remote"] == "yes"}

    def quote(self, request: Row) -> Row:
        return self._quote(request, [request])

    def quote_consignment(self, request: Row) -> Row:
        parcels = request["parcels"]
        _need(0 < len(parcels) <= self.rules["most"], "BAD_CONSIGNMENT")
        result = self._quote(request, parcels)
        if not self.rules["hard"]:
            return result
        own = [self._oversize(parcel) for parcel in parcels]
        rest = result["total"] - sum(own)
        parts = [divmod(rest * self.billable_grams(p), result["grams"]) for p in parcels]
        order = sorted(
            range(len(parcels)),
            key=lambda n: (-parts[n][1], -self.parse_weight(parcels[n]["weight"])),
        )
        topped_up = order[: rest - sum(part for part, _ in parts)]
        shares = [own[n] + part + (n in topped_up) for n, (part, _) in enumerate(parts)]
        return {**result, "shares": shares}

    def delivery_date(self, request: Row) -> str:
        rules, place, service = self.rules, self.zone_of(request["to"]), request["service"]
        _need(re.fullmatch(r"([01]?\d|2[0-3]):[0-5]\d", request["time"]), "BAD_TIME")
        left = self._route("transit", service, place["zone"])[0]["days"]
        left += 2 * (place["remote"] and rules["islands"] == "slower")
        holidays = [(row["date"], row["zone"]) for row in self.tables["holidays"]]
        last_weekday = _SATURDAY if (rules["week"], service) == ("long", "express") else _FRIDAY

        def works(day: date) -> bool:
            return day.weekday() <= last_weekday and (str(day), None) not in holidays

        def delivers(day: date) -> bool:
            waits = place["remote"] and rules["islands"] == "rounds"
            no_round = waits and day.weekday() not in (_TUESDAY, _FRIDAY)
            return works(day) and not no_round and (str(day), place["zone"]) not in holidays

        day = date.fromisoformat(request["date"])
        cutoff = rules["cutoff"] - 2 * (rules["hard"] and (str(day + _DAY), None) in holidays)
        left += not works(day) or int(request["time"].split(":")[0]) >= cutoff
        while left > 0 or not delivers(day):
            day += _DAY
            left -= works(day)
        return str(day)

    def _quote(self, request: Row, parcels: Sequence[Row]) -> Row:
        rules, place, account = self.rules, self.zone_of(request["to"]), self._account(request)
        bands = self._route("tariff", request["service"], place["zone"])
        weights = [self.billable_grams(parcel) for parcel in parcels]
        if rules.get("weighing") == "apart":
            *others, dearest = sorted(self._carriage(bands, grams) for grams in weights)
            carriage = dearest + sum(_share(cents, rules["percent"], 100) for cents in others)
        else:
            carriage = self._carriage(bands, sum(weights))
        remote = rules["remote"] * place["remote"]
        remote *= len(parcels) if rules.get("remoteness") == "each" else 1
        oversize = sum(map(self._oversize, parcels))
        cover = self._cover(request, carriage, remote + oversize) if "value" in request else 0
        fuelled = carriage + remote + cover * (rules.get("shared") == "fuel")
        discounted = carriage + cover * (rules.get("shared") == "discount")
        rate = [r["permille"] for r in self.tables["fuel"] if r["from"] <= request["date"]][-1]
        if account["fuel_cap"] is not None:
            rate = min(rate, account["fuel_cap"])
        cents = {"carriage": carriage, "remote": remote, "oversize": oversize, "cover": cover}
        cents["fuel"] = _share(fuelled, rate, 1000)
        cents["discount"] = -_share(discounted, account["discount"], 100)
        lines = [{"code": code, "cents": amount} for code, amount in cents.items() if amount]
        total = sum(cents.values())
        return {"zone": place["zone"], "grams": sum(weights), "lines": lines, "total": total}

    def _account(self, request: Row) -> Row:
        if "account" not in request:
            return {"discount": 0, "fuel_cap": None}
        rows = [row for row in self.tables["accounts"] if row["id"] == request["account"]]
        _need(rows, "NO_ACCOUNT")
        return rows[0]

    def _route(self, table: str, service: str, zone: str) -> list[Row]:
        rows = [r for r in self.tables[table] if (r["service"], r["zone"]) == (service, zone)]
        _need(rows, "NO_SERVICE")
        return rows

    def _carriage(self, bands: Sequence[Row], grams: int) -> int:
        band = next((row for row in bands if grams <= row["grams"]), bands[-1])
        kilograms = _started(max(0, grams - band["grams"]), 1000)
        return int(band["cents"] + kilograms * self.rules["extra"])

    def _oversize(self, parcel: Row) -> int:
        x, y, z = self.parse_size(parcel["size"])
        over = x > self.rules["longest"] or x + 2 * (y + z) > self.rules["girth"]
        return int(self.rules["oversize"] * over)

    def _cover(self, request: Row, carriage: int, surcharges: int) -> int:
        rules, value = self.rules, request["value"]
        _need(isinstance(value, int) and value >= 0, "BAD_VALUE")
        limits = {row["service"]: row["most"] for row in self.tables["cover"]}
        _need(value <= limits[request["service"]], "NO_COVER")
        free = 0 if rules["hard"] and surcharges else rules["free"]
        if value <= free:
            return 0
        cents = rules["rate"] * _started(value - free * (rules["basis"] == "excess"), 1000)
        if not rules["hard"]:
            return int(max(cents, rules["least"]))
        least = 0 if "account" in request else rules["least"]
        return int(min(max(cents, least), carriage))
