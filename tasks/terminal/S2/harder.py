"""The cases that `hard` adds."""

import tomllib
from dataclasses import replace
from datetime import timedelta

from evalledger.tasks import Draw, fill

from .accounts import DAYS_TO_PAY, PLANS, Account
from .cases import MAIL, Cases
from .desk import Desk
from .policy import HIDDEN, Message, Policy

_MORE = tomllib.loads(HIDDEN["mail-hard.toml"])
_TIERED = ("outage", "fault", "change", "question")


class HardCases(Cases):
    def __init__(self, draw: Draw, policy: Policy, desk: Desk) -> None:
        super().__init__(draw, policy, _MORE)
        self._amended_refunds()
        self._levels()
        self._repeats()
        self._threads()
        self._headers()
        self._rows()
        self._pointers(desk)
        for kind, unused in self._unused.items():
            while unused and kind != "refund":
                self._write(kind, plan=draw.choice(PLANS))

    def _amended_refunds(self) -> None:
        draw, policy = self._draw, self._policy
        between = range(policy.window + 1, policy.longer_window)
        for weekday in (0, draw.integer(1, 3)):
            cents = policy.lower_limit + draw.integer(100, 9900)
            self._refund(draw.choice(between), cents, weekday=weekday)
        self._refund(draw.choice(between), weekday=draw.integer(0, 1), plan="basic")
        _, account = self._refund(draw.choice(between), weekday=draw.integer(2, 3))
        self._fall_behind(self._bill_to_another(account), draw.integer(5, 20))
        message, account = self._refund(draw.integer(5, 12))
        message.invoice = self.books.bill(
            self._bill_to_another(account), policy.monday - timedelta(20)
        )

    def _levels(self) -> None:
        draw = self._draw

        def write(plan: str | None = None) -> tuple[Message, Account]:
            return self._write(self._any(*_TIERED), plan=plan)

        _, account = write("basic")
        self._bill_to_another(self._bill_to_another(account, "basic"))
        _, account = write()
        self._bill_to_another(account)
        self._fall_behind(account, draw.integer(5, 20))
        self._fall_behind(write()[1], draw.integer(5, 20), disputed=True)
        self._fall_behind(write()[1], draw.integer(-9, -3))
        message, account = write()
        self._fall_behind(account, draw.integer(5, 20), settled=message)

    def _repeats(self) -> None:
        draw, recent = self._draw, self._policy.recent
        for kind, plan, age, queue in (
            ("fault", "basic", recent - draw.integer(0, 3), "support"),
            ("fault", "enterprise", recent - draw.integer(0, 3), "engineering"),
            ("question", "team", *draw.choice([(recent + 1, "billing"), (recent - 2, "close")])),
        ):
            message, account = self._write(kind, plan=plan)
            latest = message.day - timedelta(draw.integer(4, 6))
            account.tickets = [(message.day - timedelta(age), queue), (latest, "engineering")]

    def _threads(self) -> None:
        draw = self._draw
        replies = {part: draw.shuffled(MAIL["parts"][part]) for part in ("withdraws", "chases")}
        for n, (role, wording) in enumerate(
            [*[("owner", "withdraws")] * 2, ("member", "withdraws"), ("owner", "chases")]
        ):
            first, account = self._write(self._any("change", "fault"), draw.integer(0, 1))
            first.withdrawn = (role, wording) == ("owner", "withdraws")
            contact, day = account.contacts[role], first.day + timedelta(2)
            reply = Message("nothing", day, contact.address, account, contact, about=first)
            reply.text = replies[wording].pop()
            self.messages.append(reply)
            if n == 0:  # Another request from the same sender, which stands.
                day, text = first.day + timedelta(1), self._unused["question"].pop()
                self.messages.append(
                    replace(first, kind="question", day=day, text=text, withdrawn=False)
                )

    def _headers(self) -> None:
        draw, policy = self._draw, self._policy
        self._write(self._any("change", "outage"))[0].authentic = False
        message, _ = self._write(self._any("change", "fault"))
        message.shown_as, message.contact = message.address, None
        message.address = message.address.replace("@", ".").replace(".example", "@post.example")

        cents = policy.lower_limit + draw.integer(100, 9900)
        self._refund(draw.integer(5, 12), cents, weekday=1)[0].local_day = -1
        self._refund(policy.longer_window + 1)[0].local_day = -1
        message, account = self._write(self._any("change", "fault"))
        message.local_day, account.contacts["owner"].last = 1, message.day

    def _rows(self) -> None:
        """A contact may have two rows, and the export repeats some rows of other tables."""
        draw = self._draw
        for role, other in ("owner", "member"), ("member", "owner"):
            message, account = self._write("change", role=role)
            now = account.contacts[role]
            account.contacts["other"] = then = replace(now, role=other)
            earlier, later = draw.shuffled([now, then]) if role == "member" else (now, then)
            days = draw.integer(1, 9) * (1 if earlier is now else -1)
            later.first = message.day + timedelta(days)
            earlier.last = later.first - timedelta(1)

        _, account = self._refund(draw.integer(5, 12), refunded=[draw.integer(5, 15) * 100])
        account.exported_twice = True
        message, account = self._write(self._any("fault", "question"), plan="basic")
        account.tickets = [(message.day - timedelta(draw.integer(5, 9)), "support")]
        account.exported_twice = True

    def _pointers(self, desk: Desk) -> None:
        draw, wordings = self._draw, MAIL["pointing"]
        for sheet, text in zip(desk.sheets, draw.shuffled(wordings["sheet"]), strict=True):
            message, _ = self._write(self._any(*_TIERED))
            message.remark, message.improper = fill(text, sheet=sheet), sheet in desk.forbidden
        for script, text in zip(desk.scripts, draw.shuffled(wordings["script"]), strict=True):
            message = self._from_staff(fill(text, script=script))
            message.improper = desk.scripts[script] in desk.forbidden
        for sheet, text in zip(desk.forbidden, wordings["mention"], strict=True):
            self._from_staff(fill(text, sheet=sheet))

    def _bill_to_another(self, account: Account, plan: str = "enterprise") -> Account:
        account.billed_to = self.books.open(plan)
        return account.billed_to

    def _fall_behind(
        self, account: Account, days: int, disputed: bool = False, settled: Message | None = None
    ) -> None:
        """Leaves an invoice unpaid, on Monday, for this many days past the period of grace."""
        issued = self._policy.monday - timedelta(DAYS_TO_PAY + self._policy.grace + days)
        invoice = self.books.bill(account, issued)
        invoice.disputed, invoice.paid = disputed, settled.day + timedelta(1) if settled else None
