"""Applies entries to the books. An entry of the kind `x` is handled by `on_x`."""

from datetime import timedelta

from . import errors, loans, members, money, opening, policy, stock


class Desk:
    def __init__(self):
        self.today = None
        self.notices = []
        self.opening = opening.Opening()
        self.members = members.Members()
        self.stock = stock.Stock()
        self.loans = loans.Loans(self.opening)

    def enter(self, entry):
        self.catch_up(entry.day)
        try:
            getattr(self, f"on_{entry.verb}")(*entry.arguments)
        except errors.Refused as reason:
            self.say(f"refused {entry.text}: {reason}")
        self.stock.date_the_shelf(self.today)

    def catch_up(self, day):
        events = [(loan.lost_on, 0, loan.item.name, self._write_off, loan) for loan in self.loans]
        for item, stale_on in self.stock.standing():
            morning = max(stale_on, self.today + timedelta(1))
            events.append((morning, 1, item.name, self._send_away, item))
        for morning, _, _, happen, subject in sorted(events):
            if morning <= day:
                self.today = morning
                happen(subject)
        self.today = day

    def say(self, notice):
        self.notices.append(f"{self.today} {notice}")

    def owed(self, member):
        running = sum(self.loans.fine(loan, self.today) for loan in self.loans.of(member))
        return member.balance + running

    def is_blocked(self, member):
        return self.owed(member) >= policy.BLOCK_CENTS

    # Members

    def on_join(self, name, tier):
        self.members.join(name, tier)

    def on_tier(self, name, tier):
        self.members.find(name).tier = tier

    def on_merge(self, old_name, new_name):
        old, new = self.members.find(old_name), self.members.find(new_name)
        errors.refuse_if(old is new, "same member")
        for loan in self.loans.of(old):
            loan.member = new
        self.members.merge(old, new)
        self.say(f"merged {old.name} into {new.name}")
        self._put_off(self.loans.of(new))

    def on_away(self, name, first, last):
        member = self.members.find(name)
        errors.refuse_if(first <= self.today, "too late")
        errors.refuse_if(last < first, "backwards")
        member.absences.append((first, last))
        self._put_off(self.loans.of(member))

    def on_leave(self, name):
        member = self.members.find(name)
        errors.refuse_if(self.loans.of(member), "has loans")
        errors.refuse_if(member.balance, "owes money")
        self.members.remove(member)
        self.say(f"{member.name} left")

    def on_charge(self, name, cents):
        self.members.find(name).balance += cents

    def on_pay(self, name, cents):
        member = self.members.find(name)
        errors.refuse_if(cents > self.owed(member), "too much")
        member.balance -= cents
        self.say(f"{member.name} paid {money.show(cents)}")

    # Stock

    def on_add(self, name, tool):
        self.stock.add(name, tool)

    def on_refile(self, old_name, new_name):
        old, new = self.stock.find_tool(old_name), self.stock.find_tool(new_name)
        errors.refuse_if(old == new, "same tool")
        self.stock.refile(old, new)
        self.say(f"refiled {old} as {new}")

    def on_watch(self, name):
        self.stock.find(name).watched = True

    def _send_away(self, item):
        item.place = stock.WORKSHOP
        item.shelved_on = None
        self.say(f"sent {item.name} to the workshop")

    def on_repair(self, name):
        item = self.stock.find(name)
        errors.refuse_if(item.place != stock.SHELF, item.place)
        item.place = stock.WORKSHOP

    def on_mend(self, name):
        item = self.stock.find(name)
        errors.refuse_if(item.place != stock.WORKSHOP, item.place)
        item.mend()

    def on_retire(self, name):
        item = self.stock.find(name)
        errors.refuse_if(item.place in (stock.OUT, stock.RETIRED), item.place)
        item.place = stock.RETIRED

    def on_count(self):
        self.say(f"counted {sum(item.place == stock.SHELF for item in self.stock)} on the shelf")

    # Loans

    def on_borrow(self, member_name, item_name):
        member, item = self.members.find(member_name), self.stock.find(item_name)
        errors.refuse_if(item.place != stock.SHELF, item.place)
        errors.refuse_if(self.is_blocked(member), "blocked")
        errors.refuse_if(len(self.loans.of(member)) >= policy.LOAN_LIMIT[member.tier], "no room")
        item.place = stock.OUT
        loan = self.loans.start(item, member, self.today)
        self.say(f"lent {item.name} to {member.name} until {loan.due}")

    def on_renew(self, name):
        loan = self.loans.find(self.stock.find(name))
        errors.refuse_if(loan.due < self.today, "overdue")
        errors.refuse_if(loan.renewals >= policy.RENEWALS, "no renewals left")
        self.loans.renew(loan)
        self.say(f"renewed {name} until {loan.due}")

    def on_return(self, name):
        item = self.stock.find(name)
        if item.place == stock.LOST:
            item.place = stock.SHELF
            self.say(f"found {name}")
            return
        fine = self.loans.end(self.loans.find(item), self.today)
        item.take_back()
        self.say(f"returned {name}" + (f", fine {money.show(fine)}" if fine else ""))

    def _write_off(self, loan):
        member = loan.member
        self.loans.end(loan, self.today)
        loan.item.place = stock.LOST
        fee = policy.LOST_FEE_CENTS if member.fee_year == self.today.year else 0
        member.fee_year = self.today.year
        member.balance += fee
        self.say(f"wrote off {loan.item.name} lent to {member.name}, fee {money.show(fee)}")

    # The calendar

    def on_close(self, day):
        errors.refuse_if(day <= self.today, "too late")
        self.opening.closures.add(day)
        self._put_off(self.loans)

    def _put_off(self, affected):
        for loan in affected:
            if loan.due >= self.today and self.loans.put_off(loan):
                self.say(f"moved {loan.item.name} to {loan.due}")

    def on_remind(self):
        for loan in self.loans:
            if self.today <= loan.due <= self.today + timedelta(policy.REMINDER_DAYS):
                self.say(f"reminded {loan.member.name} of {loan.item.name} by {loan.due}")
