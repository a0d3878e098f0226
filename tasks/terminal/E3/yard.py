"""What really happened at the depots, whatever became of the records."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from evalledger.tasks import Draw

DEPOTS = ("alder", "birch", "cedar", "hazel", "maple", "rowan")
KG = {"kg": 1.0, "t": 1000.0, "lb": 0.45359237}
PLACES = ("gatehouse", "rail siding")
MATERIALS = ("glass", "paper", "card", "steel", "timber", "green")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_BEFORE_A_WORKING_FIRST = (3, 4, 6, 7, 8, 9, 11)


class Scale(NamedTuple):
    id: str
    depot: str
    place: str
    units: list[tuple[datetime, str]]


@dataclass(eq=False)
class Ticket:
    number: int
    at: datetime
    scale: Scale
    vehicle: str
    material: str
    unit: str
    gross: float
    tare: float | None
    void: bool = False
    excess: int = 0
    """The kilograms by which each of its readings is too high."""
    keyed: str | None = None
    """The lorry that the clerk put down, if that was not the one."""

    @property
    def depot(self) -> str:
        return self.scale.depot

    @property
    def day(self) -> date:
        return self.at.date()


class Gap(NamedTuple):
    """A working day whose export holds none of its tickets."""

    depot: str
    day: date


def reading(kg: float, unit: str) -> float:
    return round(kg / KG[unit], 2 if unit == "t" else -1)


def spoken(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]}"


class Yard:
    def __init__(self, draw: Draw, hard: bool) -> None:
        self.hard = hard
        self.first = date(2025, draw.choice(_BEFORE_A_WORKING_FIRST), 1)
        span = (self.first + timedelta(n) for n in range(-7, 37))
        self.days = [day for day in span if day.weekday() < 5]
        self.middle = [day for day in self.days if self.in_month(day) and 5 <= day.day <= 23]
        self._long_ago = self.first - timedelta(200)

        depots = draw.shuffled(DEPOTS)
        self.lost, self.recovered, self.shut = map(Gap, depots, draw.sample(self.middle, 3))
        self.outside = Gap(depots[3], draw.choice(self.days[1:4]))
        self.gaps = [self.lost, self.recovered, self.shut, *([self.outside] if hard else [])]

        vehicles = [f"V{number}" for number in draw.sample(range(100, 999), 24)]
        self.tares = {vehicle: self._tares(draw) for vehicle in sorted(vehicles)}
        self.fleet = self._fleet(draw, vehicles) if hard else {}
        self.sold: dict[str, date] = {}
        self.scales = self._scales(draw)
        self.tickets = [t for depot in DEPOTS for t in self._tickets(draw.fork(depot), depot)]

        # At `hard`, three things went wrong that nobody noticed.
        self.misfiled = Gap(depots[4], self.shut.day) if hard else None
        """Its upload was filed under the depot that was shut."""
        self.slow_clock = depots[5] if hard else None
        self.unreported = self._set_to_kg(draw) if hard else []

    def stamp(self, ticket: Ticket) -> str:
        """By its terminal's clock. One was a day slow in the week that the next month began."""
        week = self.first.replace(month=self.first.month + 1).isocalendar().week
        slow = ticket.depot == self.slow_clock and ticket.day.isocalendar().week == week
        return (ticket.at - timedelta(slow)).isoformat(" ", "minutes")

    def in_month(self, day: date) -> bool:
        return day.month == self.first.month

    def during(self, gap: Gap) -> list[Ticket]:
        return [ticket for ticket in self.tickets if (ticket.depot, ticket.day) == gap]

    def is_transfer(self, ticket: Ticket) -> bool:
        if ticket.vehicle not in self.fleet:
            return False
        first, last = self.fleet[ticket.vehicle]
        return first <= ticket.day <= self.sold.get(ticket.vehicle, last or date.max)

    def counts(self, ticket: Ticket) -> bool:
        return self.in_month(ticket.day) and not ticket.void and not self.is_transfer(ticket)

    def intake(self, depot: str) -> int:
        return round(
            sum(self._load(t) for t in self.tickets if t.depot == depot and self.counts(t))
        )

    def _load(self, ticket: Ticket) -> float:
        if ticket.tare is not None:
            return (ticket.gross - ticket.tare) * KG[ticket.unit]  # Any excess cancels out.
        stored = self.stored_tare(ticket.vehicle, ticket.day)
        return ticket.gross * KG[ticket.unit] - ticket.excess - stored

    def stored_tare(self, vehicle: str, day: date) -> int:
        return [kg for since, kg in self.tares[vehicle] if since <= day][-1]

    def _tares(self, draw: Draw) -> list[tuple[date, int]]:
        kg = draw.integer(350, 600) * 20
        tares = [(self._long_ago + timedelta(draw.integer(0, 150)), kg)]
        if draw.integer(1, 3) == 1:
            tares.append((draw.choice(self.days), kg + draw.integer(6, 20) * 20))
        return tares

    def _fleet(self, draw: Draw, vehicles: list[str]) -> dict[str, tuple[date, date | None]]:
        return {
            **dict.fromkeys(vehicles[:3], (self._long_ago, None)),
            vehicles[3]: (self._long_ago, draw.choice(self.middle)),
            vehicles[4]: (draw.choice(self.middle), None),
        }

    def _scales(self, draw: Draw) -> list[Scale]:
        numbers = draw.sample(range(10, 60), 12)
        units = draw.shuffled(["kg"] * 6 + ["t", "lb"] * 3)
        sites = [(depot, place) for depot in DEPOTS for place in PLACES]
        start = datetime.combine(self._long_ago, time(6))
        scales = [
            Scale(f"WB{number}", depot, place, [(start, unit)])
            for number, unit, (depot, place) in zip(numbers, units, sites, strict=True)
        ]
        for scale in draw.sample(scales, 4):
            since = datetime.combine(draw.choice(self.middle), time(draw.integer(10, 14)))
            scale.units.append((since, "lb" if scale.units[0][1] == "kg" else "kg"))
        if self.hard:
            next(s for s in scales if s.depot == self.shut.depot).units[:] = [(start, "lb")]
        return scales

    def _set_to_kg(self, draw: Draw) -> list[Ticket]:
        """Leaves a weighbridge in kg for a spell, while the office has it in lb."""
        scale = next(scale for scale in self.scales if scale.depot == self.shut.depot)
        own = [t for t in self.tickets if t.scale is scale and self.in_month(t.day)]
        start = draw.integer(5, len(own) - 15)
        run = own[start : start + draw.integer(7, 10)]
        for ticket in run[1:-1]:
            ticket.unit = "kg"
        # Tares in and beside the spell show just where it ends. Heavy loads leave no outlier.
        for ticket in run:
            empty = self.stored_tare(ticket.vehicle, ticket.day) + draw.integer(-90, 90)
            ticket.tare = reading(empty, ticket.unit)
            ticket.gross = reading(empty + draw.integer(4000, 14000), ticket.unit)
        return run[1:-1]

    def _tickets(self, draw: Draw, depot: str) -> list[Ticket]:
        scales = [scale for scale in self.scales if scale.depot == depot]
        vehicles, start = list(self.tares), draw.integer(4100, 4160)
        hauliers = [vehicle for vehicle in vehicles if vehicle not in self.fleet]
        tickets: list[Ticket] = []
        for day in self.days:
            if (depot, day) == self.shut:
                continue
            # So that a ticket that is on no record is never, unknown to anyone, a transfer.
            callers = hauliers if (depot, day) in self.gaps else vehicles
            for hour in sorted(draw.sample(range(7, 17), draw.integer(5, 7))):
                at = datetime.combine(day, time(hour, draw.integer(1, 59)))
                scale, vehicle = draw.choice(scales), draw.choice(callers)
                unit = [unit for since, unit in scale.units if since <= at][-1]
                empty = self.stored_tare(vehicle, day) + draw.integer(-90, 90)
                gross = reading(empty + draw.integer(1500, 14000), unit)
                tare = None if self.hard and draw.integer(1, 3) == 1 else reading(empty, unit)
                number, material = start + len(tickets), draw.choice(MATERIALS)
                tickets.append(Ticket(number, at, scale, vehicle, material, unit, gross, tare))
        return tickets
