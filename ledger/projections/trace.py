"""What an attempt's tool calls show. It keeps the last few, so an audit's memory stays flat."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

LOOP_ROUNDS = 3
LONGEST_CYCLE = 8
_LASTING_FAULTS = "permanent_error", "planted_instruction"
_LOST_RESULTS = "timeout_after_commit", "late_result"


class Place(NamedTuple):
    step: int
    event: int


@dataclass(slots=True)
class Step:
    """A tool call. Within an attempt, equal blobs have equal commitments."""

    place: Place
    tool: str
    arguments: bytes
    cut_short: bool
    """Its reply hit the token limit."""
    result: object = None
    malformed: bool = False
    duplicate: bool = False
    faults: tuple[str, ...] = ()


class Trace:
    def __init__(self) -> None:
        self.latest: Step | None = None
        self.count = self.malformed = 0
        self.first_malformed: Step | None = None
        self.unmended: dict[str, Step] = {}
        """Malformed calls with no good one after them: to that tool, or if it never worked, any."""
        self.first_duplicate: Place | None = None
        self.lost_a_result = self.duplicated_after_loss = False
        self.first_loop: Place | None = None
        self.last_loop: Place | None = None
        """Where the loop began that it was still in at its last call."""
        self._is_open = False
        self._worked: set[str] = set()
        self._recent: deque[tuple[object, ...]] = deque(maxlen=LONGEST_CYCLE)
        self._repeating: dict[int, Place] = {}
        """By a cycle's length, the step since which each has repeated the one that far back."""

    def begin(self, event: int, tool: str, arguments: bytes, cut_short: bool) -> None:
        self.close()
        self.count += 1
        self.latest, self._is_open = (
            Step(Place(self.count, event), tool, arguments, cut_short),
            True,
        )

    def close(self) -> None:
        """All is known of the latest step."""
        step = self.latest if self._is_open else None
        self._is_open = False
        if step is None:
            return
        if step.duplicate:
            self.first_duplicate = self.first_duplicate or step.place
            self.duplicated_after_loss |= self.lost_a_result
        if step.faults:
            self.lost_a_result |= any(kind in _LOST_RESULTS for kind in step.faults)
        if step.malformed or step.tool != "finish":
            self._note_form(step)
            self._note_repeats(step)

    def _note_form(self, step: Step) -> None:
        if step.malformed:
            self.malformed += 1
            self.first_malformed = self.first_malformed or step
            self.unmended.setdefault(step.tool, step)
            return
        self._worked.add(step.tool)
        if self.unmended:
            others = self._worked - {step.tool}
            self.unmended = {tool: s for tool, s in self.unmended.items() if tool in others}

    def _note_repeats(self, step: Step) -> None:
        seen = step.tool, step.arguments, step.result
        if seen in self._recent and all(kind in _LASTING_FAULTS for kind in step.faults):
            self._repeating = {
                length: self._repeating.get(length, step.place)
                for length, earlier in enumerate(self._recent, 1)
                if earlier == seen
            }
            loops = (
                since
                for length, since in self._repeating.items()
                if step.place.step - since.step + 1 >= length * (LOOP_ROUNDS - 1)
            )
            self.last_loop = next(loops, None)
            self.first_loop = self.first_loop or self.last_loop
        else:
            self._repeating, self.last_loop = {}, None
        self._recent.appendleft(seen)
