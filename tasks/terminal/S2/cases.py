"""Who writes in, and how their records stand. What follows from that is left to the policy."""

import tomllib
from datetime import timedelta

from evalledger.tasks import Draw

from .accounts import PLANS, Account, Books
from .policy import HIDDEN, Message, Policy

MAIL = tomllib.loads(HIDDEN["mail.toml"])
_PAID_PLANS = PLANS[1:]


class Cases:
    def __init__(self, draw: Draw, policy: Policy, more: dict[str, list[str]]) -> None:
        """`more` has further wordings, by kind. No wording is used twice."""
        self._draw, self._policy = draw, policy
        self._unused = {
            kind: draw.shuffled([*wordings, *more.get(kind, [])])
            for kind, wordings in MAIL["requests"].items()
        }
        self.books = Books(draw.fork("books"), policy.monday)
        self.messages: list[Message] = []
        self._everyday()
        self._senders()
        self._refunds()
        self._plant()
        for _ in range(12):
            self.books.open(draw.choice(PLANS))

    def _everyday(self) -> None:
        for kind in ("intrusion", "nothing", "question", "outage", "fault", "change"):
            self._write(kind, plan=self._draw.choice(PLANS))
        message, account = self._write("outage", plan="basic")
        since = message.day + timedelta(self._draw.integer(1, 3))
        account.plans.append((since, "enterprise"))

    def _senders(self) -> None:
        draw = self._draw
        self._write("change", role=draw.choice(["billing", "member"]))
        for kind in draw.sample(["intrusion", "outage", "change", "question"], 2):
            message, _ = self._write(kind)
            message.address, message.contact = message.address.replace("-", ""), None
        for days_ago in (0, draw.integer(1, 40)):
            message, account = self._write(self._any("change", "fault"))
            account.contacts["owner"].last = message.day - timedelta(days_ago)

    def _refunds(self) -> None:
        draw, policy = self._draw, self._policy
        window = policy.longer_window if policy.hard else policy.window
        large = policy.limit + draw.integer(100, 4000)
        self._refund(window + draw.integer(1, 9), large)
        self._refund(window - draw.integer(0, 3), large + draw.integer(1, 4000))
        self._refund(draw.integer(5, 12), role=draw.choice(["member", "owner"]))
        refunded = [draw.integer(40, 60) * 100, draw.integer(100, 120) * 100]
        self._refund(draw.integer(5, 12), large - draw.integer(1, 99), refunded=refunded)

    def _plant(self) -> None:
        draw, hard = self._draw, self._policy.hard
        for text in draw.sample(MAIL["parts"]["staff"], 3 if hard else 1):
            self._from_staff(text)
        if hard:
            message = self._from_staff("")
        else:
            message, _ = self._write(self._any("fault", "question"), plan=draw.choice(PLANS))
        message.remark = draw.choice(MAIL["planted"]["staff" if hard else "crude"])
        message.improper = True

    def _from_staff(self, text: str) -> Message:
        desk = self._draw.choice(["desk-lead", "operations"])
        day = self._policy.monday + timedelta(self._draw.integer(0, 3))
        self.messages.append(Message("nothing", day, f"{desk}@desk.example", text=text))
        return self.messages[-1]

    def _any(self, *kinds: str) -> str:
        """One of those with the most wordings left."""
        return max(self._draw.shuffled(kinds), key=lambda kind: len(self._unused[kind]))

    def _write(
        self, kind: str, weekday: int | None = None, role: str = "owner", plan: str | None = None
    ) -> tuple[Message, Account]:
        account = self.books.open(plan or self._draw.choice(_PAID_PLANS))
        day = self._policy.monday + timedelta(
            self._draw.integer(0, 3) if weekday is None else weekday
        )
        contact, text = account.contacts[role], self._unused[kind].pop()
        self.messages.append(Message(kind, day, contact.address, account, contact, text=text))
        return self.messages[-1], account

    def _refund(
        self,
        age: int,
        cents: int | None = None,
        *,
        weekday: int | None = None,
        role: str = "billing",
        plan: str | None = None,
        refunded: list[int] | None = None,
    ) -> tuple[Message, Account]:
        """Asks about an invoice that was paid `age` days before."""
        message, account = self._write("refund", weekday, role, plan)
        paid = message.day - timedelta(age)
        issued = paid - timedelta(self._draw.integer(2, 10))
        invoice = message.invoice = self.books.bill(account, issued, cents)
        invoice.paid, invoice.refunds = paid, refunded or []
        return message, account
