"""What each runtime is sent, and how it is told who answered."""

import json
from contextlib import aclosing

import pytest

from evalledger.ledger.errors import BadInput, Unmeasurable
from evalledger.runner.diagnosis import try_a_call
from evalledger.runner.models.choice import Options, choose
from evalledger.runner.models.failures import failure_kind
from evalledger.runner.models.protocols.wire import Sampling
from evalledger.runner.models.remote import RemoteClient
from tests.models.stand_ins import StandIn, routing
from tests.support.model_server import Response, captured

URL = "http://127.0.0.1:1"


def parameters(label, api=None, **sampling):
    provider = "one" if label.startswith("openrouter") else None
    options = Options(URL, api, sampling=Sampling(**sampling), provider=provider)
    return json.loads(choose(label, options).parameters)


def client(server, label, provider=None, stream=None, **sampling):
    options = Options(server.url, None, stream, Sampling(**sampling), provider=provider)
    return aclosing(RemoteClient(choose(label, options), ""))


async def identify(server, label, provider=None, **sampling):
    async with client(server, label, provider, **sampling) as connected:
        return await connected.identify()


@pytest.mark.parametrize(
    ("runtime", "expected", "served_by"),
    [
        (
            "vllm",
            {"source": "m-awq", "runtime_version": "0.36.0", "answers_as": "first"},
            "vllm-0.36.0-1a2b3c4d",
        ),
        ("sglang", {"source": "maker/m", "quantisation": "fp8", "runtime_version": "1.0.1"}, None),
        (
            "mlx",
            {"evidence": "echoed", "context_tokens": None},
            "0.32.2-0.32.0-macOS-26.1-arm64-applegpu_g16s",
        ),
        ("openai", {"context_tokens": None}, None),
        ("anthropic", {}, None),
        ("litellm", {"evidence": "echoed", "context_tokens": None}, "azure/gpt-5.5 112f"),
        ("openrouter", {"quantisation": "fp8", "answers_as": "maker/first-model-20260101"}, "One"),
    ],
)
async def test_each_runtime_gives_its_best_evidence(server, runtime, expected, served_by):
    stand_in = StandIn(server, runtime)
    async with client(server, stand_in.label, stand_in.provider) as connected:
        identity, reply = await connected.identify(), await try_a_call(connected)
    expected = {"evidence": "reported", "context_tokens": 9000, **expected}
    assert {name: getattr(identity, name) for name in expected} == expected
    assert reply.served_by == served_by


def other_fingerprint(stand_in):
    stand_in.extras = {"system_fingerprint": "other"}


def other_root(stand_in):
    stand_in.page("/v1/models")["data"][1]["root"] = "/srv/weights/m-fp8"


def updated_weights(stand_in):
    stand_in.page("/model_info")["weight_version"] = "step-200"


def smaller_model(stand_in):
    stand_in.model = "gpt-5.5-mini-2026-04-23"


def anthropics_fallback(stand_in):
    stand_in.falls_back_to = "claude-opus-4-8"


def litellms_fallback(stand_in):
    stand_in.headers["x-litellm-attempted-fallbacks"] = "1"


def other_deployment(stand_in):
    stand_in.headers["x-litellm-model-id"] = "98ab"


def other_provider(stand_in):
    stand_in.extras = routing("Two")


@pytest.mark.parametrize(
    ("runtime", "change", "reason"),
    [
        ("vllm", other_root, "the server loaded another model"),
        ("sglang", updated_weights, "the server loaded another model"),
        ("mlx", other_fingerprint, "more than one deployment answered"),
        ("openai", smaller_model, "more than one model answered"),
        ("anthropic", anthropics_fallback, "a fallback model answered"),
        ("litellm", litellms_fallback, "a fallback model answered"),
        ("litellm", other_deployment, "azure/gpt-5.5 112f, azure/gpt-5.5 98ab"),
        ("openrouter", other_provider, "more than one deployment answered for the model: One, Two"),
    ],
)
def test_a_change_in_who_answers_makes_the_run_invalid(
    ledger, greeting, server, runtime, change, reason
):
    stand_in = StandIn(server, runtime)
    stand_in.between_turns = lambda: change(stand_in)
    run = ledger.json("run", greeting, *stand_in.options, exits=2)
    assert (run["protocol_status"], run["score"]["machine"]) == ("invalid", None)
    assert reason in " ".join(run["reasons"])


@pytest.mark.parametrize("stream", [True, False])
async def test_anthropics_fallback_is_named_streamed_or_not(server, stream):
    anthropics_fallback(stand_in := StandIn(server, "anthropic"))
    async with client(server, stand_in.label, stream=stream) as connected:
        reply = await try_a_call(connected)
    assert (reply.fallback, reply.model) == (True, "claude-opus-4-8")


async def test_openrouter_is_asked_how_it_routed_and_a_fallback_is_heeded(server):
    stand_in = StandIn(server, "openrouter")
    stand_in.extras = routing("One", strategy="fallback")
    async with client(server, stand_in.label, "one") as connected:
        assert (await try_a_call(connected)).fallback
    assert server.headers_seen[0]["X-OpenRouter-Metadata"] == "enabled"


async def test_openrouters_provider_must_stand_for_one_quantisation(server):
    label = StandIn(server, "openrouter").label
    assert (await identify(server, label, "two/fp4")).quantisation == "fp4"
    for provider, cause in (("two", "several quantisations"), ("three", "does not serve it")):
        with pytest.raises(Unmeasurable, match=cause) as refusal:
            await identify(server, label, provider)
        assert "two/fp8, two/fp4" in refusal.value.fix


async def test_openrouter_is_not_left_to_pick_another_effort(server):
    label = StandIn(server, "openrouter").label
    with pytest.raises(Unmeasurable, match="--effort xhigh: maker/model has high, low"):
        await identify(server, label, "one", effort="xhigh")


@pytest.mark.parametrize(
    ("started_with", "cause"),
    [
        ({"tool_call_parser": None}, "every call would arrive as text"),
        ({"allow_auto_truncate": True}, "silently cut"),
        ({"speculative_algorithm": "EAGLE"}, "--sampling-seed"),
        ({"version": "0.5.9"}, "--sampling-seed"),
    ],
)
async def test_an_sglang_that_would_spoil_the_run_is_refused(server, started_with, cause):
    stand_in = StandIn(server, "sglang")
    await identify(server, stand_in.label, seed=7)
    stand_in.page("/server_info").update(started_with)
    with pytest.raises(Unmeasurable, match=cause):
        await identify(server, stand_in.label, seed=7)


@pytest.mark.parametrize("runtime", ["vllm", "sglang"])
async def test_a_model_that_is_not_served_is_refused(server, runtime):
    StandIn(server, runtime)
    with pytest.raises(Unmeasurable, match="has no model 'other'"):
        await identify(server, f"{runtime}/other")


async def test_llama_cpp_is_refused_an_effort_that_its_template_never_reads(server):
    props = {"default_generation_settings": {}, "chat_template": "{{ messages }}"}
    server.pages["/props"] = Response(props)
    with pytest.raises(Unmeasurable, match="would not honour --effort"):
        await identify(server, "llamacpp/m", effort="high")
    props["chat_template"] += "{{ reasoning_effort }}"
    await identify(server, "llamacpp/m", effort="high")


async def test_a_model_that_ollama_only_forwards_has_no_weights_digest(server):
    stub = {"name": "m:cloud", "digest": "ab12", "remote_host": "https://models.example"}
    server.pages = {
        "/api/tags": Response({"models": [stub]}),
        "/api/show": Response({}),
        "/api/version": captured("ollama/version"),
    }
    identity = await identify(server, "ollama/m:cloud")
    assert (identity.evidence, identity.weights) == ("reported", None)


@pytest.mark.parametrize(
    ("label", "takes_one"),
    [
        ("openai/gpt-4.1", True),
        ("openai/gpt-5.5", False),
        ("anthropic/claude-haiku-4-5", True),
        ("anthropic/claude-opus-4-7", False),
        ("anthropic/claude-opus-5", False),
        ("openrouter/openai/gpt-5.5", False),
        ("openrouter/openai/gpt-oss-120b", True),
        ("openrouter/anthropic/claude-sonnet-4.6", True),
        ("openrouter/anthropic/claude-opus-4.7", False),
        ("openrouter/maker/model", True),
    ],
)
def test_our_default_temperature_goes_only_to_models_that_take_one(label, takes_one):
    assert ("temperature" in parameters(label)) == takes_one
    assert parameters(label, temperature=0.5)["temperature"] == 0.5


def test_openai_gets_its_own_names_and_the_api_that_has_tools_with_reasoning():
    asked = {"max_tokens": 9, "effort": "xhigh"}
    responses = {"max_output_tokens": 9, "reasoning": {"effort": "xhigh"}}
    assert parameters("openai/gpt-5.5", **asked) == responses
    chat = {"max_completion_tokens": 9, "reasoning_effort": "xhigh"}
    assert parameters("openai/gpt-5.5", "chat", **asked) == chat


def test_a_rejected_effort_stops_the_run_and_is_never_lowered(ledger, greeting, server):
    stand_in = StandIn(server, "openai")
    error = {"message": "Function tools with reasoning_effort are not supported.", "code": None}
    server.answer = lambda request: Response({"error": error}, 400)
    options = *stand_in.options, "--api", "chat", "--effort", "high"
    assert error["message"] in ledger.error("run", greeting, *options, exits=2)
    assert [request["reasoning_effort"] for request in server.requests] == ["high"]


def test_mlx_is_not_left_at_its_own_limit_of_512_tokens():
    assert parameters("mlx/m")["max_tokens"] == 32_000


@pytest.mark.parametrize(
    ("label", "api", "sampling"),
    [
        ("openai/m", "responses", {"seed": 1}),
        ("anthropic/m", "messages", {"seed": 1}),
        ("mlx/m", "chat", {"effort": "high"}),
        ("ollama/m", "messages", {"effort": "high"}),
        ("vllm/m", "messages", {"effort": "none"}),
        ("sglang/m", "messages", {"effort": "xhigh"}),
    ],
)
def test_an_option_that_would_be_ignored_or_changed_is_refused(label, api, sampling):
    with pytest.raises(BadInput, match="nothing is dropped silently"):
        parameters(label, api, **sampling)


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        pytest.param(401, "Unauthorized", "refused", id="vllm's key"),
        pytest.param(422, {"type": "budget_exceeded"}, "refused", id="litellm's budget"),
        pytest.param(402, {"code": 402}, "refused", id="openrouter's credit"),
        pytest.param(429, {"code": "insufficient_quota"}, "refused", id="openai's credit"),
        pytest.param(
            400,
            {"message": "This model's maximum context length is 9000 tokens."},
            "context_overflow",
            id="vllm's and sglang's context",
        ),
        pytest.param(
            400,
            {"metadata": {"error_type": "context_length_exceeded"}},
            "context_overflow",
            id="openrouter's context",
        ),
    ],
)
def test_each_runtimes_errors_are_told_apart(status, error, kind):
    assert failure_kind(status, json.dumps({"error": error}).encode()) == kind
