"""Holds, for every variant of the rules. Expected output comes from here; no sandbox sees it."""

from datetime import timedelta

from . import desk, errors, journal, money, policy, report, rules, stock

ASIDE = "set aside"
DAY = timedelta(1)


class Hold:
    def __init__(self, member, tool):
        self.member, self.tool = member, tool
        self.item = self.due = None
        self.lapsed = False


class Desk(desk.Desk):
    def __init__(self):
        super().__init__()
        self.holds = []

    def enter(self, entry):
        super().enter(entry)
        self.go_along_the_shelf()

    def catch_up(self, day):
        while self.holds and self.today < day:
            super().catch_up(self.today + DAY)
            for hold in self.ready():
                if hold.due < self.today:
                    self.lapse(hold)
            self.go_along_the_shelf()
        super().catch_up(day)

    def ready(self):
        return sorted((hold for hold in self.holds if hold.item), key=lambda hold: hold.item.name)

    def deadlines(self):
        return sorted([*self.loans, *self.ready()], key=lambda owner: owner.item.name)

    def holds_of(self, member):
        return {hold.tool: hold for hold in self.holds if hold.member is member}

    def queue(self, tool):
        rank = {
            "placed": lambda hold: 0,
            "tier": lambda hold: hold.member.tier != "plus",
            "loans": lambda hold: len(self.loans.of(hold.member)),
        }[rules.queue]
        return sorted((h for h in self.holds if h.tool == tool and not h.item), key=rank)

    def has_room(self, member, ending=None):
        ready = [h for h in self.ready() if h.member is member and h is not ending]
        taken = len(self.loans.of(member)) + len(ready) * (rules.room == "taken")
        return taken < policy.LOAN_LIMIT[member.tier]

    def release(self, hold):
        if hold.item:
            hold.item.place = stock.SHELF
            hold.item.shelved_on = self.today
        hold.item = None

    def end(self, hold):
        self.release(hold)
        self.holds.remove(hold)

    def go_along_the_shelf(self):
        if not self.holds or (rules.closed == "rests" and not self.opening.is_open(self.today)):
            return
        for item in sorted(self.stock, key=lambda item: item.name):
            if item.place == stock.SHELF:
                self.offer(item)

    def offer(self, item):
        for hold in self.queue(item.tool):
            if self.is_blocked(hold.member):
                if rules.blocked == "dropped":
                    self.end(hold)
                    self.say(f"dropped {hold.member.name} from {hold.tool}")
            elif rules.room == "free" or self.has_room(hold.member):
                hold.item, hold.due, item.place = item, self.pickup_date(), ASIDE
                self.loans.put_off(hold)
                self.say(f"set aside {item.name} for {hold.member.name} until {hold.due}")
                return

    def pickup_date(self):
        day = self.today
        for _ in range(rules.pickup_days):
            day = self.opening.first_open(day + DAY) if rules.window == "open" else day + DAY
        return day

    def lapse(self, hold):
        member = hold.member
        notice = f"lapsed {hold.item.name} for {member.name}"
        if rules.fee == "charged":
            fee = rules.lapse_fee * 100 * (member.fee_year == self.today.year)
            member.fee_year = self.today.year
            member.balance += fee
            notice += f", fee {money.show(fee)}"
        self.say(notice)
        self.end(hold)
        if rules.lapse == "again" and not hold.lapsed:
            hold.lapsed = True
            self.holds.append(hold)

    def on_hold(self, name, tool):
        member, tool = self.members.find(name), self.stock.find_tool(tool)
        errors.refuse_if(self.is_blocked(member), "blocked")
        errors.refuse_if(tool in self.holds_of(member), "already held")
        errors.refuse_if(len(self.holds_of(member)) >= rules.hold_limit, "too many holds")
        if rules.shelf == "refuse":
            errors.refuse_if(self.stock.count(tool, stock.SHELF), stock.SHELF)
        self.holds.append(Hold(member, tool))
        self.say(f"{member.name} holds {tool}")

    def on_cancel(self, name, tool):
        member, tool = self.members.find(name), self.stock._refiled.get(tool, tool)
        errors.refuse_if(tool not in self.holds_of(member), "no hold")
        self.end(self.holds_of(member)[tool])
        self.say(f"{member.name} cancelled {tool}")

    def on_borrow(self, member_name, item_name):
        member, item = self.members.find(member_name), self.stock.find(item_name)
        hold = self.holds_of(member).get(item.tool)
        is_theirs = hold and hold.item is item
        errors.refuse_if(item.place != stock.SHELF and not is_theirs, item.place)
        errors.refuse_if(self.is_blocked(member), "blocked")
        ending = hold if is_theirs or rules.other == "ends" else None
        errors.refuse_if(not self.has_room(member, ending), "no room")
        if ending:
            self.end(hold)
        super().on_borrow(member_name, item_name)

    def on_renew(self, name):
        loan = self.loans.find(self.stock.find(name))
        waiting = [hold.member for hold in self.queue(loan.item.tool)]
        if rules.renewal == "others":
            waiting = [m for m in waiting if m is not loan.member and not self.is_blocked(m)]
        if not waiting or loan.due < self.today or loan.renewals >= policy.RENEWALS:
            super().on_renew(name)
            return
        errors.refuse_if(rules.renewal != "short", "wanted")
        loan.due = self.loans._possible(loan.due + rules.short_days * DAY, loan.member)
        loan.renewals += 1
        self.say(f"renewed {name} until {loan.due}")

    def on_repair(self, name):
        self.take_from_hold(name)
        super().on_repair(name)

    def on_retire(self, name):
        self.take_from_hold(name)
        super().on_retire(name)

    def take_from_hold(self, name):
        for hold in self.ready():
            if hold.item.name == name:
                errors.refuse_if(rules.workshop == "refuse", ASIDE)
                self.release(hold)

    def on_merge(self, old_name, new_name):
        old, new = self.members.find(old_name), self.members.find(new_name)
        for hold in self.holds_of(old).values():
            hold.member = new
        self.end_doubles()
        super().on_merge(old_name, new_name)

    def on_refile(self, old_name, new_name):
        super().on_refile(old_name, new_name)
        for hold in self.holds:
            hold.tool = self.stock.find_tool(hold.tool)
        self.end_doubles()

    def end_doubles(self):
        holds, kept = self.holds[:: 1 if rules.twice == "earlier" else -1], {}
        for hold in sorted(holds, key=lambda hold: not hold.item):
            if kept.setdefault((hold.member, hold.tool), hold) is not hold:
                self.end(hold)

    def on_leave(self, name):
        member = self.members.find(name)
        holds = self.holds_of(member).values()
        if rules.leaving == "refuse" and not (self.loans.of(member) or member.balance):
            errors.refuse_if(any(hold.item for hold in holds), "has holds")
        super().on_leave(name)
        for hold in holds:
            self.end(hold)

    def _put_off(self, affected):
        super()._put_off(self.deadlines())

    def on_remind(self):
        for owner in self.deadlines():
            if 0 <= (owner.due - self.today).days <= policy.REMINDER_DAYS:
                self.say(f"reminded {owner.member.name} of {owner.item.name} by {owner.due}")

    def output(self):
        rows = []
        for tool in self.stock.tools():
            for hold in [h for h in self.ready() if h.tool == tool] + self.queue(tool):
                state = f"has {hold.item.name} until {hold.due}" if hold.item else "waits"
                rows.append(f"  {tool}: {hold.member.name} {state}")
        section = ["Holds", *rows] if rows else []
        return "\n".join([*self.notices, "", *report.lines(self), *section, ""])


journal.FORMS.update(hold=(str, str), cancel=(str, str))
report.PLACES = (stock.SHELF, ASIDE, *report.PLACES[1:])
