"""Servers that stand in front of others, and so may hide a fallback behind one name."""

from collections.abc import Mapping
from urllib.parse import quote

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.canonical import Count
from evalledger.ledger.format.events import ModelIdentified, Name
from evalledger.runner.models.client import Message, Reply
from evalledger.runner.models.protocols import wire
from evalledger.runner.models.runtimes.hosted import Anthropic, OpenAI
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
    behind = headers.get("x-litellm-model-name"), headers.get("x-litellm-model-id")
    deployment = " ".join(filter(None, behind)) or reply.served_by
    return reply._replace(fallback=reply.fallback or fell_back, served_by=deployment)


class LiteLLM(Compatible):
    title, url, key = "LiteLLM", "http://127.0.0.1:4000", "LITELLM_PROXY_API_KEY"
    prefix, streams = "/v1", True

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        return {
            **super().parameters(api, name, sampling),
            "disable_fallbacks": True,
            "drop_params": False,
            "cache": {"no-cache": True},  # Or a second trial could be a copy of the first.
        }


class _Considered(msgspec.Struct):
    provider: str
    selected: bool


class _Choices(msgspec.Struct):
    available: list[_Considered] = []


class _Routing(msgspec.Struct):
    strategy: str = ""
    endpoints: _Choices = msgspec.field(default_factory=_Choices)


class _Routed(msgspec.Struct):
    provider: str | None = None
    openrouter_metadata: _Routing | None = None


def through_openrouter(reply: Reply, whole: bytes) -> Reply:
    """OpenRouter tells of its routing in the body. Raises Failure."""
    routed = wire.decode(whole, _Routed)
    routing = routed.openrouter_metadata or _Routing()
    selected = (choice.provider for choice in routing.endpoints.available if choice.selected)
    return reply._replace(
        served_by=routed.provider or next(selected, reply.served_by),
        fallback=reply.fallback or routing.strategy == "fallback",
    )


class _Reasoning(msgspec.Struct):
    supported_efforts: list[str | None] | None = None
    """None if it takes any."""


class _Model(msgspec.Struct):
    canonical_slug: Name
    reasoning: _Reasoning | None = None


class _ModelPage(msgspec.Struct):
    data: _Model


class _Endpoint(msgspec.Struct):
    tag: str
    provider_name: str
    quantization: Name | None = None
    context_length: Count | None = None

    def is_named(self, provider: str) -> bool:
        names = self.tag, self.tag.partition("/")[0], self.provider_name
        return provider.casefold() in map(str.casefold, names)


class _Endpoints(msgspec.Struct):
    endpoints: list[_Endpoint]


class _EndpointsPage(msgspec.Struct):
    data: _Endpoints


class OpenRouter(Profile):
    title, url, key, hosted = "OpenRouter", "https://openrouter.ai/api", "OPENROUTER_API_KEY", True
    start = "Check the network, --base-url"

    def takes_temperature(self, name: str, sampling: wire.Sampling) -> bool:
        """We require every parameter, so one that the model lacks would leave no provider."""
        author, _, model = name.partition("/")
        if author == "openai" and not model.startswith("gpt-oss"):
            return OpenAI().takes_temperature(model, sampling._replace(effort=None))
        return author != "anthropic" or Anthropic().takes_temperature(model, sampling)

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        parameters = super().parameters(api, name, sampling._replace(effort=None))
        return {
            **parameters,
            **wire.given(reasoning=wire.given(effort=sampling.effort)),
            # Or a provider that lacks a parameter would ignore it.
            "provider": {"allow_fallbacks": False, "require_parameters": True},
            # Or it may cut the middle out of a request that does not fit.
            "plugins": [{"id": "context-compression", "enabled": False}],
        }

    def headers(self, key: str, api: str) -> dict[str, str]:
        return super().headers(key, api) | {"X-OpenRouter-Metadata": "enabled"}

    async def identify(self, target: Target) -> ModelIdentified:
        """Its pages on models are public, so the key is tried on another."""
        await target.server.probe("/v1/key", object)
        page = await target.server.probe(f"/v1/model/{quote(target.name, safe='/:')}", _ModelPage)
        if page:
            self._require_effort(target, page.data)
        slug = page.data.canonical_slug if page else target.name
        endpoint = await self._endpoint(target)
        return ModelIdentified(
            "reported",
            answers_as=None if slug == target.name else slug,
            quantisation=endpoint.quantization if endpoint else None,
            context_tokens=endpoint.context_length if endpoint else None,
        )

    def _require_effort(self, target: Target, model: _Model) -> None:
        """It would answer at another level in place of one that the model lacks."""
        reasoning = target.parameters.get("reasoning")
        effort = reasoning.get("effort") if isinstance(reasoning, dict) else None
        levels = model.reasoning.supported_efforts if model.reasoning else []
        if effort not in (None, "none") and levels is not None and effort not in levels:
            offered = ", ".join(filter(None, levels)) or "no levels"
            raise self.would_ignore(
                f"--effort {effort}", f"{target.name} has {offered}", "Change it or leave it out."
            )

    async def _endpoint(self, target: Target) -> _Endpoint | None:
        path = f"/v1/models/{quote(target.name, safe='/:')}/endpoints"
        if (page := await target.server.probe(path, _EndpointsPage)) is None:
            return None
        offered, (provider,) = page.data.endpoints, target.parameters["provider"]["only"]
        pinned = [endpoint for endpoint in offered if endpoint.is_named(provider)]
        if len({endpoint.quantization for endpoint in pinned}) != 1:
            fault = "serves it at several quantisations" if pinned else "does not serve it"
            tags = ", ".join(endpoint.tag for endpoint in pinned or offered)
            raise Unmeasurable(
                f"OpenRouter has {target.name}, but {provider} {fault}.",
                f"Give --provider one of: {tags or 'none'}.",
            )
        return min(pinned, key=lambda endpoint: endpoint.context_length or 0)

    async def examine(
        self, target: Target, reply: Reply, whole: bytes, headers: Mapping[str, str]
    ) -> Reply:
        return through_openrouter(reply, whole)
