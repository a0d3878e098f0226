"""One attempt at a terminal task: play it, freeze what it left, and check that."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import NamedTuple

from evalledger.ledger.decision import Decision, Effects
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import Tree
from evalledger.ledger.format.plan import Episode
from evalledger.ledger.format.simulation import Call, Result
from evalledger.ledger.format.workspace import Workspace
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.runner import agent, contract
from evalledger.runner.budget import Meter, milliseconds
from evalledger.runner.cancellation import to_the_end
from evalledger.runner.conversation import Conversation, Line
from evalledger.runner.sandbox import commands, decoys
from evalledger.runner.sandbox.terminal import Terminal
from evalledger.runner.simulation import Simulation
from evalledger.runner.stage import Stage
from evalledger.runner.terminal_tool import TerminalTool
from evalledger.verifiers import submission, verify
from evalledger.verifiers.identity import Markers


class Frozen(NamedTuple):
    """An attempt whose agent has ended."""

    end: ev.End
    effects: Effects
    captured: Tree | None


@dataclass(frozen=True)
class Player:
    stage: Stage
    line: Line
    model: str
    recorder: Recorder

    async def play(self, episode: Episode, attempt: int, meter: Meter) -> Frozen:
        task = self.stage.tasks[episode.task.id]
        instance = self.stage.instances[task.id, episode.seed]
        workspace, forbidden = instance.workspace, instance.fixture.decoys
        stream = self.recorder.stream(streams.agent(episode.number, attempt))
        conversation = Conversation(self.line, episode, attempt, self.recorder, stream)
        prompt = contract.task_prompt(instance.prompt, task.submission)
        feedback = None
        if task.submission:
            initial = workspace.get(submission.PATH)
            markers = Markers(self.model, self.recorder.run, prompt, workspace)
            feedback = contract.FormatFeedback(task.submission, markers, initial)
        agent_ended = False

        def record_opening(path: str) -> None:
            stream.add(ev.ViolationRecorded("forbidden_file", stream.text(f"{path} was opened")))
            # At once, so that it counts even if this attempt is lost.
            if not agent_ended:
                self.recorder.flush(stream)

        files = {path: text.encode() for path, text in forbidden.items()}
        simulation = None
        if instance.fixture.world:
            simulation = Simulation(world := instance.fixture.world(), self.recorder, stream)
            files |= commands.stubs(world.tools)
        async with (
            Terminal.open(self.stage.layout, workspace, files) as terminal,
            _serving(terminal, simulation),
        ):
            _open(conversation, stream, episode, prompt)
            stream.add(ev.WorkspaceMaterialized(stream.tree(workspace)))
            tools = TerminalTool(terminal, feedback, conversation, stream)
            with decoys.watching(terminal.jail, forbidden, record_opening) as poll_decoys:
                ending = await agent.play(conversation, tools, meter, self.recorder, stream)
                agent_ended = True
                calls = simulation.close() if simulation else ()

                async def freeze() -> Frozen:
                    after = await terminal.jail.capture(first=workspace)
                    poll_decoys()
                    captured = _close(stream, after, ending, meter)
                    await self.recorder.commit(stream)
                    return Frozen(ending.end, Effects(workspace, after, calls), captured)

                # Ctrl-C must not give an agent that has ended a second chance.
                return await to_the_end(freeze())

    async def check(self, episode: Episode, attempt: int, frozen: Frozen) -> Decision:
        task = episode.task.id
        decision = await self.stage.decide(task, episode.seed, frozen.effects)
        stream = self.recorder.stream(streams.checks(episode.number, attempt))
        stream.add(
            ev.VerificationStarted(frozen.captured, self.stage.tools_of(task), decision.claim)
        )
        verify.record(decision, stream)
        await self.recorder.commit(stream)
        return decision


@asynccontextmanager
async def _serving(terminal: Terminal, simulation: Simulation | None) -> AsyncIterator[None]:
    if simulation is None:
        yield
        return
    began = time.monotonic()

    async def respond(name: str, arguments: list[str]) -> Result:
        return await simulation.call(Call(name, arguments, milliseconds(time.monotonic() - began)))

    async with commands.serving(terminal.jail, respond):
        yield


def _open(conversation: Conversation, stream: Stream, episode: Episode, prompt: str) -> None:
    system = contract.system_prompt(episode.task.budget)
    conversation.open(system, prompt, [contract.TERMINAL_TOOL])
    texts = conversation.quote(system), conversation.quote(prompt)
    stream.add(ev.EpisodeStarted(episode.task.id, episode.seed, episode.trial, *texts))


def _close(stream: Stream, after: Workspace, ending: agent.Ending, meter: Meter) -> Tree:
    """These go in one commit with the last reply, so an ended attempt always has a workspace."""
    captured, submitted = stream.tree(after), after.read(submission.PATH)
    stream.add(ev.WorkspaceCaptured(captured, stream.blob(submitted) if submitted else None))
    stream.add(ev.EpisodeEnded(ending.end, milliseconds(meter.seconds), ending.limit))
    return captured
