"""A scripted agent: it plays a task's own solution through the real loop, and is never ranked."""

from collections.abc import Sequence

import msgspec

from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import ModelIdentified
from evalledger.runner.models.client import Answer, Call, Message, Patience
from evalledger.runner.models.protocols import chat
from evalledger.tasks.task import Task


class ScriptedClient:
    address = "the scripted agent"
    drops_history = False

    def __init__(self, name: str, tasks: Sequence[Task]) -> None:
        self._name = name
        for task in tasks:
            if name not in task.solutions:
                raise BadInput(
                    f"Task {task.id} has no solution {name!r}.",
                    f"It has: {', '.join(sorted(task.solutions))}.",
                )
        self._commands = {task.id: task.solutions[name].commands for task in tasks}

    def opening(self, system: str, prompt: str, tools: list[Message]) -> Message:
        return chat.opening({"model": self._name}, False, system, prompt, tools)

    def results(self, results: Sequence[tuple[Call, str]]) -> list[Message]:
        return chat.results(results)

    async def ask(self, request: bytes, task: str, turn: int, patience: Patience) -> Answer:
        played = turn - 1
        message: Message = {"role": "assistant", "content": "The script has ended."}
        if played < len(self._commands[task]):
            arguments = msgspec.json.encode({"command": self._commands[task][played]}).decode()
            function = {"name": "terminal", "arguments": arguments}
            calls = [{"id": f"call_{played + 1}", "type": "function", "function": function}]
            message = {"role": "assistant", "tool_calls": calls}
        raw = msgspec.json.encode({"model": self._name, "choices": [{"message": message}]})
        return Answer(raw, chat.read(raw, turn))

    async def identify(self) -> ModelIdentified:
        return ModelIdentified("scripted")

    async def aclose(self) -> None:
        pass
