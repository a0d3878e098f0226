"""Who is waiting for what, and what is set aside for them."""

from datetime import timedelta

from . import policy, stock


class Hold:
    def __init__(self, member, tool, lapsed):
        self.member = member
        self.tool = tool
        self.lapsed = lapsed
        self.item = None
        self.due = None

    def release(self):
        if self.item:
            self.item.place = stock.SHELF
        self.item = self.due = None


class Holds:
    def __init__(self, opening, loans):
        self._opening = opening
        self._loans = loans
        self._placed = []

    def of(self, member):
        return [hold for hold in self._placed if hold.member is member]

    def find(self, member, tool):
        return next((hold for hold in self.of(member) if hold.tool == tool), None)

    def ready(self):
        return sorted((hold for hold in self._placed if hold.item), key=lambda h: h.item.name)

    def queue(self, tool):
        waiting = [hold for hold in self._placed if hold.tool == tool and not hold.item]
        if policy.PLUS_FIRST:
            waiting.sort(key=lambda hold: hold.member.tier == "basic")
        if policy.FEWEST_LOANS_FIRST:
            waiting.sort(key=lambda hold: len(self._loans.of(hold.member)))
        return waiting

    def place(self, member, tool, lapsed=False):
        self._placed.append(Hold(member, tool, lapsed))

    def end(self, hold):
        hold.release()
        self._placed.remove(hold)

    def set_aside(self, hold, item, today):
        due = today + timedelta(policy.PICKUP_DAYS)
        if policy.PICKUP_IN_OPEN_DAYS:
            while self._opening.open_days(today, due) < policy.PICKUP_DAYS:
                due += timedelta(1)
        hold.item, hold.due, item.place = item, self._opening.first_open(due), stock.ASIDE

    def merge(self, old, new):
        def claim(hold):
            order = hold.member is old if policy.MERGE_KEEPS_OWN else self._placed.index(hold)
            return hold.item is None, order

        for hold in self.of(old):
            if own := self.find(new, hold.tool):
                self.end(max(hold, own, key=claim))
            hold.member = new
