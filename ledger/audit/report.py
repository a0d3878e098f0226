"""What an audit found."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from evalledger.ledger.crypto.note import Checkpoint
from evalledger.ledger.errors import Exit
from evalledger.ledger.format.entry import Event, Stored
from evalledger.ledger.format.events import BlobRedacted, LogRestored

Level = Literal["intact", "complete", "derived", "replayed", "witnessed"]
RESTS_ON: dict[Level, tuple[Level, ...]] = {
    "intact": (),
    "complete": ("intact",),
    "derived": ("intact", "complete"),
    "replayed": ("intact", "complete", "derived"),
    "witnessed": ("intact",),
}
_UNPROVEN_WITHOUT: dict[Level, str] = {
    "complete": "that every planned episode is accounted for",
    "derived": "that the score follows from the events",
    "replayed": "that the verdicts are true: that takes --replay",
    "witnessed": "that whoever holds every key has not rewritten history: that takes witnesses",
}
_NEEDS_A_SCAN = (
    "that no retraction, revocation, second close or other run of this configuration is hidden "
    "elsewhere in the log: that takes an audit of all of it"
)
_NEVER_PROVEN = (
    "that the named model really answered and its commands ran as recorded, "
    "or that nobody rehearsed off the ledger"
)

Verdict = Literal["holds", "fails", "inconclusive", "self-consistent, untrusted"]


class Finding(NamedTuple):
    level: Level
    code: str
    where: str
    what: str
    run: str | None = None
    idx: int | None = None

    def __str__(self) -> str:
        return f"{self.where}: {self.what}"


def at(event: Event | Stored, level: Level, code: str, what: str, run: str) -> Finding:
    if isinstance(event, Event):
        place = f"{event.header.type}, {event.header.stream} #{event.header.seq}"
    else:
        place = f"{event.stream} #{event.seq}"
    return Finding(level, code, f"event {event.idx} ({place})", what, run or None, event.idx)


@dataclass
class Report:
    asked: list[Level] = field(default_factory=lambda: ["intact", "complete", "derived"])
    checkpoint: Checkpoint | None = None
    note: str = ""
    """The checkpoint as it was signed."""
    events: int = 0
    runs: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    traffic: list[str] = field(default_factory=list)
    """Proxied, so with no plan and no score. Not among the runs."""
    whole_log: bool = False
    contradictions: list[Finding] = field(default_factory=list)
    gaps: list[Finding] = field(default_factory=list)
    """What keeps a level from being reached, though nothing contradicts it."""
    notices: list[str] = field(default_factory=list)
    """What was done in the open: retractions, redactions, withholdings, restores."""

    def note_restore(self, event: Event) -> None:
        if isinstance(event.body, LogRestored):
            self.notices.append(f"event {event.idx}: log restored: {event.body.reason}")

    def note_redactions(self, of: str, redactions: list[BlobRedacted]) -> None:
        for redaction in redactions:
            erased = f"{len(redaction.commitments):,} of its blobs were erased"
            self.notices.append(f"{of}: {erased}: {redaction.reason}")

    def absorb(self, other: "Report") -> None:
        self.events += other.events
        self.runs += other.runs
        self.unfinished += other.unfinished
        self.traffic += other.traffic
        self.contradictions += other.contradictions
        self.gaps += other.gaps
        self.notices += other.notices

    @property
    def levels(self) -> list[Level]:
        """Those reached."""
        barred = {finding.level for finding in (*self.contradictions, *self.gaps)}
        asked = (level for level in RESTS_ON if level in self.asked)
        return [level for level in asked if barred.isdisjoint((level, *RESTS_ON[level]))]

    @property
    def unproven(self) -> list[str]:
        unasked = [claim for level, claim in _UNPROVEN_WITHOUT.items() if level not in self.asked]
        return [*unasked, *([] if self.whole_log else [_NEEDS_A_SCAN]), _NEVER_PROVEN]

    @property
    def damage(self) -> list[str]:
        """The first contradiction, as the reason that a run is invalid."""
        return [str(finding) for finding in self.contradictions[:1]]

    @property
    def verdict(self) -> Verdict:
        if self.contradictions:
            return "fails"
        if {gap.code for gap in self.gaps} == {"untrusted"}:
            return "self-consistent, untrusted"
        return "inconclusive" if self.gaps else "holds"

    @property
    def exit_code(self) -> Exit:
        codes = {"holds": Exit.OK, "fails": Exit.VERDICT_AGAINST}
        return codes.get(self.verdict, Exit.INCONCLUSIVE)
