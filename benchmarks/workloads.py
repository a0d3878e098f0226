"""What is timed, and the figures that evalledger must reach."""

import re
from dataclasses import dataclass

CONCURRENCY = 10
PROMPT = "Run the commands that you think are needed, then say that you are done."
MEMORY_LIMIT = 150_000_000  # bytes, on every workload


@dataclass(frozen=True)
class Workload:
    episodes: int
    turns: int  # each makes one tool call; one more request gets the final answer

    def __str__(self) -> str:
        return f"{self.episodes}x{self.turns}"

    @property
    def calls(self) -> int:
        return self.episodes * self.turns

    @classmethod
    def parse(cls, text: str) -> "Workload":
        match = re.fullmatch(r"([1-9]\d*)x([1-9]\d*)", text)
        if match is None:
            raise ValueError(f"{text!r} is not EPISODESxTURNS, such as 30x50")
        return cls(int(match[1]), int(match[2]))


@dataclass(frozen=True)
class Target:
    required: int  # times as fast as the faster peer
    aim: int
    bytes_per_turn: int | None = None


SMALLEST = Workload(1, 1)
TARGETS = {
    SMALLEST: Target(required=3, aim=5),
    Workload(100, 20): Target(required=6, aim=10, bytes_per_turn=4096),
    Workload(10, 200): Target(required=10, aim=15, bytes_per_turn=4096),
}
