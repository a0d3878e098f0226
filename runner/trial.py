"""One attempt at a trial of a scenario. Its tools are simulated, so it needs no sandbox."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec

from evalledger.ledger.decision import Decision, Effects
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.plan import Episode, Level
from evalledger.ledger.format.simulation import Call
from evalledger.ledger.format.workspace import Workspace
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.runner import agent, contract, simulation
from evalledger.runner.budget import Meter, milliseconds
from evalledger.runner.conversation import Conversation, Line
from evalledger.runner.episode import Frozen
from evalledger.runner.models import client
from evalledger.tasks.scenario.scenario import Scenario
from evalledger.verifiers import verify
from evalledger.verifiers.scenario.grading import grade
from evalledger.verifiers.scenario.setting import Setting
from evalledger.verifiers.scenario.tools import offered, parse_arguments
from evalledger.verifiers.scenario.world import ScenarioWorld

_NO_FILES = Workspace({})


@dataclass(frozen=True)
class ScenarioPlayer:
    scenarios: Mapping[str, Scenario]
    level: Level
    line: Line
    recorder: Recorder
    _unchecked: dict[int, Setting] = field(default_factory=dict)

    def _setting(self, episode: Episode) -> Setting:
        return self.scenarios[episode.task.id].setting(episode.seed, episode.trial, self.level)

    async def play(self, episode: Episode, attempt: int, meter: Meter) -> Frozen:
        setting = self._setting(episode)
        stream = self.recorder.stream(streams.agent(episode.number, attempt))
        conversation = Conversation(self.line, episode, attempt, self.recorder, stream)
        system = contract.scenario_system_prompt(episode.task.budget, setting.instructions)
        tools = offered(setting.tools)
        conversation.open(system, setting.prompt, msgspec.json.decode(tools))
        texts = map(conversation.quote, (system, setting.prompt, tools))
        stream.add(ev.EpisodeStarted(episode.task.id, episode.seed, episode.trial, *texts))

        functions = _Functions(ScenarioWorld(setting), conversation, stream)
        ending = await agent.play(conversation, functions, meter, self.recorder, stream)
        stream.add(ev.EpisodeEnded(ending.end, milliseconds(meter.seconds), ending.limit))
        await self.recorder.commit(stream)
        if ending.end not in ev.UNMEASURED_ENDS:
            self._unchecked[episode.number] = setting
        return Frozen(ending.end, Effects(_NO_FILES, _NO_FILES, functions.calls), None)

    async def check(self, episode: Episode, attempt: int, frozen: Frozen) -> Decision:
        setting = self._unchecked.pop(episode.number, None) or self._setting(episode)
        decision = grade(setting, frozen.effects.calls)
        stream = self.recorder.stream(streams.checks(episode.number, attempt))
        stream.add(ev.VerificationStarted(claim=decision.claim))
        verify.record(decision, stream)
        await self.recorder.commit(stream)
        return decision


class _Functions:
    def __init__(self, world: ScenarioWorld, conversation: Conversation, stream: Stream) -> None:
        self.calls: list[Call] = []
        self._broken = False
        self._world, self._quote, self._stream = world, conversation.quote, stream

    @property
    def finished(self) -> bool:
        return self._broken or self._world.status is not None

    async def call(self, call: client.Call, meter: Meter) -> str | agent.Ending:
        made = Call(call.name[: ev.MAX_NAME], parse_arguments(call.arguments))
        self.calls.append(made)
        result = simulation.answered(self._world, made)
        self._broken |= result.exit == simulation.BROKEN  # Nothing further could be measured.
        said = str(result.stdout or result.stderr)
        self._quote(said)
        simulation.record(made, result, self._stream)
        return agent.Ending("forbidden_call") if result.forbidden else said
