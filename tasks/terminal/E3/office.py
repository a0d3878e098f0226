"""What the office did: voids, dockets and notices. It amends the yard to match."""

import textwrap
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from evalledger.tasks import Draw, fill

from .yard import DEPOTS, KG, PLACES, Gap, Ticket, Yard, reading, spoken

WORDINGS = tomllib.loads((Path(__file__).parent / "hidden/notices.toml").read_text("utf-8"))


@dataclass(eq=False)
class Notice:
    day: date
    wording: str
    values: dict[str, object]
    about: "Notice | None"


class Office:
    def __init__(self, draw: Draw, yard: Yard) -> None:
        self._draw, self._yard = draw, yard
        self._notices: list[Notice] = []
        self.events: list[tuple[str, int, str, str]] = []
        self.missing: list[int] = []

        exported = [t for t in yard.tickets if (t.depot, t.day) not in yard.gaps]
        self.dockets = draw.sample(exported, 90)
        self._wordings = {kind: draw.shuffled(wordings) for kind, wordings in WORDINGS.items()}
        # One ticket of a depot's day is dealt with at most, so that no two decisions clash.
        usable = [t for t in exported if t.day in yard.middle and t.depot != yard.lost.depot]
        usable = [t for t in usable if yard.counts(t) and t not in yard.unreported]
        days = {(t.depot, t.day): t for t in draw.shuffled(usable)}
        self._ruled = list(days.values())[:40]
        self._others = [t for t in draw.sample(usable, 64) if t not in self._ruled]

        for ticket in self._others[:18]:
            self._void(ticket)
        for ticket in self._others[18:24]:
            self._record(ticket, "reinstate", self._record(ticket, "void", ticket.day))
        self._announce_closure(yard.shut)
        for _ in range(5):
            depot, place = draw.choice(DEPOTS), draw.choice(PLACES)
            self._issue(draw.choice(yard.days), "routine", depot=depot, place=place)
        self._settle_gaps()
        if yard.hard:
            self._withdraw(self._announce_closure(draw.choice([yard.lost, yard.recovered])))
            self._rule_on_tickets()
            self._sell_a_lorry()
            self._find_a_fault()

    def notices(self) -> dict[str, str]:
        ordered = sorted(self._draw.shuffled(self._notices), key=lambda notice: notice.day)
        numbers = {notice: n for n, notice in enumerate(ordered, self._draw.integer(110, 400))}
        files = {}
        for notice, number in numbers.items():
            text = fill(notice.wording, notice=numbers[notice.about or notice], **notice.values)
            body = textwrap.fill(text, 88)
            files[f"notices/{number}.txt"] = f"Notice {number}\nIssued {notice.day}\n\n{body}\n"
        return files

    def _settle_gaps(self) -> None:
        """Each day's paper is incomplete. Only on the lost day does that matter."""
        draw, yard = self._draw, self._yard
        lost, recovered = (draw.shuffled(yard.during(gap)) for gap in (yard.lost, yard.recovered))
        self._void(lost.pop())
        self._void(recovered.pop())
        needed = [lost.pop() for _ in range(draw.integer(1, 2 if yard.hard else 3))]
        if yard.hard:
            self._appeal(needed[0], "reinstate")
            self._void_by_notice(lost.pop())
            self._void_by_notice(recovered.pop())
        self.missing = sorted(ticket.number for ticket in needed)
        self.dockets += [*lost, *recovered]

    def _rule_on_tickets(self) -> None:
        ruled = self._ruled
        for ticket in sorted(ruled, key=lambda ticket: ticket.tare is not None)[:6]:
            ruled.remove(ticket)
            self._question_the_lorry(ticket)
        for _ in range(5):
            self._void_by_notice(ruled.pop())
        for _ in range(2):
            self._withdraw(self._on_ticket("void", ruled.pop()))
        for kind in ["reinstate", "upheld"] * 3:
            self._appeal(ruled.pop(), kind)
        while self._wordings["refused"]:
            self._on_ticket("refused", ruled.pop())

    def _question_the_lorry(self, ticket: Ticket) -> None:
        yard = self._yard
        weights = {vehicle: yard.stored_tare(vehicle, ticket.day) for vehicle in yard.tares}
        own = weights[ticket.vehicle]
        others = [v for v, kg in weights.items() if abs(kg - own) > 200 and v not in yard.fleet]
        other = min(others, key=lambda vehicle: abs(weights[vehicle] - own))
        if self._wordings["lorry"]:
            ticket.keyed = other
            self._on_ticket("lorry", ticket, vehicle=ticket.vehicle)
        else:
            self._on_ticket("same_lorry", ticket, vehicle=other)

    def _sell_a_lorry(self) -> None:
        draw, yard = self._draw, self._yard
        kept = [vehicle for vehicle, (_, last) in yard.fleet.items() if last is None]
        sold, unsold, offered = draw.shuffled(kept[:3])
        yard.sold[sold], other_day = draw.sample(yard.middle[:8], 2)
        for vehicle, day in (sold, yard.sold[sold]), (unsold, other_day):
            notice = self._issue(self._after(day), "sold", vehicle=vehicle, day=spoken(day))
        self._withdraw(notice)
        self._issue(draw.choice(yard.middle), "for_sale", vehicle=offered)

    def _find_a_fault(self) -> None:
        draw, yard = self._draw, self._yard
        spared = yard.lost.depot, yard.shut.depot
        scale = draw.choice([scale for scale in yard.scales if scale.depot not in spared])
        stated, first = draw.shuffled([draw.choice(yard.middle[:2]), yard.middle[6]])
        last, kg = draw.choice(yard.middle[-3:]), draw.integer(7, 14) * 20
        span = {"first": spoken(stated), "last": spoken(last)}
        fault = self._issue(
            self._after(last), "drift", depot=scale.depot, place=scale.place, kg=kg, **span
        )
        self._issue(self._after(fault.day), "other_start", fault, first=spoken(first))
        for ticket in yard.tickets:
            if ticket.scale is scale and first <= ticket.day <= last:
                ticket.excess, factor = kg, KG[ticket.unit]
                ticket.gross = reading(ticket.gross * factor + kg, ticket.unit)
                ticket.tare = ticket.tare and reading(ticket.tare * factor + kg, ticket.unit)
        sound = draw.choice([other for other in yard.scales if other.depot != scale.depot])
        kg = draw.integer(4, 12) * 20
        self._issue(draw.choice(yard.middle), "sound", depot=sound.depot, place=sound.place, kg=kg)

    def _void(self, ticket: Ticket) -> date:
        ticket.void = True
        return self._record(ticket, "void", ticket.day)

    def _void_by_notice(self, ticket: Ticket) -> None:
        ticket.void = True
        self._on_ticket("void", ticket)

    def _appeal(self, ticket: Ticket, outcome: str) -> None:
        self._on_ticket(outcome, ticket, self._void(ticket))
        ticket.void = outcome == "upheld"

    def _record(self, ticket: Ticket, action: str, since: date) -> date:
        day = self._after(since)
        at = f"{day} {self._draw.integer(10, 16)}:{self._draw.integer(10, 59)}"
        self.events.append((ticket.depot, ticket.number, at, action))
        return day

    def _announce_closure(self, gap: Gap) -> Notice:
        return self._issue(gap.day - timedelta(7), "shut", depot=gap.depot, day=spoken(gap.day))

    def _on_ticket(
        self, kind: str, ticket: Ticket, since: date | None = None, **values: object
    ) -> Notice:
        load = self._draw.choice(self._descriptions(ticket))
        return self._issue(self._after(since or ticket.day), kind, load=load, **values)

    def _descriptions(self, ticket: Ticket) -> list[str]:
        """Each fits this ticket alone."""
        gap = Gap(ticket.depot, ticket.day)
        found = [f"the load on {ticket.depot} ticket {ticket.number}"]
        if gap in self._yard.gaps:
            return found
        day, where = self._yard.during(gap), f"{ticket.depot} on {spoken(ticket.day)}"
        found.append(f"the {ticket.at:%H:%M} load at {where}")
        places = {0: "first", 1: "second", len(day) - 2: "next to last", len(day) - 1: "last"}
        countable = not any(other.void for other in day if other is not ticket)
        if countable and (place := places.get(day.index(ticket))):
            found.append(f"the {place} load weighed at {where}")
        if [other.material for other in day].count(ticket.material) == 1:
            found.append(f"the load of {ticket.material} at {where}")
        return found

    def _withdraw(self, notice: Notice) -> None:
        self._issue(self._after(notice.day), "withdraw", notice)

    def _issue(
        self, day: date, kind: str, about: Notice | None = None, /, **values: object
    ) -> Notice:
        self._notices.append(Notice(day, self._wordings[kind].pop(), values, about))
        return self._notices[-1]

    def _after(self, day: date) -> date:
        """A working day soon after."""
        day += timedelta(self._draw.integer(1, 3))
        return day + timedelta(7 - day.weekday() if day.weekday() > 4 else 0)
