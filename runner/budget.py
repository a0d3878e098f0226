"""What an episode has spent of its budget."""

from dataclasses import dataclass

from evalledger.ledger.format.plan import Budget


def milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


@dataclass
class Meter:
    """Time counts only while the model or a command works: not our recording, nor an outage."""

    budget: Budget
    turns: int = 0
    calls: int = 0
    seconds: float = 0

    def spend(self, seconds: float) -> None:
        self.seconds += seconds

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.budget.ms / 1000 - self.seconds)

    @property
    def out_of_time(self) -> bool:
        return milliseconds(self.seconds) >= self.budget.ms
