"""Tries a model as a run would, to catch in seconds what would spoil hours."""

import asyncio
from contextlib import aclosing

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.events import ModelIdentified
from evalledger.runner import contract
from evalledger.runner.models.choice import base_url
from evalledger.runner.models.client import Client, Failure, Patience, Reply
from evalledger.runner.models.http import Server
from evalledger.runner.models.protocols import wire
from evalledger.runner.models.remote import advice, key_in
from evalledger.runner.models.runtimes import RUNTIMES
from evalledger.runner.models.secrets import Secrets

SMALLEST_CONTEXT = 32_768
"""A few of the terminal's results, at 16 KiB each, fill a smaller one."""
_REPLY_SECONDS = 300
_SYSTEM = "You work through one tool, `terminal`."
_PROMPT = "Use the terminal to list the files."


async def models_at(runtime: str, url: str | None) -> list[str]:
    profile = RUNTIMES[runtime]
    key = key_in(profile.key)
    headers = profile.headers(key, profile.apis[0])
    async with aclosing(Server(base_url(profile, url), headers, Secrets([key]), False)) as server:
        try:
            if (names := await profile.models(server)) is None:
                raise profile.is_not_there(server, "")
        except Unmeasurable as error:
            raise Unmeasurable(error.cause, advice(profile)) from None
    return [f"{runtime}/{name}" for name in names]


async def local_models() -> list[str]:
    """At each local runtime's usual port. No key is sent, since anything may be listening."""

    async def look(runtime: str) -> list[str]:
        profile = RUNTIMES[runtime]
        async with aclosing(Server(base_url(profile, None), {}, Secrets([]), False)) as server:
            try:
                names = await profile.models(server) if await profile.is_there(server) else None
            except Unmeasurable:
                return []
        return [f"{runtime}/{name}" for name in names or []]

    local = [name for name, profile in RUNTIMES.items() if profile.url and not profile.hosted]
    by_address: dict[str | None, list[str]] = {}
    for runtime, found in zip(local, await asyncio.gather(*map(look, local)), strict=True):
        if found:  # Two runtimes share a usual port.
            by_address.setdefault(RUNTIMES[runtime].url, found)
    return [model for found in by_address.values() for model in found]


async def try_a_call(client: Client) -> Reply:
    """Asks for a tool call, then hands back a result, as an episode's first two turns do."""
    request = client.opening(_SYSTEM, _PROMPT, [contract.TERMINAL_TOOL])
    reply = await _ask(client, request, turn=1)
    if not reply.calls and wire.is_call_in_text(reply.text):
        raise Unmeasurable(
            f"The model's call arrived as text, which a run never executes: {reply.text[:120]!r}.",
            "Give the server this model's tool template and parser: --jinja for llama.cpp, "
            "--enable-auto-tool-choice and --tool-call-parser for vLLM.",
        )
    if not reply.calls:
        raise Unmeasurable(
            f"Asked to use its tool, the model made no call. It said: {reply.text[:120]!r}.",
            "Raise --max-tokens." if reply.truncated else "Its template may have no tools.",
        )
    history = next(reversed(request.values()))
    history += *reply.replay, *client.results([(call, "notes.txt") for call in reply.calls])
    await _ask(client, request, turn=2)
    return reply


async def _ask(client: Client, request: object, turn: int) -> Reply:
    try:
        async with asyncio.timeout(_REPLY_SECONDS):
            return (await client.ask(msgspec.json.encode(request), None, turn, Patience())).reply
    except TimeoutError:
        raise Unmeasurable(f"No reply came in {_REPLY_SECONDS} s.") from None
    except Failure as failure:
        raise Unmeasurable(f"Request {turn} failed: {failure}.") from None


def require_context(identity: ModelIdentified) -> None:
    if identity.context_tokens is not None and identity.context_tokens < SMALLEST_CONTEXT:
        raise Unmeasurable(
            f"The context holds {identity.context_tokens:,} tokens, which most tasks outgrow.",
            f"Give it {SMALLEST_CONTEXT:,} or more: with --context for Ollama, and for other "
            "servers when they start.",
        )
