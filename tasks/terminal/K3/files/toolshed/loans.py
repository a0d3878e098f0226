"""What is out, with whom, and what it is costing them."""

from datetime import timedelta

from . import errors, policy


class Loan:
    def __init__(self, item, member, due):
        self.item = item
        self.member = member
        self.due = due
        self.renewals = 0

    @property
    def lost_on(self):
        return self.due + timedelta(policy.LOST_DAYS)


class Loans:
    def __init__(self, opening):
        self._opening = opening
        self._by_item = {}

    def __iter__(self):
        return iter([self._by_item[name] for name in sorted(self._by_item)])

    def of(self, member):
        return [loan for loan in self if loan.member is member]

    def find(self, item):
        errors.refuse_if(item.name not in self._by_item, "not out")
        return self._by_item[item.name]

    def start(self, item, member, day):
        loan = self._by_item[item.name] = Loan(item, member, self._due_after(day, member))
        return loan

    def renew(self, loan):
        loan.due = self._due_after(loan.due, loan.member)
        loan.renewals += 1

    def end(self, loan, day):
        """Puts the fine on the member's balance, and returns it."""
        del self._by_item[loan.item.name]
        fine = self.fine(loan, day)
        loan.member.balance += fine
        return fine

    def fine(self, loan, day):
        return policy.FINE_CENTS * self._opening.open_days(loan.due, day)

    def put_off(self, loan):
        """Whether its due date had to move."""
        before, loan.due = loan.due, self._possible(loan.due, loan.member)
        return loan.due != before

    def _due_after(self, day, member):
        return self._possible(day + timedelta(policy.LOAN_DAYS), member)

    def _possible(self, day, member):
        while member.is_away(day) or not self._opening.is_open(day):
            day += timedelta(1)
        return day
