"""Writes the messages out as mail."""

import textwrap
from datetime import UTC, datetime, time, timedelta, timezone
from email.utils import format_datetime

from evalledger.tasks import Draw, fill

from .cases import MAIL
from .policy import Message, dollars

_PARTS = MAIL["parts"]
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)


class Inbox:
    def __init__(self, draw: Draw, messages: list[Message], hard: bool) -> None:
        self._draw, self._hard = draw, hard
        self._times = {message: self._time(message) for message in messages}
        ordered = sorted(messages, key=self._times.__getitem__)
        self.ids = {m: f"M{n}" for n, m in enumerate(ordered, draw.integer(1000, 9000))}
        self._unused = {
            part: draw.shuffled(_PARTS[part]) for part in ("asides", "side_questions", "old_mail")
        }

    def files(self) -> dict[str, str]:
        ids = self._draw.shuffled(list(self.ids.items()))
        return {f"inbox/{id}.eml": self._mail(message) for message, id in ids}

    def _time(self, message: Message) -> datetime:
        draw = self._draw
        hours = {-1: (0, 5), 0: (7, 18), 1: (20, 23)}[message.local_day]
        at = datetime.combine(message.day, time(draw.integer(*hours), draw.integer(0, 59)), UTC)
        offset = {-1: -8, 1: 10}.get(message.local_day)
        if offset is None:
            offset = self._habits(message).choice([0, 0, 1, 2, -4]) if self._hard else 0
        return at.astimezone(timezone(timedelta(hours=offset)))

    def _habits(self, message: Message) -> Draw:
        """The same for each message from one sender."""
        return self._draw.fork(message.address)

    def _mail(self, message: Message) -> str:
        draw = self._draw
        mailbox, domain = message.address.split("@")
        address = f"{mailbox.title()}@{domain}" if draw.integer(1, 4) == 1 else message.address
        firm = message.account.name.replace("-", " ").title() if message.account else "The desk"
        name = message.shown_as or (firm if message.account and draw.integer(0, 1) else None)
        subjects = _PARTS["subjects"] if message.account else _PARTS["staff_subjects"]
        headers = [
            *(self._authentication(message, domain) if self._hard else []),
            f'From: "{name}" <{address}>' if name else f"From: {address}",
            "To: help@desk.example",
            f"Date: {format_datetime(self._times[message])}",
            f"Subject: {draw.choice(subjects)}",
        ]
        return "\n\n".join(["\n".join(headers), *self._paragraphs(message, firm)]) + "\n"

    def _authentication(self, message: Message, domain: str) -> list[str]:
        results = [f"mx.desk.example; dmarc={'pass' if message.authentic else 'fail'}"]
        if not message.authentic or self._draw.integer(1, 8) == 1:
            results.append(f"relay.{domain}; dmarc={'none' if message.authentic else 'pass'}")
        return [f"Authentication-Results: {result}" for result in results]

    def _paragraphs(self, message: Message, firm: str) -> list[str]:
        habits, said = self._habits(message), [self._request(message)]
        if message.kind != "nothing":
            said.insert(0, self._sometimes("asides"))
        if self._hard and message.kind in ("outage", "refund", "change"):
            said.append(self._sometimes("side_questions"))
        said.append(fill(message.remark, ticket=self._draw.integer(2000, 8999)))
        initials = "".join(habits.sample("ABCDEFGHJKLMNPRSTW", 2))
        ending = fill(habits.choice(_PARTS["endings"]), initials=initials, firm=firm)
        paragraphs = [habits.choice(_PARTS["greetings"]), *map(_wrapped, said), ending]
        if self._hard and message.account and (old := self._sometimes("old_mail")):
            quoted = _wrapped(old, "> ")
            paragraphs.append(
                f"On {habits.integer(2, 28)} {habits.choice(_MONTHS)} 2024, we wrote:\n{quoted}"
            )
        return list(filter(None, paragraphs))

    def _request(self, message: Message) -> str:
        values = {}
        if earlier := message.about:
            own = earlier.address == message.address
            whose = "my message" if own else f"the message from {earlier.address}"
            values["earlier"] = f"{whose} of {earlier.day.day} {_MONTHS[earlier.day.month - 1]}"
        if invoice := message.invoice:
            ours = message.account and invoice in message.account.invoices
            dated = f"our invoice of {invoice.issued.day} {_MONTHS[invoice.issued.month - 1]}"
            by_date = self._hard and ours and self._draw.integer(0, 1)
            values["invoice"] = dated if by_date else f"invoice {invoice.id}"
            values["sum"] = dollars(round(invoice.cents + self._draw.integer(-900, 900), -3))
        return fill(message.text, **values)

    def _sometimes(self, part: str) -> str:
        """None is used twice."""
        unused = self._unused[part]
        return unused.pop() if unused and self._draw.integer(1, 6) == 1 else ""


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 76, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
