"""A model on a server: a protocol, a runtime's profile and a connection."""

import os
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

import msgspec

from evalledger.ledger.errors import BadInput, Unmeasurable
from evalledger.ledger.format.events import ModelIdentified
from evalledger.ledger.format.plan import Episode
from evalledger.runner.models.choice import JUDGE_KEY, ModelChoice
from evalledger.runner.models.client import Answer, Call, Failure, Message, Patience
from evalledger.runner.models.http import Server
from evalledger.runner.models.protocols import APIS
from evalledger.runner.models.runtimes import RUNTIMES
from evalledger.runner.models.runtimes.profile import Profile, Target
from evalledger.runner.models.secrets import Secrets


class RemoteClient:
    def __init__(
        self, choice: ModelChoice, key: str, needs_tools: bool = True, judges: bool = False
    ) -> None:
        assert choice.api is not None
        assert choice.base_url is not None
        self._profile = profile = RUNTIMES[choice.runtime]
        self._api, self._stream = APIS[choice.api], choice.stream
        if profile.hosted and not key and choice.base_url == profile.url:
            raise BadInput(f"{profile.key} is not set.", f"Put your {profile.title} key in it.")
        secrets = Secrets([key])
        if secrets.scrub(parameters := choice.parameters.encode()) != parameters:
            raise BadInput("A parameter holds the API key, and parameters are recorded.")
        server = Server(choice.base_url, profile.headers(key, choice.api), secrets, choice.stream)
        settings = msgspec.json.decode(parameters)
        self._target = Target(server, choice.name, choice.api, settings, needs_tools, judges)
        self.address, self.drops_history = choice.base_url, profile.drops_history(choice.api)

    def opening(self, system: str, prompt: str, tools: list[Message]) -> Message:
        settings = {"model": self._target.name, **self._target.parameters}
        return self._api.opening(settings, self._stream, system, prompt, tools)

    def results(self, results: Sequence[tuple[Call, str]]) -> list[Message]:
        return self._api.results(results)

    async def ask(
        self, request: bytes, episode: Episode | None, turn: int, patience: Patience
    ) -> Answer:
        target = self._target
        body, headers, first_token = await target.server.request(
            self._profile.path(target.api), request, patience
        )
        assembled = self._api.assemble(body)
        raw, whole = target.server.secrets.safe(body, assembled)
        try:
            reply = self._api.read(whole, turn)
        except RecursionError:
            raise Failure("bad_reply", raw) from None
        reply = await self._profile.examine(target, reply, whole, headers)
        # Over Responses, llama.cpp and Ollama call a reply that they cut short `completed`.
        if reply.tokens.written and reply.tokens.written == target.parameters.get(
            "max_output_tokens"
        ):
            reply = reply._replace(truncated=True)
        if reply.served_by:  # It may come from a header.
            reply = reply._replace(served_by=target.server.secrets.scrub_text(reply.served_by))
        return Answer(raw, reply, None if assembled is body else first_token)

    async def identify(self) -> ModelIdentified:
        try:
            identity = await self._profile.identify(self._target)
        except Unmeasurable as error:
            raise Unmeasurable(error.cause, error.fix or advice(self._profile)) from None
        self._profile.require_room(self._target, identity)
        return identity

    async def aclose(self) -> None:
        await self._target.server.aclose()


def advice(profile: Profile) -> str:
    return f"{profile.start} and {profile.key}."


def key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[ -~]*", key):
        raise BadInput(f"{variable} holds a character that no key has.", "Set it again.")
    return key


def connect_judge(judge: ModelChoice, model: ModelChoice) -> RemoteClient:
    """A runtime's key goes only to its own origin, or to the one that the model was given."""
    profile = RUNTIMES[judge.runtime]
    trusted = [profile.url, model.base_url if model.runtime == judge.runtime else None]
    origins = [urlsplit(url)[:2] for url in trusted if url]
    is_its_own = urlsplit(judge.base_url or "")[:2] in origins
    key = key_in(JUDGE_KEY) or (key_in(profile.key) if is_its_own else "")
    return RemoteClient(judge, key, needs_tools=False, judges=True)
