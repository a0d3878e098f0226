"""What an audit found."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from evalledger.ledger.crypto.note import Checkpoint
from evalledger.ledger.errors import Exit
from evalledger.ledger.format.entry import Event, Stored

Level = Literal["intact", "complete", "derived"]
LEVELS: tuple[Level, ...] = get_args(Level)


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
    checkpoint: Checkpoint | None = None
    note: str = ""
    """The checkpoint as it was signed."""
    events: int = 0
    runs: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    contradictions: list[Finding] = field(default_factory=list)
    gaps: list[Finding] = field(default_factory=list)
    """What keeps a level from being reached, though nothing contradicts it."""
    unproven: list[str] = field(default_factory=list)

    @property
    def levels(self) -> list[Level]:
        """Those reached. Each rests on the ones before it."""
        barred = [LEVELS.index(finding.level) for finding in (*self.contradictions, *self.gaps)]
        return list(LEVELS[: min(barred, default=len(LEVELS))])

    @property
    def damage(self) -> list[str]:
        """The first contradiction, as the reason that a run is invalid."""
        return [str(finding) for finding in self.contradictions[:1]]

    @property
    def exit_code(self) -> Exit:
        if self.contradictions:
            return Exit.VERDICT_AGAINST
        return Exit.INCONCLUSIVE if self.gaps else Exit.OK
