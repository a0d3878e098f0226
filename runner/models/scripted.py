"""A scripted agent: it plays a task's own solution through the real loop, and is never ranked."""

from collections.abc import Sequence

import msgspec

from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import ModelIdentified
from evalledger.runner.models.chat import ChatProtocol
from evalledger.runner.models.client import Message
from evalledger.tasks.task import Task


class ScriptedClient(ChatProtocol):
    address = "the scripted agent"

    def __init__(self, name: str, tasks: Sequence[Task]) -> None:
        super().__init__(name, {})
        for task in tasks:
            if name not in task.solutions:
                raise BadInput(
                    f"Task {task.id} has no solution {name!r}.",
                    f"It has: {', '.join(sorted(task.solutions))}.",
                )
        self._commands = {task.id: task.solutions[name].commands for task in tasks}

    async def send(self, request: bytes, task: str) -> bytes:
        # Inside a message's text these quotes would be escaped.
        played = request.count(b'{"role":"assistant"')
        message: Message = {"role": "assistant", "content": "The script has ended."}
        if played < len(self._commands[task]):
            arguments = msgspec.json.encode({"command": self._commands[task][played]}).decode()
            function = {"name": "terminal", "arguments": arguments}
            calls = [{"id": f"call_{played + 1}", "type": "function", "function": function}]
            message = {"role": "assistant", "tool_calls": calls}
        return msgspec.json.encode({"model": self._name, "choices": [{"message": message}]})

    async def identify(self) -> ModelIdentified:
        return ModelIdentified("scripted")

    async def aclose(self) -> None:
        pass
