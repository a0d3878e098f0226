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
            self.item.shelved_on = None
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
        hold.item, hold.due, item.place = item, due, stock.ASIDE
        self._loans.put_off(hold)

    def replace(self, field, old, new):
        """Gives the holds of one member, or on one tool, to another."""
        for hold in self._placed:
            if getattr(hold, field) == old:
                setattr(hold, field, new)
        ranked = self._placed[::-1] if policy.NEWER_HOLD_STAYS else self._placed
        seen = set()
        for hold in sorted(ranked, key=lambda hold: hold.item is None):
            if (hold.member, hold.tool) in seen:
                self.end(hold)
            seen.add((hold.member, hold.tool))
