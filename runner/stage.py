"""Gets a run ready. Whatever can be found wrong beforehand is found before anything is recorded."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from evalledger.ledger.decision import Decision, Effects
from evalledger.ledger.errors import BadInput, MachineFault
from evalledger.ledger.format.events import ToolVersion
from evalledger.ledger.format.plan import Level
from evalledger.ledger.format.workspace import EPOCH, Workspace
from evalledger.runner.sandbox.fresh import FreshSandbox
from evalledger.runner.sandbox.layout import CHECK_PROFILE, Layout
from evalledger.tasks.suite import LoadedSuite
from evalledger.tasks.task import Instance, Task, blamed_on
from evalledger.verifiers import databases, snapshot, verify
from evalledger.verifiers.checks import excerpt
from evalledger.verifiers.work import Work

_PARALLEL_SETUPS = 4


@dataclass(frozen=True)
class Stage:
    tasks: dict[str, Task]
    instances: dict[tuple[str, str], Instance]
    """By task and seed."""
    layout: Layout
    sandbox: FreshSandbox
    tools: dict[str, ToolVersion]

    def tools_of(self, task: str) -> tuple[ToolVersion, ...]:
        return tuple(self.tools[tool] for tool in self.tasks[task].manifest.needs)

    async def decide(self, task_id: str, seed: str, effects: Effects) -> Decision:
        task, fixture = self.tasks[task_id], self.instances[task_id, seed].fixture
        before, after, calls = effects
        work = Work(
            before, after, fixture.oracle, self.sandbox, task.submission, fixture.world, calls
        )
        return await verify.decide(work, task.checks, task.guards)

    async def difference(self, task_id: str, seed: str, other: Workspace) -> str | None:
        """The first path at which another workspace is not the one that this seed gives."""
        own = self.instances[task_id, seed].workspace
        for path in sorted(own.keys() | other.keys()):
            ours, theirs = own.get(path), other.get(path)
            # Git's index holds inode numbers, and so is never the same twice.
            if ours == theirs or f"/{path}".endswith("/.git/index"):
                continue
            if not (ours and theirs and ours == theirs._replace(data=ours.data)):
                return path
            if await databases.compare(ours.data, theirs.data, self.sandbox) != "same":
                return path
        return None


async def prepare(
    suite: LoadedSuite, seeds: Sequence[str], level: Level, private: Iterable[Path]
) -> Stage:
    hidden = [*suite.folders, *private]
    layout, sandbox = Layout(hidden), FreshSandbox(Layout(hidden, CHECK_PROFILE))
    tools = await tool_versions(suite.tasks, sandbox)
    instances = {}
    grid = list(product(suite.tasks, seeds))
    for start in range(0, len(grid), _PARALLEL_SETUPS):
        batch = grid[start : start + _PARALLEL_SETUPS]
        made = await asyncio.gather(
            *(_instance(task, seed, level, sandbox) for task, seed in batch), return_exceptions=True
        )
        for (task, seed), instance in zip(batch, made, strict=True):
            if isinstance(instance, BaseException):
                raise instance
            instances[task.id, seed] = instance
    return Stage({task.id: task for task in suite.tasks}, instances, layout, sandbox, tools)


async def tool_versions(tasks: Sequence[Task], sandbox: FreshSandbox) -> dict[str, ToolVersion]:
    """Starts a sandbox even if no tool is needed, to prove that one starts."""
    versions = await sandbox.versions(sorted({tool for t in tasks for tool in t.manifest.needs}))
    for task in tasks:
        if missing := [tool for tool in task.manifest.needs if versions[tool] is None]:
            raise MachineFault(
                f"Task {task.id} needs {' and '.join(missing)}, which the sandbox lacks.",
                "Install it under /usr, as a system package; a home folder is not visible there.",
            )
    return {tool: ToolVersion(tool, version or "") for tool, version in versions.items()}


async def _instance(task: Task, seed: str, level: Level, sandbox: FreshSandbox) -> Instance:
    instance = task.instance(seed, level)
    if not instance.fixture.setup:
        return instance
    started = int(time.time()) - 1
    done, built = await sandbox.build(instance.fixture.setup, instance.workspace)
    if done.exit != 0:
        how = "was stopped" if done.exit is None else f"exited {done.exit}"
        raise BadInput(
            f"{task.folder / 'task.py'}: on seed {seed!r} the fixture's set-up script {how}: "
            f"{excerpt(done.stderr[-400:], 400)}."
        )
    with blamed_on(task.folder, f"its set-up script fails on seed {seed!r}"):
        snapshot.require_capturable(built)
    # The same seed gives the same fixture, whenever the script ran.
    while_running = range(started, int(time.time()) + 2)
    nodes = {
        p: n._replace(mtime=EPOCH) if n.mtime in while_running else n for p, n in built.items()
    }
    return replace(instance, workspace=Workspace(nodes))
