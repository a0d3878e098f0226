"""llama.cpp's server. It answers under its file's name or alias, whatever was asked for."""

import asyncio
from pathlib import Path
from urllib.parse import quote, urlsplit

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.canonical import Count
from evalledger.ledger.format.events import ModelIdentified, Name
from evalledger.runner.models.client import Message
from evalledger.runner.models.http import Server
from evalledger.runner.models.protocols import wire
from evalledger.runner.models.runtimes import gguf
from evalledger.runner.models.runtimes.profile import Profile, Target
from evalledger.runner.models.runtimes.self_hosted import public_name


class _Settings(msgspec.Struct):
    n_ctx: Count | None = None


class _Template(msgspec.Struct):
    supports_tools: bool = True


class _Props(msgspec.Struct):
    default_generation_settings: _Settings
    model_path: str = ""
    chat_template: str | None = None
    build_info: Name | None = None
    total_slots: Count | None = None
    chat_template_caps: _Template = msgspec.field(default_factory=_Template)


class LlamaCpp(Profile):
    title, url, key = "llama.cpp", "http://127.0.0.1:8080", "LLAMA_API_KEY"
    apis = "chat", "messages", "responses"
    start = "Start it with `llama-server --jinja -m FILE`, or check --base-url"

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        """Older builds ignore `reasoning_effort`. All hand these variables to the template."""
        parameters = super().parameters(api, name, sampling._replace(effort=None))
        if effort := sampling.effort:
            switch = {"enable_thinking": effort == "on"}
            parameters["chat_template_kwargs"] = (
                switch if effort in ("on", "none") else {"reasoning_effort": effort}
            )
        return parameters

    async def is_there(self, server: Server) -> bool:
        return await server.probe("/props", object) is not None

    async def identify(self, target: Target) -> ModelIdentified:
        server, name = target.server, target.name
        names = await self.models(server) or []
        served = next((n for n in names if name in (n, n.removesuffix(".gguf"))), None)
        if names and served is None:
            raise self.lacks(target, names)
        which = f"?model={quote(name, safe='')}" if len(names) > 1 else ""
        if (props := await server.probe(f"/props{which}", _Props)) is None:
            raise self.is_not_there(server, "/props")
        if target.needs_tools and not props.chat_template_caps.supports_tools:
            raise Unmeasurable(
                f"The chat template of {name} has no tools, so llama.cpp would drop them silently.",
                "Give it --jinja and a --chat-template-file with them, or use --tools prompted.",
            )
        variables = target.parameters.get("chat_template_kwargs")
        wants_effort = isinstance(variables, dict) and "reasoning_effort" in variables
        if wants_effort and "reasoning_effort" not in (props.chat_template or "reasoning_effort"):
            raise self.would_ignore("--effort", f"the chat template of {name} has no levels of it")
        file = None
        if urlsplit(server.base_url).hostname in ("127.0.0.1", "localhost", "::1"):
            file = await asyncio.to_thread(gguf.describe, Path(props.model_path))
        return ModelIdentified(
            "weights_digest" if file else "reported",
            answers_as=None if served == name else served,
            weights=file.digest if file else None,
            quantisation=file.quantisation if file else None,
            source=public_name(props.model_path) or None,
            runtime_version=props.build_info,
            context_tokens=props.default_generation_settings.n_ctx,
            slots=props.total_slots,
        )
