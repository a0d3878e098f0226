"""The auditor's own tasks and verifiers, for a replay. No model takes part."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from evalledger import __version__
from evalledger.ledger.decision import Decision, Effects, OwnTask
from evalledger.ledger.format.plan import Level, PlannedTask
from evalledger.ledger.format.workspace import Workspace
from evalledger.runner import contract
from evalledger.runner.plan import planned_task
from evalledger.runner.stage import Stage, prepare
from evalledger.tasks.suite import LoadedSuite
from evalledger.verifiers.verify import code_digest


class Replayer:
    version = __version__

    def __init__(
        self, suite: LoadedSuite | None, level: Level, private: Iterable[Path], loop: asyncio.Runner
    ) -> None:
        self.digest = code_digest()
        self._suite, self._level, self._private, self._loop = suite, level, list(private), loop
        self._stage: Stage | None = None

    def tasks_of(self, suite: str) -> list[str]:
        own = self._suite
        return [task.id for task in own.tasks] if own and own.name == suite else []

    def task(self, planned: PlannedTask, seed: str) -> OwnTask | None:
        task = planned.id
        stage = self._stage_for(task, seed)
        if stage is None:
            return None
        own, instance = stage.tasks[task], stage.instances[task, seed]
        prompt = contract.task_prompt(instance.prompt, own.submission)
        system = contract.system_prompt(planned.budget)
        return OwnTask(planned_task(own), system, prompt, stage.tools_of(task))

    def difference(self, task: str, seed: str, workspace: Workspace) -> str | None:
        stage = self._stage_for(task, seed)
        assert stage is not None
        return self._loop.run(stage.difference(task, seed, workspace))

    def decide(self, task: str, seed: str, effects: Effects) -> Decision:
        stage = self._stage_for(task, seed)
        assert stage is not None
        return self._loop.run(stage.decide(task, seed, effects))

    def _stage_for(self, task: str, seed: str) -> Stage | None:
        """Episodes come by task, then seed, so one instance at a time is enough."""
        if self._stage is None or (task, seed) not in self._stage.instances:
            tasks = [own for own in self._suite.tasks if own.id == task] if self._suite else []
            if not self._suite or not tasks:
                return None
            one = self._suite._replace(tasks=tasks)
            self._stage = self._loop.run(prepare(one, [seed], self._level, self._private))
        return self._stage
