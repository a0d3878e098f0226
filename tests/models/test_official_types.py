"""Our requests against the official SDKs' types, and our parsers against their models."""

import json
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Literal, NotRequired, Required, Union, get_args, get_origin

import pytest
from anthropic.types import ErrorResponse
from anthropic.types.message_create_params import MessageCreateParams
from openai.types.chat.completion_create_params import CompletionCreateParams
from openai.types.responses import ResponseErrorEvent, ResponseFailedEvent
from openai.types.responses.response_create_params import ResponseCreateParams
from typing_extensions import get_type_hints, is_typeddict

from evalledger.runner.diagnosis import try_a_call
from evalledger.runner.models.choice import Options, choose
from evalledger.runner.models.client import Failure
from evalledger.runner.models.protocols import APIS
from evalledger.runner.models.protocols.wire import Sampling
from evalledger.runner.models.remote import RemoteClient
from evalledger.runner.models.runtimes import RUNTIMES
from tests.models import stand_ins
from tests.models.stand_ins import ARGUMENTS, CHAT_REASONING, NAMES, THOUGHT, StandIn
from tests.support.task_files import GREET

REQUESTS = {
    "chat": CompletionCreateParams,
    "responses": ResponseCreateParams,
    "messages": MessageCreateParams,
}
OWN_FIELDS = {
    "litellm": {"disable_fallbacks": True, "drop_params": False, "cache": {"no-cache": True}},
    "openrouter": {
        "reasoning": {"effort": "high"},
        "provider": {"only": ["one"], "allow_fallbacks": False, "require_parameters": True},
        "plugins": [{"id": "context-compression", "enabled": False}],
    },
}
"""Beyond the SDKs' types, as each runtime's source has them."""


@cache
def fields_of(shape):
    return get_type_hints(shape, include_extras=True)


def faults(value, shape, at="request"):
    """Stricter than pydantic, which lets unknown fields by and checks iterables only when read."""
    origin, inner = get_origin(shape), get_args(shape)
    if origin in (Required, NotRequired, Annotated):
        return faults(value, inner[0], at)
    if origin in (Union, UnionType):
        return min((faults(value, choice, at) for choice in inner), key=len)
    if is_typeddict(shape) and isinstance(value, dict):
        fields = fields_of(shape)
        required = {name for name, field in fields.items() if get_origin(field) is Required}
        return [
            *(f"{at}.{name} is missing" for name in required - value.keys()),
            *(f"{at}.{name} is unknown" for name in value.keys() - fields.keys()),
            *(f for n in value.keys() & fields for f in faults(value[n], fields[n], f"{at}.{n}")),
        ]
    if origin in (Iterable, Sequence, list) and isinstance(value, list):
        return [f for n, item in enumerate(value) for f in faults(item, inner[0], f"{at}[{n}]")]
    if origin is dict and isinstance(value, dict):
        return [f for name, item in value.items() for f in faults(item, inner[1], f"{at}.{name}")]
    fits = (
        shape is object
        or (origin is Literal and any(v == value and type(v) is type(value) for v in inner))
        or (shape in (str, int, float, bool, NoneType) and type(value) is shape)
        or (shape is float and type(value) is int)
    )
    return [] if fits else [f"{at} cannot be {value!r}"]


def check_exchange(runtime, api, requests):
    """Both requests are well formed, and the second holds the reasoning as it came."""
    first, second = requests
    if api == "chat":
        said = second["messages"][2]
        assert {name: said.pop(name) for name in CHAT_REASONING[runtime]} == CHAT_REASONING[runtime]
        assert said["tool_calls"][0]["id"] == second["messages"][3]["tool_call_id"] == "call_a"
    elif api == "responses":
        _, reasoning, said, call, result = second["input"]
        assert (reasoning, said["phase"]) == (stand_ins.REASONING_ITEM, "commentary")
        assert (call["arguments"], result["call_id"], second["store"]) == (
            ARGUMENTS,
            "call_a",
            False,
        )
    else:
        *thinking, use = second["messages"][1]["content"]
        assert (thinking, use["input"]) == (stand_ins.THINKING, {"command": GREET})
        assert second["messages"][2]["content"][0]["tool_use_id"] == "call_a"
    own = OWN_FIELDS.get(runtime, {})
    for request in (first, second):
        assert {name: request.pop(name) for name in own} == own
        if api == "messages" and runtime != "anthropic":
            request.pop("temperature")  # The SDK no longer has it. These servers do.
        assert faults(request, REQUESTS[api]) == []


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"effort": "high"}, "request.effort is unknown"),
        ({"max_tokens": "9"}, "request.max_tokens cannot be '9'"),
        ({"tools": [{"type": "function", "function": {}}]}, "tools[0].function.name is missing"),
        ({"messages": [{"role": "user", "content": "", "x": 1}]}, "messages[0].x is unknown"),
    ],
)
def test_the_check_itself_finds_faults_at_any_depth(change, fault):
    (found,) = faults({"model": "m", "messages": [], **change}, REQUESTS["chat"])
    assert found.endswith(fault)


@pytest.mark.parametrize(
    ("runtime", "stream"),
    [*((runtime, "--stream") for runtime in NAMES), *((r, "--no-stream") for r in list(NAMES)[:3])],
)
def test_a_run_sends_what_the_sdks_allow_and_reads_what_they_describe(
    ledger, greeting, server, runtime, stream
):
    stand_in, key = StandIn(server, runtime), "a-key-for-the-stand-in"
    ledger.env[RUNTIMES[runtime].key] = key
    effort = [] if runtime == "mlx" else ["--effort", "high"]
    run = ledger.json("run", greeting, *stand_in.options, stream, "--max-tokens", 900, *effort)
    assert (run["protocol_status"], run["score"]["machine"]) == ("valid", 1)
    assert [run["usage"][f"tokens_{kind}"] for kind in ("in", "out", "cached")] == [200, 14, 120]
    assert (run["usage"]["first_token_ms"] is not None) == (stream == "--stream")
    assert run["parameters"].items() <= server.requests[0].items()
    check_exchange(runtime, run["api"], server.requests)
    sent = {"x-api-key": key} if runtime == "anthropic" else {"Authorization": f"Bearer {key}"}
    assert sent.items() <= server.headers_seen[0].items()


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(("runtime", "api"), [(r, api) for r in NAMES for api in RUNTIMES[r].apis])
async def test_so_does_every_protocol_of_every_runtime(server, runtime, api, stream):
    stand_in = StandIn(server, runtime)
    sampling = Sampling(
        max_tokens=900,
        effort=None if runtime == "mlx" else "high",
        seed=7 if api == "chat" else None,
    )
    options = Options(server.url, api, stream, sampling, provider=stand_in.provider)
    async with aclosing(RemoteClient(choose(stand_in.label, options), "")) as client:
        reply = await try_a_call(client)
    assert reply.reasoning == ("" if (runtime, api) == ("openai", "chat") else THOUGHT)
    assert [json.loads(call.arguments) for call in reply.calls] == [{"command": GREET}]
    assert (reply.model, reply.tokens, reply.fallback) == (stand_in.model, (100, 7, 60), False)
    check_exchange(runtime, api, server.requests)


def failed(code):
    response = stand_ins.response("m", status="failed", error={"code": code, "message": "No."})
    return ResponseFailedEvent(type="response.failed", sequence_number=1, response=response)


def error_event(code):
    return ResponseErrorEvent(type="error", sequence_number=1, code=code, message="No.")


def anthropic_error(kind):
    return ErrorResponse(type="error", error={"type": kind, "message": "No."})


@pytest.mark.parametrize(
    ("api", "event", "kind"),
    [
        ("responses", failed("server_error"), "bad_reply"),
        ("responses", failed("rate_limit_exceeded"), "rate_limit"),
        ("responses", error_event("context_length_exceeded"), "context_overflow"),
        ("responses", error_event("insufficient_quota"), "refused"),
        ("messages", anthropic_error("overloaded_error"), "rate_limit"),
        ("messages", anthropic_error("api_error"), "bad_reply"),
    ],
)
def test_an_error_in_mid_stream_is_a_failure_of_its_kind(api, event, kind):
    with pytest.raises(Failure) as failure:
        APIS[api].read(APIS[api].assemble(f"data: {event.to_json(indent=None)}\n\n".encode()), 1)
    assert failure.value.kind == kind
