"""Parameters are passed and recorded, and a model is tried before a long run."""

import json
import shlex
import struct
from base64 import b64decode
from hashlib import sha256

import pytest

from evalledger.runner import diagnosis
from evalledger.runner.models.runtimes import RUNTIMES
from tests.support.model_server import Response, captured, completion, runs, says

GGUF = (
    struct.pack("<4sIQQ", b"GGUF", 3, 0, 2)
    + struct.pack("<Q1sIIQQ2s", 1, b"a", 9, 8, 1, 2, b"hi")
    + struct.pack("<Q17sII", 17, b"general.file_type", 4, 15)
)


@pytest.fixture
def llamacpp(server):
    server.pages = {
        "/v1/models": captured("llamacpp/models_alias"),
        "/props": captured("llamacpp/props_alias_tools"),
    }
    server.options = ["--model", "llamacpp/smol", "--base-url", server.url]
    server.script = [captured("llamacpp/tool_call_stream"), says(model="smol")]
    return server


def with_props(server, **changes):
    server.pages["/props"] = Response(
        json.loads(captured("llamacpp/props_alias_tools").body) | changes
    )


def test_every_parameter_is_sent_and_recorded_as_sent(ledger, greeting, server):
    options = "--effort high --temperature 0.5 --max-tokens 9 --sampling-seed 7"
    options += " --param top_p=0.9 --param a.b=text"
    run = ledger.json("run", greeting, *server.options, *options.split())
    sent = {k: v for k, v in server.requests[0].items() if k not in ("model", "messages", "tools")}
    assert run["parameters"] == sent
    assert sent == {
        "reasoning_effort": "high",
        "temperature": 0.5,
        "max_tokens": 9,
        "seed": 7,
        "top_p": 0.9,
        "a": {"b": "text"},
    }
    assert (
        ledger.json("run", greeting, *server.options, "--temperature", "default")["parameters"]
        == {}
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--api messages --sampling-seed 1", "would ignore --sampling-seed"),
        ("--context 9", "would ignore --context"),
        ("--api ollama", "does not speak"),
        ("--param temperature=1", "already set"),
        ("--param temperature.x=1", "already set"),
        ("--param messages=[]", "sets that itself"),
        ("--param fallbacks=[]", "would make the run invalid"),
        ("--param api_key=x", "no secret"),
        ("--param user=sk-the-real-key", "holds the API key"),
        ("--param a={oops", "not valid JSON"),
        ("""--param 'h={"Authorization": "x"}'""", "no secret"),
        ("""--param 'p={"allow_fallbacks": true}'""", "would make the run invalid"),
        ("--param options.num_ctx=32k", "use --context"),
        ("--param a", "NAME=VALUE"),
        ("--provider p", "goes with openrouter"),
        ("--price 3", "IN,OUT"),
        ("--price nan,1", "not a number"),
        ("--max-cost 1", "needs prices"),
    ],
)
def test_what_would_be_dropped_or_leaked_is_refused_before_the_run(
    ledger, greeting, server, options, message
):
    ledger.env["COMPAT_API_KEY"] = "sk-the-real-key"
    assert message in ledger.error("run", greeting, *server.options, *shlex.split(options))
    assert server.received == []


def test_llama_cpps_file_is_hashed_and_its_slots_set_the_concurrency(
    ledger, greeting, llamacpp, tmp_path
):
    assert ledger.json("run", greeting, *llamacpp.options)["identity"]["evidence"] == "reported"
    (file := tmp_path / "model.gguf").write_bytes(GGUF)
    with_props(llamacpp, model_path=str(file), total_slots=3)
    run = ledger.json("run", greeting, *llamacpp.options)
    known = {
        "evidence": "weights_digest",
        "weights": sha256(GGUF).hexdigest(),
        "quantisation": "Q4_K_M",
        "source": "model.gguf",
        "runtime_version": "b1-3c585b3",
        "context_tokens": 1024,
    }
    assert (run["identity"].items() >= known.items(), run["concurrency"]) == (True, 3)
    receipt = json.loads(b64decode(run["receipts"]["candidate"]["payload"]))["predicate"]
    assert (receipt["model"], receipt["answered_as"]) == ("llamacpp/smol", ["smol"])
    assert receipt["identities"][0].items() >= known.items()


def test_llama_cpp_with_another_file_under_one_alias_makes_the_run_invalid(
    ledger, greeting, llamacpp
):
    llamacpp.answer = lambda _: with_props(llamacpp, model_path="/m/q4.gguf") or says(model="smol")
    run = ledger.json("run", greeting, *llamacpp.options, exits=2)
    assert run["reasons"][0] == "the server loaded another model during the run"


def test_llama_cpp_is_refused_without_tools_or_with_another_model(ledger, greeting, llamacpp):
    other = "--model", "llamacpp/gpt-4o", "--base-url", llamacpp.url
    assert "has no model 'gpt-4o'. It has: smol" in ledger.error("run", greeting, *other, exits=2)
    llamacpp.pages["/props"] = captured("llamacpp/props")
    assert "drop them silently" in ledger.error("run", greeting, *llamacpp.options, exits=2)
    assert (llamacpp.received, ledger.json("runs")) == ([], [])


def diagnosed(ledger, *options, exits):
    return {c["check"]: c for c in ledger.json("doctor", *options, exits=exits)["checks"]}


def test_the_doctor_tries_a_call_and_finds_a_small_context(ledger, llamacpp):
    checks = diagnosed(ledger, *llamacpp.options, exits=2)
    assert [name for name in checks if not checks[name]["ok"]] == ["context"]
    assert "1,024 tokens" in checks["context"]["found"]
    assert llamacpp.results() == ["notes.txt"]
    with_props(llamacpp, default_generation_settings={"n_ctx": 65_536})
    assert diagnosed(ledger, *llamacpp.options, exits=0)["context"]["found"] == "65,536 tokens"


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        (captured("llamacpp/tool_call_truncated_8"), "arrived as text"),
        (captured("llamacpp/tools_stock_template"), "made no call"),
        (runs("ls", model="other"), "other answered, but m was asked"),
        (completion({"content": '{"name": "terminal", "parameters": {}}'}), "arrived as text"),
    ],
)
def test_the_doctor_catches_what_would_spoil_a_run(ledger, server, reply, found):
    server.script = [reply]
    assert found in diagnosed(ledger, *server.options, exits=2)["calls"]["found"]


async def test_the_doctor_finds_local_servers_models(ledger, server, monkeypatch):
    server.pages = {"/api/tags": captured("ollama/tags")}
    listed = diagnosed(ledger, "--model", "ollama", "--base-url", server.url, exits=0)
    assert listed["models"]["found"] == "ollama/smoltools:latest, ollama/smol:latest"
    for name, profile in RUNTIMES.items():  # So that no real port is tried.
        monkeypatch.setattr(
            profile, "url", server.url if name in ("ollama", "llamacpp", "mlx") else None
        )
    assert await diagnosis.local_models() == ["ollama/smoltools:latest", "ollama/smol:latest"]
    server.pages = {"/v1/models": captured("llamacpp/models_alias"), "/props": Response({})}
    assert await diagnosis.local_models() == ["llamacpp/smol"]
