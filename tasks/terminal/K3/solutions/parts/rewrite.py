"""The whole package again, from the two documents alone. Fines are added up a day at a time."""

import itertools
import re
from datetime import date, timedelta
from types import SimpleNamespace as Record

from . import policy as p

SHELF, ASIDE, WORKSHOP = "on the shelf", "set aside", "in the workshop"
FORM = re.compile(
    r"(\S+) ((?:join|tier) \S+ (?:basic|plus)|(?:charge|pay) \S+ \d+\.\d\d|remind|count"
    r"|(?:merge|refile|add|borrow|hold|cancel) \S+ \S+|away \S+ \S+ \S+"
    r"|(?:leave|watch|repair|mend|retire|renew|return|close) \S+)"
)


class No(Exception):
    pass


def need(condition, reason):
    if not condition:
        raise No(reason)


def dollars(cents):
    return f"${cents / 100:.2f}"


class Shed:
    def __init__(self):
        self.day, self.said, self.shut, self.who, self.things, self.holds = None, [], [], {}, {}, []
        self.tools = {}

    def say(self, text):
        self.said.append(f"{self.day} {text}")

    def open_from(self, day, skip=0):
        days = (day + timedelta(n) for n in itertools.count())
        opened = (d for d in days if f"{d:%A}" not in p.CLOSED_ON and d not in self.shut)
        return next(itertools.islice(opened, skip, None))

    def deadline(self, m, day):
        day = self.open_from(day)
        return self.deadline(m, day + timedelta(1)) if day in m.away else day

    def move_deadlines(self):
        for i in self.items("out", ASIDE):
            if self.day <= i.date < self.deadline(i.member, i.date):
                i.date = self.deadline(i.member, i.date)
                self.say(f"moved {i.name} to {i.date}")

    def end_doubles(self):
        ranked = self.holds[::-1] if p.NEWER_HOLD_STAYS else self.holds
        ranked = sorted(ranked, key=lambda h: not h.item)
        for place, h in enumerate(ranked):
            if any(o.tool == h.tool and o.member is h.member for o in ranked[:place]):
                self.end(h)

    def items(self, *places, **same):
        found = [self.things[name] for name in sorted(self.things)]
        found = [i for i in found if not places or i.place in places]
        return [i for i in found if all(getattr(i, key) == value for key, value in same.items())]

    def member(self, name):
        need(name in self.who, "unknown member")
        return self.who[name]

    def item(self, name):
        need(name in self.things, "unknown item")
        return self.things[name]

    def held(self, m, tool=None):
        return [h for h in self.holds if h.member is m and tool in (None, h.tool)]

    def queue(self, tool):
        def rank(h):
            loans = len(self.items("out", member=h.member))
            return p.PLUS_FIRST * (h.member.tier == "basic") + p.FEWEST_LOANS_FIRST * loans

        return sorted((h for h in self.holds if h.tool == tool and not h.item), key=rank)

    def room(self, m, ending=()):
        aside = [h for h in self.held(m) if p.HOLDS_TAKE_ROOM and h.item and h not in ending]
        return len(self.items("out", member=m) + aside) < p.LOAN_LIMIT[m.tier]

    def end(self, hold):
        self.holds = [h for h in self.holds if h is not hold]
        if hold.item:
            hold.item.place, hold.item.since = SHELF, self.day

    def fee(self, m, cents):
        cents *= self.day.year in m.years
        m.years.add(self.day.year)
        m.owes += cents
        return f", fee {dollars(cents)}"

    def morning(self):
        for i in self.items("out"):
            if i.date < self.day == self.open_from(self.day):
                i.fine += p.FINE_CENTS
                i.member.owes += p.FINE_CENTS
            if (self.day - i.date).days == p.LOST_DAYS:
                i.place, fee = "lost", self.fee(i.member, p.LOST_FEE_CENTS)
                self.say(f"wrote off {i.name} lent to {i.member.name}{fee}")
        for i in self.items(SHELF, watched=True):
            if (self.day - i.since).days >= p.IDLE_DAYS:
                i.place = WORKSHOP
                self.say(f"sent {i.name} to the workshop")
        for i in self.items(ASIDE, date=self.day - timedelta(1)):
            fee = self.fee(i.member, p.LAPSE_FEE_DOLLARS * 100) if p.LAPSE_FEE_DOLLARS else ""
            self.say(f"lapsed {i.name} for {i.member.name}{fee}")
            (hold,) = self.held(i.member, i.tool)
            self.end(hold)
            if hold.chances:
                self.holds.append(Record(member=i.member, tool=i.tool, item=None, chances=0))
        self.shelf()

    def shelf(self):
        resting = p.REST_WHEN_CLOSED and self.open_from(self.day) > self.day
        for i in [] if resting else self.items(SHELF):
            for h in self.queue(i.tool):
                blocked = h.member.owes >= p.BLOCK_CENTS
                if blocked and p.DROP_BLOCKED:
                    self.end(h)
                    self.say(f"dropped {h.member.name} from {h.tool}")
                if blocked or (p.HOLDS_TAKE_ROOM and not self.room(h.member)):
                    continue
                skip = p.PICKUP_DAYS - 1 if p.PICKUP_IN_OPEN_DAYS else 0
                i.date = self.open_from(self.day + timedelta(p.PICKUP_DAYS - skip), skip)
                i.date = self.deadline(h.member, i.date)
                h.item, i.place, i.member = i, ASIDE, h.member
                self.say(f"set aside {i.name} for {h.member.name} until {i.date}")
                break

    def do_join(self, name, tier):
        need(name not in self.who, "name taken")
        self.who[name] = Record(name=name, tier=tier, owes=0, years=set(), away=set(), key=object())

    def do_tier(self, name, tier):
        self.member(name).tier = tier

    def do_merge(self, *names):
        old, new = map(self.member, names)
        need(old is not new, "same member")
        for h in self.held(old):
            h.member = new
        self.end_doubles()
        new.away |= old.away
        for i in self.items(member=old):
            i.member = new
        new.owes, new.years = new.owes + old.owes, new.years | old.years
        self.who.update({name: new for name, m in self.who.items() if m is old})
        self.say(f"merged {old.name} into {new.name}")

    def do_away(self, name, *days):
        m, (first, last) = self.member(name), map(date.fromisoformat, days)
        need(first > self.day, "too late")
        need(first <= last, "backwards")
        m.away |= {first + timedelta(n) for n in range((last - first).days + 1)}

    def do_refile(self, *names):
        old, new = map(self.tools.get, names)
        need(old and new, "unknown tool")
        need(old != new, "same tool")
        self.tools.update({name: new for name, tool in self.tools.items() if tool == old})
        for one in self.items() + self.holds:
            one.tool = self.tools[one.tool]
        self.end_doubles()
        self.say(f"refiled {old} as {new}")

    def do_watch(self, name):
        self.item(name).watched = True

    def do_leave(self, name):
        m = self.member(name)
        need(not self.items("out", member=m), "has loans")
        need(not m.owes, "owes money")
        need(not (p.READY_HOLD_STOPS_LEAVING and self.items(ASIDE, member=m)), "has holds")
        for h in self.held(m):
            self.end(h)
        self.who = {name: other for name, other in self.who.items() if other is not m}
        self.say(f"{m.name} left")

    def do_charge(self, name, amount):
        self.member(name).owes += round(float(amount) * 100)

    def do_pay(self, name, amount):
        m, cents = self.member(name), round(float(amount) * 100)
        need(cents <= m.owes, "too much")
        m.owes -= cents
        self.say(f"{m.name} paid {dollars(cents)}")

    def do_add(self, name, tool):
        need(name not in self.things, "name taken")
        i = self.things[name] = Record(name=name, place=SHELF, uses=0, member=None, watched=False)
        i.tool, i.since = self.tools.setdefault(tool, tool), self.day

    def move(self, name, to, *sources):
        i = self.item(name)
        if i.place == ASIDE and SHELF in sources and p.WORKSHOP_TAKES_ASIDE:
            self.held(i.member, i.tool)[0].item, i.place = None, SHELF
        need(i.place in sources, i.place)
        i.place, i.since = to, self.day

    def do_repair(self, name):
        self.move(name, WORKSHOP, SHELF)

    def do_mend(self, name):
        self.move(name, SHELF, WORKSHOP)
        self.item(name).uses = 0

    def do_retire(self, name):
        self.move(name, "retired", SHELF, WORKSHOP, "lost")

    def do_count(self):
        self.say(f"counted {len(self.items(SHELF))} on the shelf")

    def do_borrow(self, who, name):
        m, i = self.member(who), self.item(name)
        need(i.place == SHELF or (i.place == ASIDE and i.member is m), i.place)
        need(m.owes < p.BLOCK_CENTS, "blocked")
        ending = [h for h in self.held(m, i.tool) if h.item is i or p.ANY_ITEM_ENDS_HOLD]
        need(self.room(m, ending), "no room")
        for h in ending:
            self.end(h)
        i.place, i.member, i.fine, i.renewed = "out", m, 0, 0
        i.date = self.deadline(m, self.day + timedelta(p.LOAN_DAYS))
        self.say(f"lent {name} to {m.name} until {i.date}")

    def do_renew(self, name):
        i = self.item(name)
        need(i.place == "out", "not out")
        need(self.day <= i.date, "overdue")
        need(i.renewed < 2, "no renewals left")
        wanted = any(
            not p.ONLY_OTHERS_WANT or (h.member is not i.member and h.member.owes < p.BLOCK_CENTS)
            for h in self.queue(i.tool)
        )
        need(not wanted or p.SHORT_RENEWAL_DAYS, "wanted")
        days = p.SHORT_RENEWAL_DAYS if wanted else p.LOAN_DAYS
        i.date = self.deadline(i.member, i.date + timedelta(days))
        i.renewed += 1
        self.say(f"renewed {name} until {i.date}")

    def do_return(self, name):
        i = self.item(name)
        need(i.place in ("out", "lost"), "not out")
        fine = f", fine {dollars(i.fine)}" if i.fine else ""
        self.say(f"found {name}" if i.place == "lost" else f"returned {name}{fine}")
        i.uses += i.place == "out"
        i.place, i.since = WORKSHOP if i.uses == 4 else SHELF, self.day

    def do_close(self, text):
        day = date.fromisoformat(text)
        need(day > self.day, "too late")
        self.shut.append(day)

    def do_remind(self):
        for i in self.items("out", ASIDE):
            if (i.date - self.day).days in range(p.REMINDER_DAYS + 1):
                self.say(f"reminded {i.member.name} of {i.name} by {i.date}")

    def do_hold(self, name, tool):
        m, tool = self.member(name), self.tools.get(tool)
        need(tool, "unknown tool")
        need(m.owes < p.BLOCK_CENTS, "blocked")
        need(not self.held(m, tool), "already held")
        need(len(self.held(m)) < p.HOLD_LIMIT, "too many holds")
        need(not (p.NO_HOLD_IF_SHELVED and self.items(SHELF, tool=tool)), SHELF)
        self.holds.append(Record(member=m, tool=tool, item=None, chances=p.SECOND_CHANCE))
        self.say(f"{m.name} holds {tool}")

    def do_cancel(self, name, tool):
        m, tool = self.member(name), self.tools.get(tool, tool)
        need(self.held(m, tool), "no hold")
        self.end(*self.held(m, tool))
        self.say(f"{m.name} cancelled {tool}")

    def report(self):
        rows = {"Stock": [], "Members": [], "Loans": [], "Holds": []}
        for tool in sorted({i.tool for i in self.items()}):
            places = SHELF, ASIDE, "out", WORKSHOP, "lost", "retired"
            counts = [f"{n} {at}" for at in places if (n := len(self.items(at, tool=tool)))]
            rows["Stock"].append(f"{tool}: {', '.join(counts)}")
            for i in self.items(ASIDE, tool=tool):
                rows["Holds"].append(f"{tool}: {i.member.name} has {i.name} until {i.date}")
            rows["Holds"] += [f"{tool}: {h.member.name} waits" for h in self.queue(tool)]
        for m in map(self.member, sorted({m.name for m in self.who.values()})):
            blocked = ", blocked" * (m.owes >= p.BLOCK_CENTS)
            rows["Members"].append(f"{m.name} ({m.tier}) owes {dollars(m.owes)}{blocked}")
        rows["Loans"] = [f"{i.name}: {i.member.name} until {i.date}" for i in self.items("out")]
        return ["\n  ".join([title, *lines]) for title, lines in rows.items() if lines]


def run(text):
    shed = Shed()
    for line in filter(None, (" ".join(s.split("#")[0].split()) for s in text.splitlines())):
        entry = FORM.fullmatch(line)
        if not entry or (day := date.fromisoformat(entry[1])) < (shed.day or day):
            raise ValueError(line)
        shed.day = shed.day or day
        while shed.day < day:
            shed.day += timedelta(1)
            shed.morning()
        verb, *words = entry[2].split()
        try:
            getattr(shed, f"do_{verb}")(*words)
        except No as reason:
            shed.say(f"refused {entry[2]}: {reason}")
        shed.move_deadlines()
        shed.shelf()
    return "\n".join([*shed.said, "", *shed.report(), ""])
