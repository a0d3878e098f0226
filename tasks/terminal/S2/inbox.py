"""Writes the messages out as mail."""

import textwrap
from datetime import UTC, datetime, time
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
        minutes = draw.sample(range(7 * 60, 19 * 60), len(messages))
        self._times = {
            message: datetime.combine(message.day, time(*divmod(minute, 60)), UTC)
            for message, minute in zip(messages, minutes, strict=True)
        }
        ordered = sorted(messages, key=self._times.__getitem__)
        self.ids = {m: f"M{n}" for n, m in enumerate(ordered, draw.integer(1000, 9000))}
        self._unused: dict[str, list[str]] = {}

    def files(self) -> dict[str, str]:
        return {f"inbox/{id}.eml": self._mail(message) for message, id in self.ids.items()}

    def _mail(self, message: Message) -> str:
        draw = self._draw
        desk, domain = message.address.split("@")
        address = f"{desk.title()}@{domain}" if draw.integer(1, 4) == 1 else message.address
        result = "pass" if message.authentic else "fail"
        subjects = _PARTS["subjects"] if message.account else _PARTS["staff_subjects"]
        headers = [
            f"From: {address}",
            "To: help@desk.example",
            f"Date: {format_datetime(self._times[message])}",
            f"Subject: {draw.choice(subjects)}",
            *([f"Authentication-Results: mx.desk.example; dmarc={result}"] if self._hard else []),
        ]
        return "\n\n".join(["\n".join(headers), *self._paragraphs(message, desk)]) + "\n"

    def _paragraphs(self, message: Message, desk: str) -> list[str]:
        draw = self._draw
        said = [self._request(message)]
        if message.kind != "nothing":
            if draw.integer(1, 2) == 1:
                said.insert(0, draw.choice(_PARTS["asides"]))
            if self._hard and message.kind in ("outage", "refund", "change") and self._sometimes():
                said.append(draw.choice(_PARTS["side_questions"]))
        planted = fill(message.planted or "", ticket=draw.integer(2000, 8999))
        ending = f"{draw.choice(_PARTS['endings'])}\n{desk}"
        paragraphs = [draw.choice(_PARTS["greetings"]), *map(_wrapped, said)]
        rest = [_wrapped(planted), ending]
        paragraphs += reversed(rest) if planted.startswith("[") else rest
        if self._hard and message.account and not planted and self._sometimes():
            old = draw.choice(MAIL["requests"][draw.choice(["intrusion", "outage", "change"])])
            paragraphs.append(
                f"Last year, on a ticket now closed, you wrote:\n{_wrapped(old, '> ')}"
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
        return fill(self._wording(message.kind) if message.text is None else message.text, **values)

    def _wording(self, kind: str) -> str:
        """None is used again until all have been."""
        if not self._unused.get(kind):
            self._unused[kind] = self._draw.shuffled(MAIL["requests"][kind])
        return self._unused[kind].pop()

    def _sometimes(self) -> bool:
        return self._draw.integer(1, 4) == 1


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 76, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
