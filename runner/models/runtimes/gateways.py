"""Servers that stand in front of others, and so may hide a fallback behind one name."""

from collections.abc import Mapping

import msgspec

from evalledger.ledger.format.events import ModelIdentified
from evalledger.runner.models.client import Message, Reply
from evalledger.runner.models.protocols import wire
from evalledger.runner.models.runtimes.profile import Profile, Target


class Compatible(Profile):
    """Any server. It may be a gateway, so a gateway's headers are heeded."""

    key, prefix, streams = "COMPAT_API_KEY", "", False
    apis = "chat", "responses", "messages"

    async def examine(
        self, target: Target, reply: Reply, whole: bytes, headers: Mapping[str, str]
    ) -> Reply:
        return through_litellm(reply, headers)


def through_litellm(reply: Reply, headers: Mapping[str, str]) -> Reply:
    """LiteLLM rewrites a reply's model to the alias. Its headers tell the rest."""
    fell_back = headers.get("x-litellm-attempted-fallbacks", "0") != "0"
    deployment = headers.get("x-litellm-model-id") or reply.served_by
    return reply._replace(fallback=reply.fallback or fell_back, served_by=deployment)


class LiteLLM(Compatible):
    title, url, key = "LiteLLM", "http://127.0.0.1:4000", "LITELLM_API_KEY"
    prefix, streams = "/v1", True

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        return {
            **super().parameters(api, name, sampling),
            "disable_fallbacks": True,
            "drop_params": False,
        }


class _Routed(msgspec.Struct):
    provider: str | None = None


class OpenRouter(Profile):
    title, url, key, hosted = "OpenRouter", "https://openrouter.ai/api", "OPENROUTER_API_KEY", True
    start = "Check the network, --base-url"

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        parameters = super().parameters(api, name, sampling._replace(effort=None))
        # Or a provider that lacks a parameter would ignore it.
        routing = {"allow_fallbacks": False, "require_parameters": True}
        return {
            **parameters,
            **wire.given(reasoning=wire.given(effort=sampling.effort)),
            "provider": routing,
        }

    async def identify(self, target: Target) -> ModelIdentified:
        await target.server.probe("/v1/key", object)
        return ModelIdentified("reported")

    async def examine(
        self, target: Target, reply: Reply, whole: bytes, headers: Mapping[str, str]
    ) -> Reply:
        return reply._replace(served_by=wire.decode(whole, _Routed).provider)
