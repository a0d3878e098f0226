"""What a run commits to before its first request."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import product
from typing import Annotated, Literal, NamedTuple

import msgspec

from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.format.canonical import Count, Digest, Fact, encode

RULES = "1"
"""The version of the scoring rules that new runs are planned under."""

MAX_EPISODES = 100_000
MAX_VERDICTS = 500_000
MAX_CHECKS = 1_000
MAX_CONCURRENCY = 1024
POINT = 1000
"""Points are stored as integer thousandths."""

MICRO = 1_000_000
"""Money is stored as integer millionths."""

Level = Literal["standard", "hard", "lossy"]
LEVELS: tuple[Level, ...] = ("standard", "hard")
"""Of every task. `lossy` is a scenario with one result dropped or delayed, for a load test."""
ToolMode = Literal["native", "prompted"]
Positive = Annotated[int, msgspec.Meta(ge=1, le=MAX_EPISODES)]


class Budget(Fact, frozen=True):
    turns: Count
    calls: Count
    ms: Count


class PlannedCheck(Fact, frozen=True):
    id: str
    points: Count


class PlannedTask(Fact, frozen=True):
    id: str
    digest: Digest
    """Covers every file of the task's folder."""
    budget: Budget
    checks: Annotated[tuple[PlannedCheck, ...], msgspec.Meta(max_length=MAX_CHECKS)]
    kind: Literal["terminal", "scenario"]
    dimension: str | None = None
    judge_points: Count = 0

    def possible(self, judged: bool) -> int:
        return sum(check.points for check in self.checks) + self.judge_points * judged


class Suite(Fact, frozen=True):
    name: str
    whole: bool
    """No task of the suite was left out."""
    source: Blob
    """Its name or path, for `resume`. A blob, since a path is private."""


class Seed(Fact, frozen=True):
    label: str
    secret: Blob | None = None
    """A holdout's seed. Without one, the label is the seed."""


class Model(Fact, frozen=True):
    runtime: str
    name: str
    parameters: Annotated[str, msgspec.Meta(max_length=65_536)]
    """The JSON of the sampling parameters as sent. A string, since it holds floats."""
    base_url: Blob | None = None
    api: str | None = None
    stream: bool = False

    @property
    def label(self) -> str:
        return f"{self.runtime}/{self.name}"

    @property
    def scripted(self) -> bool:
        return self.runtime == "scripted"


class Prices(Fact, frozen=True):
    """For a million tokens."""

    input: Count
    output: Count
    cached: Count


class Caps(Fact, frozen=True):
    tokens: Count | None = None
    cost: Count | None = None


class Engine(Fact, frozen=True):
    """The agent program."""

    name: str
    version: str
    tool_mode: ToolMode
    confined: bool
    traffic_seen: bool


class SandboxProfile(Fact, frozen=True):
    kind: str
    memory_mb: Count
    processes: Count
    disk_mb: Count


class Episode(NamedTuple):
    number: int
    task: PlannedTask
    seed: str
    trial: int


def check_size(checks_by_task: Sequence[int], repeats: int) -> None:
    """Keeps a run's receipts, and the time that it takes to derive them, within bounds."""
    if not 1 <= (episodes := len(checks_by_task) * repeats) <= MAX_EPISODES:
        raise ValueError(f"a run holds 1 to {MAX_EPISODES:,} episodes, not {episodes:,}")
    if (verdicts := sum(checks_by_task) * repeats) > MAX_VERDICTS:
        raise ValueError(f"a run holds at most {MAX_VERDICTS:,} verdicts, not {verdicts:,}")


class Plan(Fact, frozen=True):
    suite: Suite
    tasks: tuple[PlannedTask, ...]
    seeds: tuple[Seed, ...]
    trials: Positive
    level: Level
    model: Model
    engine: Engine
    concurrency: Positive
    verifier: Digest
    """Covers the code of the verifiers."""
    rules: str
    sandbox: SandboxProfile | None = None
    judge: Model | None = None
    prices: Prices | None = None
    caps: Caps | None = None
    label: Annotated[str, msgspec.Meta(max_length=1000)] | None = None
    """Its place in a matrix or a load test."""
    reach: Blob | None = None
    """How a matrix reached or started the server. A blob, since it holds private paths."""

    def __post_init__(self) -> None:
        check_size([len(task.checks) for task in self.tasks], len(self.seeds) * self.trials)

    def episodes(self) -> list[Episode]:
        """Every task, on every seed, in every trial, numbered from 1 in that order."""
        grid = product(self.tasks, self.seeds, range(1, self.trials + 1))
        return [
            Episode(number, task, seed.label, trial)
            for number, (task, seed, trial) in enumerate(grid, 1)
        ]

    def tag(self) -> bytes:
        """Names the configuration in the plan's header, so that its other runs can be found."""
        model = self.model
        tasks = sorted((task.id, task.digest) for task in self.tasks)
        configuration = [model.runtime, model.name, model.parameters, self.engine.name]
        return sha256(encode([*configuration, self.level, tasks])).digest()
