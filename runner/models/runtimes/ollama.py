"""Ollama. A reply only echoes the name asked for, so the evidence is the digest behind it."""

import re
from collections.abc import Mapping
from typing import TypeVar

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.canonical import Count
from evalledger.ledger.format.events import ModelIdentified, Name
from evalledger.runner.models.client import Failure, Message, Reply
from evalledger.runner.models.http import Server
from evalledger.runner.models.protocols import APIS, wire
from evalledger.runner.models.runtimes.profile import Profile, Target

T = TypeVar("T")


class _Details(msgspec.Struct):
    quantization_level: Name | None = None


class _Model(msgspec.Struct):
    name: str
    digest: Name
    details: _Details | None = None
    context_length: Count | None = None
    remote_host: str | None = None
    """Then the digest is that of a local stub, and not of the weights."""


class _Models(msgspec.Struct):
    models: list[_Model]

    def named(self, name: str) -> _Model | None:
        spellings = name.casefold(), f"{name.casefold()}:latest"
        return next((model for model in self.models if model.name.casefold() in spellings), None)


class _Version(msgspec.Struct):
    version: Name


class _Shown(msgspec.Struct):
    capabilities: list[str] | None = None
    parameters: str = ""
    model_info: Message | None = None

    def trained_context(self) -> int | None:
        info = self.model_info or {}
        length = info.get(f"{info.get('general.architecture')}.context_length")
        return length if isinstance(length, int) and length > 0 else None


class Ollama(Profile):
    title, url, key = "Ollama", "http://127.0.0.1:11434", "OLLAMA_API_KEY"
    apis = "ollama", "chat", "responses", "messages"
    start = "Start it with `ollama serve`, or check --base-url"

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        if api == "messages":
            wire.refuse(sampling, "effort")  # There it lowers or drops one without a word.
        return super().parameters(api, name, sampling)

    def drops_history(self, api: str) -> bool:
        return api != "ollama"

    def path(self, api: str) -> str:
        return APIS[api].PATH if api == "ollama" else super().path(api)

    async def models(self, server: Server) -> list[str] | None:
        installed = await server.probe("/api/tags", _Models)
        return [model.name for model in installed.models] if installed else None

    async def identify(self, target: Target) -> ModelIdentified:
        server, name = target.server, target.name
        installed = await self._ask(server, "/api/tags", _Models)
        if (model := installed.named(name)) is None:
            names = [model.name for model in installed.models]
            raise self.lacks(target, names, f"Fetch it with `ollama pull {name}`.")
        shown = await self._ask(server, "/api/show", _Shown, {"model": name})
        if target.needs_tools and "tools" not in (shown.capabilities or ["tools"]):
            raise Unmeasurable(
                f"Ollama's {name} cannot call tools.",
                "Choose a model whose template has them, or use --tools prompted.",
            )
        built_in = re.search(r"^num_ctx +(\d{1,9})$", shown.parameters, re.MULTILINE)
        asked = target.parameters.get("options", {}).get("num_ctx")
        context = asked or (int(built_in[1]) if built_in else await _loaded(server, model))
        if context and (most := shown.trained_context()) and context > most:
            if asked and not target.judges:  # A judge's is ours, and only an upper bound.
                raise Unmeasurable(
                    f"Ollama would silently lower --context {asked} to {name}'s own {most}.",
                    "Ask for that or less.",
                )
            context = most
        return ModelIdentified(
            "reported" if model.remote_host else "weights_digest",
            weights=None if model.remote_host else model.digest,
            quantisation=model.details.quantization_level if model.details else None,
            runtime_version=(await self._ask(server, "/api/version", _Version)).version,
            context_tokens=context,
        )

    async def examine(
        self, target: Target, reply: Reply, whole: bytes, headers: Mapping[str, str]
    ) -> Reply:
        """After every reply, or weights could be swapped and swapped back unseen."""
        try:
            model = (await self._ask(target.server, "/api/tags", _Models)).named(target.name)
            may_cut = self.drops_history(target.api)
            context = await _loaded(target.server, model) if model and may_cut else None
        except Unmeasurable:
            raise Failure("server_error", b"it did not say which weights answered") from None
        if context and (reply.tokens.read or 0) >= context:
            raise Failure("context_overflow", b"the request was cut to %d tokens" % context)
        return reply._replace(served_by=model.digest if model else "no installed model")

    async def _ask(self, server: Server, path: str, shape: type[T], body: object = None) -> T:
        if (answer := await server.probe(path, shape, body)) is None:
            raise self.is_not_there(server, path)
        return answer


async def _loaded(server: Server, model: _Model) -> int | None:
    """The context size, which by default is chosen only as the model is loaded."""
    running = await server.probe("/api/ps", _Models)
    # By digest, since a model with several names is listed under the one that loaded it.
    same = (m for m in (running.models if running else []) if m.digest == model.digest)
    return next((m.context_length for m in same), None)
