"""Turns `RUNTIME/NAME` and the options into all that a plan records of a model."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from evalledger.ledger.errors import BadInput, Unmeasurable
from evalledger.ledger.format.events import MAX_NAME, ModelIdentified
from evalledger.runner.models.client import Message
from evalledger.runner.models.protocols.wire import Sampling, Unsupported
from evalledger.runner.models.runtimes import RUNTIMES
from evalledger.runner.models.runtimes.profile import Profile

JUDGE_KEY = "LEDGER_JUDGE_API_KEY"
_HOSTED_CONCURRENCY = 8
_MAX_PARAMETERS = 65_536
_JUDGE_CONTEXT = {"ollama": 32_768}
"""Its default can be too small for a packet."""
_OURS = {
    *("model", "messages", "input", "system", "instructions", "tools", "stream", "stream_options"),
    *("truncate", "shift", "previous_response_id", "n"),
}
_FALLBACK = re.compile(r"models|route|.*fallback.*")
_SECRET = re.compile(r"(.*[_-])?(api[_-]?key|authorization|password|secret)", re.IGNORECASE)


class Options(NamedTuple):
    base_url: str | None = None
    api: str | None = None
    stream: bool | None = None
    sampling: Sampling = Sampling()
    servers_temperature: bool = False
    """Send none, not even our default of 0."""
    provider: str | None = None
    extra: Mapping[str, object] = MappingProxyType({})
    """Further parameters, by dotted path."""


class ModelChoice(NamedTuple):
    """All that it takes to reach the same model again, but for its key."""

    runtime: str
    name: str
    parameters: str = "{}"
    base_url: str | None = None
    api: str | None = None
    stream: bool = False

    def default_concurrency(self, identity: ModelIdentified) -> int:
        if self.runtime == "scripted":
            return min(8, os.cpu_count() or 1)
        # A queue at the server would spend the model's time budget.
        return (
            _HOSTED_CONCURRENCY if RUNTIMES[self.runtime].hosted else min(identity.slots or 1, 64)
        )


def choose(label: str, options: Options | None = None) -> ModelChoice:
    runtime, _, name = label.partition("/")
    options = options or Options()
    if (
        runtime not in (*RUNTIMES, "scripted")
        or not 0 < len(name) <= MAX_NAME
        or not name.isprintable()
    ):
        raise BadInput(
            f"{label!r} is not a model that this version can reach.",
            f"Write RUNTIME/NAME, where RUNTIME is one of {', '.join(RUNTIMES)} or scripted.",
        )
    if runtime == "scripted":
        if options != Options():
            raise BadInput(
                "A scripted agent has no server and no sampling options.", "Leave them out."
            )
        return ModelChoice(runtime, name)
    profile = RUNTIMES[runtime]
    if (api := options.api or profile.apis[0]) not in profile.apis:
        raise BadInput(
            f"{runtime} does not speak --api {api}.", f"Use {' or '.join(profile.apis)}."
        )
    parameters = _parameters(runtime, api, name, options)
    stream = profile.streams if options.stream is None else options.stream
    return ModelChoice(runtime, name, parameters, base_url(profile, options.base_url), api, stream)


def _parameters(runtime: str, api: str, name: str, options: Options) -> str:
    profile, sampling = RUNTIMES[runtime], options.sampling
    if sampling.effort is not None and not re.fullmatch(r"[\w.-]{1,40}", sampling.effort, re.ASCII):
        raise BadInput("--effort must be one word, such as low or high.")
    by_default = not options.servers_temperature and profile.takes_temperature(name, sampling)
    # 0 and 0.0 are one configuration.
    if sampling.temperature == 0 or (sampling.temperature is None and by_default):
        sampling = sampling._replace(temperature=0)
    try:
        parameters = profile.parameters(api, name, sampling)
    except Unsupported as field:
        option = {"seed": "sampling-seed"}.get(str(field), str(field).replace("_", "-"))
        raise BadInput(
            f"{runtime} would ignore --{option} on --api {api}, and nothing is dropped silently.",
            "Leave it out, or name the server's own field with --param.",
        ) from None
    if (runtime == "openrouter") != bool(options.provider):
        raise BadInput(
            "--provider goes with openrouter, which needs it: its providers serve one model at "
            "different quantisations.",
        )
    pinned = [("provider.only", [options.provider])] if options.provider else []
    for path, value in (*pinned, *options.extra.items()):
        _set(parameters, path, value)
    text = msgspec.json.encode(parameters, order="sorted").decode()
    if len(text) > _MAX_PARAMETERS:
        raise BadInput(f"The parameters are over {_MAX_PARAMETERS:,} characters.")
    return text


def _set(parameters: Message, path: str, value: object) -> None:
    *parents, last = path.split(".")
    if (parents or [last])[0] in _OURS:
        raise BadInput(f"--param {path}: evalledger sets that itself.")
    names = [*parents, last, *_names_in(value)]
    if any(map(_FALLBACK.fullmatch, names)):
        raise BadInput(f"--param {path}: a fallback would make the run invalid.")
    if any(map(_SECRET.fullmatch, names)):
        raise BadInput(f"--param {path}: parameters are recorded, so they may hold no secret.")
    if path == "options" or path.startswith("options.num_ctx"):
        raise BadInput(f"--param {path}: use --context, or a dotted name for another option.")
    for parent in parents:
        parameters = (
            parameters.setdefault(parent, {}) if isinstance(parameters, dict) else parameters
        )
    if not isinstance(parameters, dict) or last in parameters:
        raise BadInput(
            f"--param {path}: that is already set.",
            "Use its own option, or a dotted name to add a field inside it.",
        )
    parameters[last] = value


def _names_in(value: object) -> list[str]:
    """Of its fields, at any depth."""
    return re.findall(r'"([^"]*)":', msgspec.json.encode(value).decode())


def base_url(profile: Profile, url: str | None) -> str:
    if (url := url or profile.url) is None:
        raise BadInput("A compat model needs --base-url.", "For example: http://127.0.0.1:8080/v1")
    return recordable(url, "--base-url", f"Put the key in {profile.key}.").removesuffix(
        profile.prefix
    )


def recordable(url: str, option: str, where_keys_go: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise BadInput(f"{option} is not a URL.", "Write it like http://127.0.0.1:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise BadInput(
            f"{option} is recorded in the ledger, so it may hold no password or query.",
            where_keys_go,
        )
    return url.rstrip("/")


def choose_judge(
    label: str, url: str | None, provider: str | None, model: ModelChoice
) -> ModelChoice:
    """Without a URL of its own, it is at the model's, if they share a runtime."""
    runtime = label.partition("/")[0]
    if runtime == "scripted":
        raise BadInput("A scripted agent cannot judge.", "Give --judge a model.")
    url = url or (model.base_url if runtime == model.runtime else None)
    sampling = Sampling(context=_JUDGE_CONTEXT.get(runtime))
    with about_the_judge():
        return choose(label, Options(url, sampling=sampling, provider=provider))


@contextmanager
def about_the_judge() -> Iterator[None]:
    """Has errors name the judge's options and key, and not the model's."""
    try:
        yield
    except (BadInput, Unmeasurable) as error:
        cause, fix = (
            re.sub(r"--(base-url|provider)", r"--judge-\1", text).replace(
                "COMPAT_API_KEY", JUDGE_KEY
            )
            for text in (error.cause, error.fix)
        )
        raise type(error)(f"--judge: {cause}", fix) from None
