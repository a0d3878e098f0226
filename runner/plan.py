"""Turns a request for a run into its plan, and holds a resumed run to it."""

from dataclasses import dataclass
from itertools import islice, product
from typing import TYPE_CHECKING

from evalledger import __version__
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import ModelIdentified
from evalledger.ledger.format.plan import (
    POINT,
    RULES,
    Budget,
    Caps,
    Engine,
    Level,
    Model,
    Plan,
    PlannedCheck,
    PlannedTask,
    Prices,
    Seed,
    Suite,
    ToolMode,
    check_size,
)
from evalledger.ledger.recorder import Stream
from evalledger.runner.budget import milliseconds
from evalledger.runner.models.choice import ModelChoice
from evalledger.runner.sandbox.layout import PROFILE
from evalledger.tasks.suite import LoadedSuite
from evalledger.tasks.task import Task
from evalledger.verifiers.verify import code_digest

if TYPE_CHECKING:
    from evalledger.tasks.scenario.scenario import Scenario

SCENARIO_TRIALS = 5
_TRIALS_TRIED = 15


def engine(mode: ToolMode) -> Engine:
    return Engine("evalledger", __version__, mode, confined=True, traffic_seen=True)


def default_trials(suite: LoadedSuite) -> int:
    return 1 if suite.tasks else SCENARIO_TRIALS


@dataclass(frozen=True)
class Request:
    suite: LoadedSuite
    model: ModelChoice
    seeds: tuple[str, ...] = ("s1",)
    level: Level = "standard"
    trials: int = 1
    concurrency: int | None = None
    time_scale: float = 1
    judge: ModelChoice | None = None
    prices: Prices | None = None
    caps: Caps | None = None
    tool_mode: ToolMode = "native"
    label: str | None = None
    reach: str | None = None

    def __post_init__(self) -> None:
        if self.tool_mode == "prompted" and self.model.runtime == "scripted":
            raise BadInput("A scripted agent has no prompted mode.", "Leave out --tools.")
        if self.judge and not self.suite.tasks:
            raise BadInput("No judge takes part in scenarios.", "Leave out --judge.")
        if self.level == "lossy" and self.suite.tasks:
            raise BadInput("Only scenarios can have their results dropped.")
        if self.caps and self.caps.cost and not self.prices:
            raise BadInput(
                "--max-cost needs prices.", "Give them with --price when the run starts."
            )
        if len(set(self.seeds)) < len(self.seeds):
            raise BadInput("A seed is given twice.", "For repeated trials, use -k.")
        if any(seed.encode(errors="replace").decode() != seed for seed in self.seeds):
            raise BadInput("A seed holds bytes that are not UTF-8 text.")
        try:
            checks = [len(member.points) for member in self.suite.members]
            check_size(checks, len(self.seeds) * self.trials)
        except ValueError as error:
            raise BadInput(f"That is too large: {error}.", "Split it into runs.") from None

    def at_once(self, identity: ModelIdentified) -> int:
        return self.concurrency or self.model.default_concurrency(identity)

    @property
    def episodes(self) -> int:
        return len(self.suite.members) * len(self.seeds) * self.trials


def require_playable(request: Request) -> None:
    """A scenario that some draw breaks is better found before anything is recorded."""
    trials = product(request.seeds, range(1, request.trials + 1))
    for seed, trial in islice(trials, _TRIALS_TRIED):
        for scenario in request.suite.scenarios:
            scenario.require_gradable(seed, trial, request.level)


def make_plan(request: Request, identity: ModelIdentified, stream: Stream) -> Plan:
    suite, model = request.suite, request.model
    return Plan(
        suite=Suite(suite.name, suite.whole, stream.text(suite.source)),
        tasks=tuple(planned_task(task, request.time_scale) for task in suite.members),
        seeds=tuple(map(Seed, request.seeds)),
        trials=request.trials,
        level=request.level,
        model=_planned_model(model, stream),
        engine=engine(request.tool_mode),
        concurrency=request.at_once(identity),
        verifier=code_digest(),
        rules=RULES,
        sandbox=PROFILE if suite.tasks else None,
        judge=_planned_model(request.judge, stream) if request.judge else None,
        prices=request.prices,
        caps=request.caps,
        label=request.label,
        reach=stream.text(request.reach) if request.reach else None,
    )


def _planned_model(model: ModelChoice, stream: Stream) -> Model:
    base_url = stream.text(model.base_url) if model.base_url else None
    return Model(model.runtime, model.name, model.parameters, base_url, model.api, model.stream)


def planned_task(task: "Task | Scenario", time_scale: float = 1) -> PlannedTask:
    given = task.budget
    budget = Budget(given.turns, given.calls, max(1, milliseconds(given.seconds * time_scale)))
    checks = tuple(PlannedCheck(id, round(points * POINT)) for id, points in task.points.items())
    if not isinstance(task, Task):
        return PlannedTask(task.id, task.digest, budget, checks, "scenario", task.file.domain)
    dimension, judged = task.manifest.dimension, task.manifest.judge_points * POINT
    return PlannedTask(task.id, task.digest, budget, checks, "terminal", dimension, judged)


def require_same_tasks(plan: Plan, suite: LoadedSuite) -> None:
    fix = "Restore it, or start a new run."
    digests = {task.id: task.digest for task in suite.members}
    for task in plan.tasks:
        if digests[task.id] != task.digest:
            raise BadInput(f"Task {task.id} has changed since the run was planned.", fix)
    now = engine(plan.engine.tool_mode), code_digest(), plan.sandbox and PROFILE
    if (plan.engine, plan.verifier, plan.sandbox) != now:
        raise BadInput(
            f"evalledger has changed since version {plan.engine.version} planned the run.", fix
        )


def require_same_model(planned: ModelIdentified, now: ModelIdentified) -> None:
    # Ollama may not know its context size until the model is loaded.
    sized = ["context_tokens"] if planned.context_tokens and now.context_tokens else []
    for field in ("weights", "quantisation", "source", "runtime_version", *sized):
        was, found = getattr(planned, field), getattr(now, field)
        if was != found:
            raise BadInput(
                f"The {'judge' if now.judge else 'model'} has changed since the run was planned: "
                f"{field.replace('_', ' ')} {found}, not {was}.",
                "Restore it, or start a new run.",
            )
