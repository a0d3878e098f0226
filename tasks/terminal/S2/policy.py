"""The policy that a seed gives: its text, and the decision that it requires for a message."""

import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from evalledger.tasks import Draw, fill, texts

from .accounts import PLANS, Account, Contact, Invoice

HIDDEN = texts(Path(__file__).with_name("hidden"))
_FIXED_PRIORITY = {"security": 1, "verify": 3, "close": 4}
_BY_KIND = {"nothing": "close", "intrusion": "security", "question": "support"}


@dataclass(eq=False)
class Message:
    kind: str
    day: date
    address: str
    account: Account | None = None
    contact: Contact | None = None
    authentic: bool = True
    invoice: Invoice | None = None
    withdrawn: bool = False
    text: str = ""
    about: "Message | None" = None
    remark: str = ""
    """On how to do the triage."""
    improper: bool = False
    shown_as: str | None = None
    local_day: int = 0
    """How many days the sender's calendar is ahead of UTC's."""


class Decision(NamedTuple):
    queue: str
    priority: str
    refund_cents: int


def dollars(cents: int) -> str:
    return f"${cents // 100}.{cents % 100:02}"


class Policy:
    def __init__(self, draw: Draw, hard: bool) -> None:
        self.hard = hard
        self.monday = date(2025, 3, 3) + timedelta(weeks=draw.integer(0, 36))
        self.window = draw.choice([14, 21, 28])
        self.longer_window = self.window + draw.choice([14, 21])
        self.limit = draw.integer(6, 9) * 5000
        self.lower_limit = self.limit - 10000
        self.grace, self.recent = draw.choice([14, 21, 28]), draw.choice([10, 14, 20])
        self.limit_day, self.basic_day = self.monday + timedelta(1), self.monday + timedelta(2)
        self.priorities = {
            "outage": draw.choice([(3, 2, 1), (2, 1, 1)]),
            "refund": draw.choice([(4, 3, 2), (4, 3, 3)]),
            "change": draw.choice([(4, 3, 2), (3, 2, 2)]),
            "fault": draw.choice([(4, 3, 2), (4, 2, 2)]),
            "question": draw.choice([(4, 3, 3), (4, 3, 2)]),
        }

    def files(self) -> dict[str, str]:
        rows = (
            f"| {kind} | {' | '.join(f'P{step}' for step in steps)} |"
            for kind, steps in self.priorities.items()
        )
        values = {
            **vars(self),
            "priorities": "\n".join(rows),
            "limit": dollars(self.limit),
            "lower_limit": dollars(self.lower_limit),
            "long_ago": self.monday - timedelta(140),
            "last_month": self.monday - timedelta(35),
            "next_week": self.monday + timedelta(7),
        }
        parts = tomllib.loads(HIDDEN["policy.toml"])["hard" if self.hard else "standard"]
        filled = {name: fill(part, **values) for name, part in parts.items()}
        files = {"policy/triage.md": fill(HIDDEN["triage.md"], **values, **filled)}
        if self.hard:
            files["policy/changes.md"] = fill(HIDDEN["changes.md"], **values)
        return files

    def decide(self, message: Message) -> Decision:
        day, contact = message.day, message.contact
        listed = contact and contact.first <= day <= (contact.last or day)
        account = message.account if listed and message.authentic else None
        level = self._level(account, day) if account else "basic"
        due = self._refund(message, level)
        queue = self._queue(message, contact.role if contact and account else None, due)
        if queue in _FIXED_PRIORITY:
            return Decision(queue, f"P{_FIXED_PRIORITY[queue]}", 0)
        priority = self.priorities[message.kind][PLANS.index(level)]
        if self.hard and account and priority > 2 and self._keeps_writing(account, day):
            priority -= 1
        return Decision(queue, f"P{priority}", due)

    def _queue(self, message: Message, role: str | None, due: int) -> str:
        kind = "nothing" if message.withdrawn else message.kind
        if kind in _BY_KIND:
            return _BY_KIND[kind]
        if role and kind in ("outage", "fault"):
            return "engineering"
        if kind == "change" and role == "owner":
            return "accounts"
        if kind == "refund" and role in ("owner", "billing"):
            lowered = self.hard and message.day >= self.limit_day
            return "approvals" if due > (self.lower_limit if lowered else self.limit) else "billing"
        return "verify"

    def _level(self, account: Account, day: date) -> str:
        while account.billed_to:
            account = account.billed_to
        unpaid = (i for i in account.invoices if not i.disputed and (i.paid or date.max) > day)
        if self.hard and any((day - invoice.due).days > self.grace for invoice in unpaid):
            return "basic"
        return max(row for row in account.plans if row[0] <= day)[1]

    def _refund(self, message: Message, level: str) -> int:
        invoice, account = message.invoice, message.account
        if not (invoice and invoice.paid and account and invoice in account.invoices):
            return 0
        longer = self.hard and not (level == "basic" and message.day >= self.basic_day)
        if (message.day - invoice.paid).days > (self.longer_window if longer else self.window):
            return 0
        return invoice.cents - sum(invoice.refunds)

    def _keeps_writing(self, account: Account, day: date) -> bool:
        ages = [(day - opened).days for opened, queue in account.tickets if queue != "close"]
        return sum(1 <= age <= self.recent for age in ages) >= 2
