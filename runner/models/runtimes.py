"""Turns `RUNTIME/NAME` and the sampling options into a client."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from evalledger.ledger.errors import BadInput, Unmeasurable
from evalledger.ledger.format import canonical
from evalledger.ledger.format.events import MAX_NAME
from evalledger.runner.models.chat import ChatClient
from evalledger.runner.models.client import Client, Message
from evalledger.runner.models.http import Server
from evalledger.runner.models.ollama import OllamaClient
from evalledger.runner.models.scripted import ScriptedClient
from evalledger.tasks.task import Task

RUNTIMES = ("ollama", "compat", "scripted")
_KEY, _JUDGE_KEY = "COMPAT_API_KEY", "LEDGER_JUDGE_API_KEY"
_JUDGE_CONTEXT = {"ollama": 32_768}
"""Its default can be too small for a packet."""
_OLLAMA_URL = "http://127.0.0.1:11434"


class Sampling(NamedTuple):
    temperature: float = 0
    max_tokens: int | None = None
    effort: str | None = None
    context: int | None = None


class ModelChoice(NamedTuple):
    """All that it takes to reach the same model again, but for its key."""

    runtime: str
    name: str
    parameters: str
    base_url: str | None

    @property
    def default_concurrency(self) -> int:
        # A queue at the server would spend the model's time budget.
        return min(8, os.cpu_count() or 1) if self.runtime == "scripted" else 1


def choose(label: str, base_url: str | None, sampling: Sampling) -> ModelChoice:
    runtime, _, name = label.partition("/")
    if runtime not in RUNTIMES or not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise BadInput(
            f"{label!r} is not a model that this version can reach.",
            "Write ollama/NAME, scripted/NAME, or, for any Chat Completions server, "
            "compat/NAME with --base-url.",
        )
    if sampling.effort is not None and not re.fullmatch(r"[\w.-]{1,40}", sampling.effort, re.ASCII):
        raise BadInput("--effort must be one word, such as low or high.")
    parameters = canonical.encode(_parameters(runtime, sampling)).decode()
    return ModelChoice(runtime, name, parameters, _base_url(runtime, base_url))


def _parameters(runtime: str, sampling: Sampling) -> Message:
    def given(**values: object) -> Message:
        return {name: value for name, value in values.items() if value is not None}

    temperature, max_tokens, effort, context = sampling
    temperature = temperature or 0  # 0 and 0.0 are one configuration.
    if runtime == "ollama":
        options = given(temperature=temperature, num_predict=max_tokens, num_ctx=context)
        return given(options=options, think={"none": False, "on": True}.get(effort or "", effort))
    if context is not None:
        raise BadInput("--context is for Ollama alone.", "Other servers set it when they start.")
    if runtime == "compat":
        return given(temperature=temperature, max_tokens=max_tokens, reasoning_effort=effort)
    if sampling != Sampling():
        raise BadInput("A scripted agent takes no sampling options.", "Leave them out.")
    return {}


def _base_url(runtime: str, url: str | None) -> str | None:
    if url is None:
        if runtime == "compat":
            raise BadInput(
                "A compat model needs --base-url.", "For example: http://127.0.0.1:8080/v1"
            )
        return _OLLAMA_URL if runtime == "ollama" else None
    if runtime == "scripted":
        raise BadInput("A scripted agent has no server.", "Leave out --base-url.")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise BadInput("--base-url is not a URL.", "Write it like http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise BadInput(
            "--base-url is recorded in the ledger, so it may hold no password or query.",
            f"Put the key in {_KEY}.",
        )
    url = url.rstrip("/")
    return url.removesuffix("/v1") if runtime == "ollama" else url


def choose_judge(label: str, base_url: str | None, model: ModelChoice) -> ModelChoice:
    """At temperature 0. Without a URL of its own, it is at the model's, if they share a runtime."""
    runtime = label.partition("/")[0]
    if runtime == "scripted":
        raise BadInput("A scripted agent cannot judge.", "Give --judge a model.")
    base_url = base_url or (model.base_url if runtime == model.runtime else None)
    with about_the_judge():
        return choose(label, base_url, Sampling(context=_JUDGE_CONTEXT.get(runtime)))


@contextmanager
def about_the_judge() -> Iterator[None]:
    """Has errors name the judge's option and key, and not the model's."""
    try:
        yield
    except (BadInput, Unmeasurable) as error:
        cause, fix = (
            text.replace("--base-url", "--judge-base-url").replace(_KEY, _JUDGE_KEY)
            for text in (error.cause, error.fix)
        )
        raise type(error)(f"--judge: {cause}", fix) from None


def connect(choice: ModelChoice, tasks: Sequence[Task]) -> Client:
    if choice.base_url is None:
        return ScriptedClient(choice.name, tasks)
    return _client(choice, Server(choice.base_url, _model_key(choice)), needs_tools=True)


def connect_judge(judge: ModelChoice, model: ModelChoice) -> Client:
    """The model's key goes only to the origin that it was given for."""
    assert judge.base_url is not None
    same_origin = urlsplit(judge.base_url)[:2] == urlsplit(model.base_url or "")[:2]
    key = _key(_JUDGE_KEY) or (_model_key(model) if same_origin else "")
    return _client(judge, Server(judge.base_url, key), needs_tools=False)


def _client(choice: ModelChoice, server: Server, needs_tools: bool) -> Client:
    parameters = msgspec.json.decode(choice.parameters)
    if choice.runtime == "ollama":
        return OllamaClient(choice.name, parameters, server, needs_tools)
    return ChatClient(choice.name, parameters, server)


def _model_key(model: ModelChoice) -> str:
    return _key(_KEY) if model.runtime == "compat" else ""


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[ -~]*", key):
        raise BadInput(f"{variable} holds a character that no key has.", "Set it again.")
    return key
