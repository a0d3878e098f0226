"""Puts a run's episodes before its judge."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from evalledger.ledger.format import streams
from evalledger.ledger.format.events import Judging, ModelIdentified
from evalledger.ledger.format.plan import Episode
from evalledger.ledger.recorder import Recorder
from evalledger.runner.models.choice import about_the_judge
from evalledger.runner.models.client import Client, Failure, Patience
from evalledger.runner.stage import Stage
from evalledger.verifiers import judge, packet
from evalledger.verifiers.identity import Markers

REPLY_SECONDS = 600


class Hearing(NamedTuple):
    episode: Episode
    number: int
    """1, unless earlier judgings of the episode were cut off unanswered."""
    load: Callable[[], packet.Facts]


@dataclass(frozen=True)
class Judge:
    client: Client

    async def identify(self) -> ModelIdentified:
        with about_the_judge():
            return msgspec.structs.replace(await self.client.identify(), judge=True)

    async def hear(
        self, hearing: Hearing, stage: Stage, candidate: str, recorder: Recorder
    ) -> Judging:
        episode = hearing.episode
        task, instance = (
            stage.tasks[episode.task.id],
            stage.instances[episode.task.id, episode.seed],
        )
        rubric = task.manifest.rubric
        assert rubric is not None
        assert task.submission is not None
        assignment = packet.Assignment(
            instance.prompt, task.submission, rubric.question, rubric.levels
        )
        own_text = "\n".join([instance.prompt, rubric.question, *rubric.levels])
        markers = Markers(candidate, recorder.run, own_text, instance.workspace)
        stream = recorder.stream(streams.judge(episode.number, hearing.number))
        return await judge.judge(assignment, hearing.load(), markers, self, recorder, stream)

    def request(self, instructions: str, contents: str) -> bytes:
        return msgspec.json.encode(self.client.opening(instructions, contents, []))

    async def ask(self, request: bytes) -> judge.Said:
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                raw, reply, _ = await self.client.ask(request, None, 1, Patience())
        except TimeoutError:
            raise judge.JudgeError(f"no reply came in {REPLY_SECONDS} s") from None
        except Failure as failure:
            raise judge.JudgeError(f"{failure.kind}: {failure}") from None
        text = "" if reply.truncated or reply.calls else reply.text
        return judge.Said(raw, text, reply.model, reply.fallback, reply.served_by)
