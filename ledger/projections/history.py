"""What happened in a run, as its events tell it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.blobs import Tree
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.plan import RULES, Caps, Episode, Plan
from evalledger.ledger.format.usage import Usage
from evalledger.ledger.projections.trace import Place, Trace


class Breach(NamedTuple):
    event: Event
    what: str


_START = Place(0, 0)


@dataclass
class Attempt:
    number: int
    started: ev.EpisodeStarted
    initial: Tree | None = None
    ended: ev.EpisodeEnded | None = None
    captured: ev.WorkspaceCaptured | None = None
    abandoned: bool = False
    verification: ev.VerificationStarted | None = None
    checks: dict[str, ev.CheckRecorded] = field(default_factory=dict)
    violations: list[ev.ViolationRecorded] = field(default_factory=list)
    simulated: list[ev.ToolSimulated] = field(default_factory=list)
    failures: list[ev.ModelFailed] = field(default_factory=list)
    """Of its latest turn."""
    retrying: bool = False
    reply: ev.ModelResponded | None = None
    """Its latest."""
    last_reply: Place = _START
    end_place: Place = _START
    trace: Trace = field(default_factory=Trace)
    place_of_call: list[Place] = field(default_factory=list)
    """For each simulated call, the step that it was made in."""
    violated: list[tuple[ev.Violation, Place]] = field(default_factory=list)
    reply_ms: list[int] = field(default_factory=list)
    outages: int = 0
    """Requests that the server failed."""
    time: int = 0
    """Of its start, its latest failed request or its end, by the runner's clock."""
    turns: int = 0

    @property
    def calls(self) -> int:
        return self.trace.count

    @property
    def call_in_text(self) -> bool:
        return bool(self.reply and self.reply.call_in_text)

    @property
    def last_word(self) -> Place:
        """Its last call, or its last reply if that made none."""
        latest = self.trace.latest
        return latest.place if latest and self.reply and self.reply.calls else self.last_reply

    @property
    def awaits_checks(self) -> bool:
        return bool(
            self.ended and self.ended.end not in ev.UNMEASURED_ENDS and not self.verification
        )


@dataclass
class History:
    run: str
    plan: Plan
    planned: Event
    episodes: list[Episode]
    attempts: dict[int, list[Attempt]]
    """By episode number."""
    by_stream: dict[str, Attempt] = field(default_factory=dict)
    heads: dict[str, ev.StreamHead] = field(default_factory=dict)
    """Of the streams up to the close."""
    identities: list[ev.ModelIdentified] = field(default_factory=list)
    answered_as: set[str | None] = field(default_factory=set)
    served_by: set[str] = field(default_factory=set)
    fell_back: bool = False
    usage: Usage = field(default_factory=Usage)
    retries: int = 0
    failures: Counter[tuple[ev.FailureKind, bool]] = field(default_factory=Counter)
    """By kind, and by whether the request was a retry of ours."""
    caps: Caps | None = None
    """As the latest sitting that changed them had them."""
    judge_identities: list[ev.ModelIdentified] = field(default_factory=list)
    judgings: dict[int, list[ev.Judging | None]] = field(default_factory=dict)
    """By episode number, those before the close. None for one that was cut off unanswered."""
    closed: Event | None = None
    receipts: list[Event] = field(default_factory=list)
    decisions: list[Event] = field(default_factory=list)
    retraction: ev.RunRetracted | None = None
    publication: ev.RunPublished | None = None
    redactions: list[ev.BlobRedacted] = field(default_factory=list)
    breaches: list[Breach] = field(default_factory=list)
    not_understood: Event | None = None

    @property
    def derivable(self) -> bool:
        return self.plan.rules == RULES and not self.not_understood

    @property
    def issued(self) -> list[ev.ReceiptIssued]:
        return [event.body for event in self.receipts if isinstance(event.body, ev.ReceiptIssued)]
