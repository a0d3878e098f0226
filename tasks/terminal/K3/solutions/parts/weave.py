"""Makes the existing modules aware of holds."""

from pathlib import Path


def edit(module, first, new, last=""):
    """Replaces the text from `first` to `last`. In `new`, `...` stands for that text."""
    path = Path(f"toolshed/{module}.py")
    source = path.read_text()
    start = source.index(first)
    end = source.index(last, start) + len(last) if last else start + len(first)
    path.write_text(source[:start] + new.replace("...", source[start:end]) + source[end:])


def in_method(*lines):
    return "\n        ".join(lines)


edit("journal", '    "close"', '    "hold": (str, str),\n    "cancel": (str, str),\n...')
edit("stock", "OUT =", 'ASIDE = "set aside"\n...')
edit("stock", "self._refiled.get(name, name)", "self.present_name(name)")
edit(
    "stock",
    "def find_tool",
    "def present_name(self, tool):\n        return self._refiled.get(tool, tool)\n\n    ...",
)
edit("loans", "def renew(self, loan", "..., days")
edit("loans", "self._due_after(loan.due, loan.member", "..., days")
edit("loans", "def _due_after(self, day, member", "..., days=policy.LOAN_DAYS")
edit("loans", "timedelta(policy.LOAN_DAYS)", "timedelta(days)")
edit("report", "stock.SHELF, ", "...stock.ASIDE, ")
edit("report", "    for title", '    sections["Holds"] = list(_holds(desk))\n...')
edit(
    "report",
    "def _loans",
    """def _holds(desk):
    for tool in desk.stock.tools():
        for hold in desk.holds.ready():
            if hold.tool == tool:
                yield f"{tool}: {hold.member.name} has {hold.item.name} until {hold.due}"
        for hold in desk.holds.queue(tool):
            yield f"{tool}: {hold.member.name} waits"


...""",
)

edit("desk", "errors, ", "...holds, ")
for first, last, *lines in [
    ("loans.Loans(self.opening)", "", "...", "self.holds = holds.Holds(self.opening, self.loans)"),
    ('{reason}")', "", "...", "self._set_aside()"),
    (
        "events = [",
        "self.today = day",
        "self.today = self.today or day",
        "while self.today < day:",
        "    self.today += timedelta(1)",
        "    self._morning()",
    ),
    ("self.members.merge(", "", 'self.holds.replace("member", old, new)', "..."),
    ("self.stock.refile(", "", 'self.holds.replace("tool", old, new)', "..."),
    (
        "self.members.remove(",
        "",
        "ready = any(hold.item for hold in self.holds.of(member))",
        'errors.refuse_if(policy.READY_HOLD_STOPS_LEAVING and ready, "has holds")',
        "for hold in self.holds.of(member):",
        "    self.holds.end(hold)",
        "...",
    ),
    ("on_repair", "find(name)", "on_repair(self, name):", "item = self._for_the_workshop(name)"),
    ("on_retire", "find(name)", "on_retire(self, name):", "item = self._for_the_workshop(name)"),
    (
        "self.stock.find(item_name)",
        '"no room")',
        "self.stock.find(item_name)",
        "hold = self.holds.find(member, item.tool)",
        "collecting = hold is not None and hold.item is item",
        "errors.refuse_if(item.place != stock.SHELF and not collecting, item.place)",
        'errors.refuse_if(self.is_blocked(member), "blocked")',
        "ending = hold if collecting or policy.ANY_ITEM_ENDS_HOLD else None",
        'errors.refuse_if(not self._has_room(member, ending), "no room")',
        "if ending:",
        "    self.holds.end(hold)",
    ),
    (
        "self.loans.renew(loan)",
        "",
        "days = policy.SHORT_RENEWAL_DAYS if self._is_wanted(loan) else policy.LOAN_DAYS",
        'errors.refuse_if(days is None, "wanted")',
        "self.loans.renew(loan, days)",
    ),
    ("fee = policy.LOST", "+= fee", "fee = self._incur(member, policy.LOST_FEE_CENTS)"),
    ("_put_off(self.loans.of(new))", "", "_put_off(self._deadlines())"),
    ("_put_off(self.loans.of(member))", "", "_put_off(self._deadlines())"),
    ("_put_off(self.loans)", "", "_put_off(self._deadlines())"),
    ("on_remind(self):", "self.loans", "on_remind(self):", "for loan in self._deadlines()"),
]:
    edit("desk", first, in_method(*lines), last)
