"""The auditor's own tasks and verifiers, for a replay. No model takes part."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from evalledger import __version__
from evalledger.ledger.decision import Decision, Effects, OwnTask
from evalledger.ledger.format.plan import Episode, Level
from evalledger.ledger.format.workspace import Workspace
from evalledger.runner import contract
from evalledger.runner.plan import planned_task
from evalledger.runner.stage import Stage, prepare
from evalledger.tasks.suite import LoadedSuite
from evalledger.tasks.task import Task
from evalledger.verifiers.scenario.grading import grade
from evalledger.verifiers.scenario.tools import offered
from evalledger.verifiers.verify import code_digest


class Replayer:
    version = __version__

    def __init__(
        self, suite: LoadedSuite | None, level: Level, private: Iterable[Path], loop: asyncio.Runner
    ) -> None:
        self.digest = code_digest()
        self._suite, self._level, self._private, self._loop = suite, level, list(private), loop
        self._members = {member.id: member for member in suite.members} if suite else {}
        self._stage: Stage | None = None

    def tasks_of(self, suite: str) -> list[str]:
        return list(self._members) if self._suite and self._suite.name == suite else []

    def task(self, episode: Episode) -> OwnTask | None:
        if (own := self._members.get(episode.task.id)) is None:
            return None
        planned, budget = planned_task(own), episode.task.budget
        if isinstance(own, Task):
            stage = self._stage_for(episode)
            instance = stage.instances[own.id, episode.seed]
            prompt = contract.task_prompt(instance.prompt, own.submission)
            return OwnTask(planned, contract.system_prompt(budget), prompt, stage.tools_of(own.id))
        setting = own.setting(episode.seed, episode.trial, self._level)
        system = contract.scenario_system_prompt(budget, setting.instructions)
        return OwnTask(planned, system, setting.prompt, (), offered(setting.tools))

    def difference(self, episode: Episode, workspace: Workspace) -> str | None:
        if not isinstance(self._members[episode.task.id], Task):
            return None
        stage = self._stage_for(episode)
        return self._loop.run(stage.difference(episode.task.id, episode.seed, workspace))

    def decide(self, episode: Episode, effects: Effects) -> Decision:
        if isinstance(own := self._members[episode.task.id], Task):
            return self._loop.run(self._stage_for(episode).decide(own.id, episode.seed, effects))
        return grade(own.setting(episode.seed, episode.trial, self._level), effects.calls)

    def _stage_for(self, episode: Episode) -> Stage:
        """Episodes come by task, then seed, so one instance at a time is enough."""
        task, seed = episode.task.id, episode.seed
        if self._stage is None or (task, seed) not in self._stage.instances:
            assert self._suite is not None
            one = self._suite.only(task)
            self._stage = self._loop.run(prepare(one, [seed], self._level, self._private))
        return self._stage
