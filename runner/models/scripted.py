"""A scripted agent: it plays a task's own solution through the real loop, and is never ranked."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import ModelIdentified
from evalledger.ledger.format.plan import Episode, Level
from evalledger.runner.models.client import Answer, Call, Message, Patience
from evalledger.runner.models.protocols import chat
from evalledger.tasks.solutions import Solution
from evalledger.tasks.suite import LoadedSuite
from evalledger.tasks.task import Task


class Cue(NamedTuple):
    """One reply."""

    tool: str | None
    text: str
    """The call's arguments; or with no tool, what is said."""


Script = Callable[[Episode], Sequence[Cue]]
_LAST = Cue(None, "The script has ended.")


def shell_script(solution: Solution) -> list[Cue]:
    arguments = (msgspec.json.encode({"command": command}) for command in solution.commands)
    return [Cue("terminal", text.decode()) for text in arguments]


def script_of(name: str, suite: LoadedSuite, level: Level) -> Script:
    members = {member.id: member for member in suite.members}
    for member in members.values():
        if name not in member.solutions:
            raise BadInput(
                f"Task {member.id} has no solution {name!r}.",
                f"It has: {', '.join(sorted(member.solutions))}.",
            )

    @lru_cache(maxsize=1024)
    def script(episode: Episode) -> list[Cue]:
        if isinstance(member := members[episode.task.id], Task):
            return shell_script(member.solutions[name])
        played = member.played(name, member.setting(episode.seed, episode.trial, level))
        return [Cue(p.move.call, p.written if p.move.call else p.move.say or "") for p in played]

    return script


class ScriptedClient:
    address = "the scripted agent"
    drops_history = False

    def __init__(self, name: str, script: Script) -> None:
        self._name, self._script = name, script

    def opening(self, system: str, prompt: str, tools: list[Message]) -> Message:
        return chat.opening({"model": self._name}, False, system, prompt, tools)

    def results(self, results: Sequence[tuple[Call, str]]) -> list[Message]:
        return chat.results(results)

    async def ask(
        self, request: bytes, episode: Episode | None, turn: int, patience: Patience
    ) -> Answer:
        script = self._script(episode) if episode else ()
        tool, text = script[turn - 1] if turn <= len(script) else _LAST
        message: Message = {"role": "assistant", "content": text}
        if tool is not None:
            function = {"name": tool, "arguments": text}
            calls = [{"id": f"call_{turn}", "type": "function", "function": function}]
            message = {"role": "assistant", "tool_calls": calls}
        raw = msgspec.json.encode({"model": self._name, "choices": [{"message": message}]})
        return Answer(raw, chat.read(raw, turn))

    async def identify(self) -> ModelIdentified:
        return ModelIdentified("scripted")

    async def aclose(self) -> None:
        pass
