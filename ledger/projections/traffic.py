"""Folds proxied traffic into exchanges, and notes each event that breaks its protocol."""

from dataclasses import dataclass

from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.entry import Event
from evalledger.ledger.projections.history import Breach
from evalledger.ledger.projections.scorecard import reply_fault

Result = ev.ModelResponded | ev.ModelFailed
_KINDS_OF_STREAM = "traffic", "exchange", "notes"


def identity_fault(api: str | None, asked: str | None, result: Result | None) -> str | None:
    if not api:
        return None
    if not asked:
        return "the request's model cannot be read, so no reply can be checked"
    # A failure that shows nothing of its source, as an outage does, is nobody's reply.
    if result and (isinstance(result, ev.ModelResponded) or result.model or result.fallback):
        return reply_fault(asked, result)
    return None


@dataclass(slots=True)
class Exchange:
    idx: int
    time: int
    turn: int
    api: str | None
    asked: str | None
    result: Result | None = None
    """None while it is under way, or if the proxy died meanwhile."""

    @property
    def identity_fault(self) -> str | None:
        return identity_fault(self.api, self.asked, self.result)


class Traffic:
    """Takes the events after `traffic.opened`, in log order."""

    def __init__(self, opened: Event) -> None:
        self.id = opened.header.run or ""
        self.exchanges: list[Exchange] = []
        self.redactions: list[ev.BlobRedacted] = []
        self.breaches: list[Breach] = []
        self.strays: list[Breach] = []
        """Breaches that a header alone shows, so that no unknown event can excuse them."""
        self.not_understood = None if opened.body else opened
        self._waiting: dict[str, Exchange] = {}
        if opened.header.stream != streams.TRAFFIC:
            self.strays.append(Breach(opened, "it is not in the first traffic stream"))

    def add(self, event: Event) -> None:
        body, stream, number = event.body, event.header.stream, len(self.exchanges) + 1
        if streams.kind(stream) not in _KINDS_OF_STREAM:
            self.strays.append(Breach(event, "its stream has no place in proxied traffic"))
        elif body is None:
            self.not_understood = self.not_understood or event
        elif isinstance(body, ev.ExchangeRequested):
            if stream != streams.exchange(number):
                self.breaches.append(Breach(event, "exchanges are not numbered in order"))
            elif body.base is not None and not 0 < body.base < number:
                self.breaches.append(Breach(event, "it is a splice on no earlier exchange"))
            exchange = Exchange(event.idx, event.header.time, number, body.api, body.model)
            self.exchanges.append(exchange)
            self._waiting[stream] = exchange
        elif isinstance(body, Result) and stream in self._waiting:
            self._waiting.pop(stream).result = body
        elif isinstance(body, ev.BlobRedacted):
            self.redactions.append(body)
        else:
            self.breaches.append(Breach(event, "it has no place in proxied traffic"))
