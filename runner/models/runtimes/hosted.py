"""The model makers' own APIs."""

import re
from urllib.parse import quote

import msgspec

from evalledger.ledger.format.canonical import Count
from evalledger.ledger.format.events import ModelIdentified, Name
from evalledger.runner.models.client import Message
from evalledger.runner.models.protocols.wire import Sampling
from evalledger.runner.models.runtimes.profile import Profile, Target


class OpenAI(Profile):
    title, url, key, hosted = "OpenAI", "https://api.openai.com", "OPENAI_API_KEY", True
    # Newer models refuse tools together with reasoning on Chat Completions.
    apis = "responses", "chat"
    start = "Check the network, --base-url"

    def takes_temperature(self, name: str, sampling: Sampling) -> bool:
        """Reasoning models refuse one, and a new model is likely to be one of those."""
        return bool(re.match(r"(ft:)?(gpt-3|gpt-4|chatgpt-4)", name)) or sampling.effort == "none"

    def parameters(self, api: str, name: str, sampling: Sampling) -> Message:
        parameters = super().parameters(api, name, sampling)
        if "max_tokens" in parameters:
            parameters["max_completion_tokens"] = parameters.pop("max_tokens")
        return parameters

    async def identify(self, target: Target) -> ModelIdentified:
        await self.listing(target.server)
        return ModelIdentified("reported")


class _Model(msgspec.Struct):
    id: Name
    max_input_tokens: Count | None = None


class Anthropic(Profile):
    title, url, key, hosted = "Anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", True
    apis = ("messages",)
    start = "Check the network, --base-url"

    def takes_temperature(self, name: str, sampling: Sampling) -> bool:
        """Models after 4.6 refuse one. Gateways write versions with a dot."""
        older = re.match(r"claude-(3|\w+-4($|[-.]([0-6]\b|\d{8})))", name)
        return bool(older) and sampling.effort in (None, "none")

    def headers(self, key: str, api: str) -> dict[str, str]:
        return super().headers("", api) | ({"x-api-key": key} if key else {})

    async def identify(self, target: Target) -> ModelIdentified:
        """The server says which model an alias stands for."""
        model = await target.server.probe(f"/v1/models/{quote(target.name, safe='')}", _Model)
        if model is None:
            return ModelIdentified("reported")
        answers_as = None if model.id == target.name else model.id
        return ModelIdentified(
            "reported", answers_as=answers_as, context_tokens=model.max_input_tokens or None
        )
