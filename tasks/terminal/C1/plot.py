"""What the stories share: a matter is settled a few times, and the rest only looks like a change.

The moves on one matter never overlap in time, so its last settling move is the one in force.
"""

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from .moves import LENGTHS, Motion
from .talk import WORDING, Entry, Talk
from .team import Person

T = TypeVar("T")

EASY = ["decided", "approved"]
KNOTTY = ["upheld", "reinstated", "met"]
_PLAIN_FEINTS = ["asserted", "reported", "mused", "drafted", "ignored", "refused"]
_KNOTTY_FEINTS = ["seconded", "missed", "usurped"]


class Settled(NamedTuple, Generic[T]):
    value: T
    entries: list[Entry]
    """Those that make the decision, and those that later bring it back."""

    def note_return(self, move: str, said: list[Entry]) -> None:
        if move in ("withdrawn", "interim", "finished"):
            self.entries.append(said[-1])


class Plot:
    def __init__(self, talk: Talk) -> None:
        self.talk, self.team, self.draw = talk, talk.team, talk.draw

    def _settling(self) -> list[str]:
        return [self.draw.choice(KNOTTY if self.team.hard else EASY)]

    def _feints(self, count: int) -> list[str]:
        knotty = _KNOTTY_FEINTS * 2 if self.team.hard else []
        return self.draw.sample([*_PLAIN_FEINTS, *knotty], count)

    def _scheduled(self, moves: Sequence[str], period: range) -> Iterator[tuple[str, list[int]]]:
        days = sorted(self.draw.sample(period, sum(LENGTHS[move] for move in moves)))
        for move in moves:
            yield move, [days.pop(0) for _ in range(LENGTHS[move])]

    def _clause(self, matter: str, **slots: str) -> str:
        return self.talk.words(WORDING["clauses"][matter], **slots)

    def _for_the_lead(self, clause: str, named: Person | None = None) -> Motion:
        thread = self.team.staffing if named else self.team.planning
        return Motion(clause, self.team.in_charge, self.team.stand_ins, named, thread)
