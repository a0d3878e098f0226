"""The real command against a real llama.cpp."""

import hashlib

import pytest

from tests.real_model import llamacpp, runs, servers


def model_at(url):
    return "--model", f"llamacpp/{llamacpp.MODEL}", "--base-url", url


# To save time, Ollama's tests see each of these protocols the other way.
@pytest.mark.parametrize(
    ("api", "stream"),
    [("chat", "--stream"), ("messages", "--no-stream"), ("responses", "--stream")],
)
def test_a_call_runs_and_is_replayed(llamacpp_url, ledger, home, task, api, stream):
    options = "--api", api, stream, "--max-tokens", runs.CALL_TOKENS
    run = ledger.json("run", task, *model_at(llamacpp_url), *options)
    assert (run["api"], run["stream"]) == (api, stream == "--stream")
    runs.assert_a_call_ran_and_was_replayed(ledger, home, run)


def test_the_identity_is_that_of_the_file_that_it_loaded(llamacpp_url, ledger, task):
    run = ledger.json("run", task, *model_at(llamacpp_url), "--max-tokens", 1)
    with llamacpp.GGUF.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    expected = {
        "evidence": "weights_digest",
        "weights": digest,
        "quantisation": "Q8_0",
        "runtime_version": servers.get(f"{llamacpp_url}/props")["build_info"],
        "context_tokens": llamacpp.CONTEXT_TOKENS,
    }
    assert {field: run["identity"][field] for field in expected} == expected


@pytest.mark.parametrize(
    ("api", "stream"),
    [("chat", "--no-stream"), ("messages", "--stream"), ("responses", "--no-stream")],
)
def test_a_prompt_that_does_not_fit_is_an_overflow(llamacpp_url, ledger, tmp_path, api, stream):
    task = runs.two_turn_task(tmp_path / "long", padding_words=llamacpp.CONTEXT_TOKENS)
    run = ledger.json("run", task, *model_at(llamacpp_url), "--api", api, stream)
    runs.assert_it_overflowed(run)


@pytest.mark.usefixtures("llamacpp_installed")
def test_the_stock_template_has_no_tools_and_is_refused_before_the_run(ledger, task):
    with llamacpp.serve(template=None) as url:
        assert "has no tools" in ledger.error("run", task, *model_at(url), exits=2)
        assert "has no tools" in ledger("doctor", *model_at(url), exits=2).stdout
    assert ledger.query("select * from runs") == []
