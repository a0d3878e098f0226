"""Ollama's own API. Its Chat Completions endpoint silently drops history that does not fit."""

from typing import TypeVar

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.events import ModelIdentified, Name
from evalledger.runner.models import wire
from evalledger.runner.models.client import Call, Failure, Message, Reply
from evalledger.runner.models.http import Server

T = TypeVar("T")


class _Chat(msgspec.Struct):
    message: wire.AssistantMessage
    done: bool
    model: str | None = None
    done_reason: str | None = None
    prompt_eval_count: wire.Tokens = None
    eval_count: wire.Tokens = None


class _Details(msgspec.Struct):
    quantization_level: Name | None = None


class _Installed(msgspec.Struct):
    name: str
    digest: Name
    details: _Details | None = None


class _Tags(msgspec.Struct):
    models: list[_Installed]


class _Version(msgspec.Struct):
    version: Name


class _Shown(msgspec.Struct):
    capabilities: list[str] | None = None


class OllamaClient:
    def __init__(self, name: str, parameters: Message, server: Server, needs_tools: bool) -> None:
        self._name, self._parameters, self._server = name, parameters, server
        self.address, self._needs_tools = server.base_url, needs_tools

    def envelope(self, tools: list[Message]) -> Message:
        whole_context = {"stream": False, "truncate": False, "shift": False}
        return {"model": self._name, **whole_context, **self._parameters, **wire.offered(tools)}

    def tool_message(self, call: Call, result: str) -> Message:
        return {"role": "tool", "tool_call_id": call.id, "tool_name": call.name, "content": result}

    def parse(self, raw: bytes, turn: int) -> Reply:
        chat = wire.decode(raw, _Chat)
        if not chat.done:
            raise Failure("bad_reply", raw)
        said, calls = chat.message, chat.message.calls(turn)
        text = said.text()
        replayed = [
            {
                "id": call.id,
                "function": {
                    "name": call.name,
                    "arguments": msgspec.Raw(wire.replayable(call.arguments).encode()),
                },
            }
            for call in calls
        ]
        return Reply(
            model=chat.model,
            text=text,
            reasoning=said.thinking or "",
            calls=calls,
            truncated=chat.done_reason == "length",
            tokens_in=chat.prompt_eval_count,
            tokens_out=chat.eval_count,
            message={
                "role": "assistant",
                "content": text,
                **said.thoughts(),
                "tool_calls": replayed,
            },
        )

    async def send(self, request: bytes, task: str) -> bytes:
        return await self._server.request("/api/chat", request)

    async def identify(self) -> ModelIdentified:
        """A reply only echoes the name asked for, so the evidence is the digest behind it."""
        name = self._name
        installed = {m.name.casefold(): m for m in (await self._ask("/api/tags", _Tags)).models}
        model = installed.get(name.casefold()) or installed.get(f"{name.casefold()}:latest")
        if model is None:
            raise Unmeasurable(
                f"Ollama at {self.address} has no model {name!r}.",
                f"Fetch it with `ollama pull {name}`. It has: {', '.join(installed) or 'none'}.",
            )
        shown = await self._ask("/api/show", _Shown, msgspec.json.encode({"model": name}))
        if self._needs_tools and "tools" not in (shown.capabilities or ["tools"]):
            raise Unmeasurable(
                f"Ollama's {name} cannot call tools.", "Choose a model whose template has them."
            )
        return ModelIdentified(
            "weights_digest",
            weights=model.digest,
            quantisation=model.details.quantization_level if model.details else None,
            runtime_version=(await self._ask("/api/version", _Version)).version,
        )

    async def _ask(self, path: str, shape: type[T], body: bytes | None = None) -> T:
        fix = "Start it with `ollama serve`, or give its address with --base-url."
        try:
            return wire.decode(await self._server.probe(path, fix, body) or b"", shape)
        except Failure:
            raise Unmeasurable(
                f"{self.address}{path} does not answer as Ollama does.", fix
            ) from None

    async def aclose(self) -> None:
        await self._server.aclose()
