"""The Chat Completions protocol."""

from typing import Annotated, Any

import msgspec

from evalledger.ledger.format.events import ModelIdentified
from evalledger.runner.models import wire
from evalledger.runner.models.client import Call, Failure, Message, Reply
from evalledger.runner.models.http import Server


class _Choice(msgspec.Struct):
    message: wire.AssistantMessage
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: wire.Tokens = None
    completion_tokens: wire.Tokens = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    model: str | None = None
    usage: _Usage | None = None
    error: Any = None


class ChatProtocol:
    def __init__(self, name: str, parameters: Message) -> None:
        self._name, self._parameters = name, parameters

    def envelope(self, tools: list[Message]) -> Message:
        return {"model": self._name, **self._parameters, **wire.offered(tools)}

    def tool_message(self, call: Call, result: str) -> Message:
        return {"role": "tool", "tool_call_id": call.id, "content": result}

    def parse(self, raw: bytes, turn: int) -> Reply:
        completion = wire.decode(raw, _Completion)
        choice, usage = completion.choices[0], completion.usage or _Usage()
        if completion.error or choice.finish_reason == "error":
            raise Failure("bad_reply", raw)
        said, calls = choice.message, choice.message.calls(turn)
        thoughts = said.thoughts()
        replayed = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": wire.replayable(call.arguments)},
            }
            for call in calls
        ]
        return Reply(
            model=completion.model,
            text=said.text(),
            reasoning=next(iter(thoughts.values()), ""),
            calls=calls,
            truncated=choice.finish_reason == "length",
            tokens_in=usage.prompt_tokens,
            tokens_out=usage.completion_tokens,
            message={
                "role": "assistant",
                "content": said.text() or None,
                **thoughts,
                "tool_calls": replayed,
            },
        )


class ChatClient(ChatProtocol):
    def __init__(self, name: str, parameters: Message, server: Server) -> None:
        super().__init__(name, parameters)
        self._server, self.address = server, server.base_url

    async def send(self, request: bytes, task: str) -> bytes:
        return await self._server.request("/chat/completions", request)

    async def identify(self) -> ModelIdentified:
        fix = "Start it, or check --base-url and COMPAT_API_KEY."
        await self._server.probe("/models", fix)
        return ModelIdentified("echoed")

    async def aclose(self) -> None:
        await self._server.aclose()
