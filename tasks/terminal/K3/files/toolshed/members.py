"""Who belongs, and under which names."""

from . import errors


class Member:
    def __init__(self, name, tier):
        self.name = name
        self.tier = tier
        self.balance = 0  # Fines reach it only when a loan ends.
        self.fee_year = 0
        self.absences = []

    def is_away(self, day):
        return any(first <= day <= last for first, last in self.absences)


class Members:
    def __init__(self):
        self._by_name = {}

    def __iter__(self):
        return (member for name, member in sorted(self._by_name.items()) if name == member.name)

    def find(self, name):
        errors.refuse_if(name not in self._by_name, "unknown member")
        return self._by_name[name]

    def join(self, name, tier):
        errors.refuse_if(name in self._by_name, "name taken")
        self._by_name[name] = Member(name, tier)

    def merge(self, old, new):
        new.balance += old.balance
        new.absences += old.absences
        new.fee_year = max(new.fee_year, old.fee_year)
        self._by_name = {n: new if m is old else m for n, m in self._by_name.items()}

    def remove(self, member):
        self._by_name = {n: m for n, m in self._by_name.items() if m is not member}
