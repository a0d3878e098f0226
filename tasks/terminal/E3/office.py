"""What the office did: voids, dockets and notices. It amends the yard to match."""

import textwrap
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

from evalledger.tasks import Draw, fill

from .yard import DEPOTS, PLACES, Gap, Ticket, Yard, spoken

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
        last = [t for t, after in pairwise(exported) if t.day != after.day]
        # A ticket is dealt with once at most, so that no two decisions clash.
        self._last_of_day = self._usable([t for t in last if t.day.weekday() < 4])
        self._others = self._usable([t for t, after in pairwise(exported) if t.day == after.day])

        for _ in range(18):
            self._void(self._others.pop())
        for _ in range(6):
            self._void_and_reinstate(self._others.pop())
        self._announce_closure(yard.shut)
        for wording in draw.sample(WORDINGS["routine"], 5):
            site: dict[str, object] = {"depot": draw.choice(DEPOTS), "place": draw.choice(PLACES)}
            self._notices.append(Notice(draw.choice(yard.days), wording, site, None))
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

    def _usable(self, tickets: list[Ticket]) -> list[Ticket]:
        yard = self._yard
        usable = [ticket for ticket in tickets if ticket.day in yard.middle and yard.counts(ticket)]
        return self._draw.sample(usable, min(len(usable), 40))

    def _settle_gaps(self) -> None:
        """Each day's paper is incomplete. Only on the lost day does that matter."""
        draw, yard = self._draw, self._yard
        lost, recovered = (draw.shuffled(yard.during(gap)) for gap in (yard.lost, yard.recovered))
        self._void(lost.pop())
        self._void(recovered.pop())
        needed = [lost.pop() for _ in range(draw.integer(1, 2 if yard.hard else 3))]
        if yard.hard:
            self._reinstate_by_notice(needed[0])
            self._void_by_notice(recovered.pop(), withdrawals=draw.choice([0, 2]))
            for ticket in needed[1:]:
                self._void_by_notice(ticket, withdrawals=1)
        self.missing = sorted(ticket.number for ticket in needed)
        self.dockets += [*lost, *recovered]

    def _rule_on_tickets(self) -> None:
        for withdrawals in (0, 1):
            self._void_by_notice(self._others.pop(), withdrawals)
            self._reinstate_by_notice(self._others.pop())
            self._on_ticket("refused", self._others.pop())
        for withdrawals in (0, 1, 2):
            ticket = self._last_of_day.pop()
            notice = self._issue(ticket.day + timedelta(1), "void_last", depot=ticket.depot)
            ticket.void = self._withdraw(notice, withdrawals)

    def _sell_a_lorry(self) -> None:
        draw, yard = self._draw, self._yard
        kept = [vehicle for vehicle, (_, last) in yard.fleet.items() if last is None]
        sold, unsold, offered = draw.shuffled(kept[:3])
        yard.sold[sold], other_day = draw.sample(yard.middle[:8], 2)
        for vehicle, day, withdrawals in (sold, yard.sold[sold], 0), (unsold, other_day, 1):
            notice = self._issue(self._after(day), "sold", vehicle=vehicle, day=spoken(day))
            self._withdraw(notice, withdrawals)
        self._issue(draw.choice(yard.middle), "for_sale", vehicle=offered)

    def _find_a_fault(self) -> None:
        draw, yard = self._draw, self._yard
        scale = draw.choice([scale for scale in yard.scales if scale.depot != yard.lost.depot])
        (named,) = (place for place in PLACES if place != scale.place)
        stated, revised = draw.shuffled([draw.choice(yard.middle[:2]), yard.middle[5]])
        last, kg = draw.choice(yard.middle[-3:]), draw.integer(4, 12) * 20
        span = {"first": spoken(stated), "last": spoken(last)}
        fault = self._issue(
            self._after(last), "drift", depot=scale.depot, place=named, kg=kg, **span
        )
        self._issue(self._after(fault.day), "other_scale", fault)
        revision = self._issue(self._after(fault.day), "other_start", fault, first=spoken(revised))
        first = revised if self._withdraw(revision, draw.integer(0, 1)) else stated
        for ticket in yard.tickets:
            if ticket.scale is scale and first <= ticket.day <= last:
                ticket.excess = kg
        sound = draw.choice([other for other in yard.scales if other.depot != scale.depot])
        kg = draw.integer(4, 12) * 20
        self._issue(draw.choice(yard.middle), "sound", depot=sound.depot, place=sound.place, kg=kg)

    def _void(self, ticket: Ticket) -> date:
        ticket.void = True
        return self._record(ticket, "void", ticket.day)

    def _void_and_reinstate(self, ticket: Ticket) -> None:
        self._record(ticket, "reinstate", self._record(ticket, "void", ticket.day))

    def _void_by_notice(self, ticket: Ticket, withdrawals: int) -> None:
        ticket.void = self._withdraw(self._on_ticket("void", ticket), withdrawals)

    def _reinstate_by_notice(self, ticket: Ticket) -> None:
        self._on_ticket("reinstate", ticket, self._record(ticket, "void", ticket.day))

    def _record(self, ticket: Ticket, action: str, since: date) -> date:
        day = self._after(since)
        at = f"{day} {self._draw.integer(10, 16)}:{self._draw.integer(10, 59)}"
        self.events.append((ticket.depot, ticket.number, at, action))
        return day

    def _announce_closure(self, gap: Gap) -> Notice:
        return self._issue(gap.day - timedelta(7), "shut", depot=gap.depot, day=spoken(gap.day))

    def _on_ticket(self, kind: str, ticket: Ticket, since: date | None = None) -> Notice:
        day = self._after(since or ticket.day)
        return self._issue(day, kind, depot=ticket.depot, ticket=ticket.number)

    def _withdraw(self, notice: Notice, times: int = 1) -> bool:
        """Withdraws it, then that withdrawal, and so on. Returns whether it stands in the end."""
        for _ in range(times):
            notice = self._issue(self._after(notice.day), "withdraw", notice)
        return times % 2 == 0

    def _issue(
        self, day: date, kind: str, about: Notice | None = None, /, **values: object
    ) -> Notice:
        self._notices.append(Notice(day, self._draw.choice(WORDINGS[kind]), values, about))
        return self._notices[-1]

    def _after(self, day: date) -> date:
        """A working day soon after."""
        day += timedelta(self._draw.integer(1, 3))
        return day + timedelta(7 - day.weekday() if day.weekday() > 4 else 0)
