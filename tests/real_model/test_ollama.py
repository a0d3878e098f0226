"""The real command, a real model and the real sandbox, end to end."""

import secrets

import pytest

from tests.real_model import ollama, runs
from tests.support.task_files import write_task

# A check runs on the host, after one episode and before the next, so this swap races with nothing.
SWAPPER = """
import subprocess
from evalledger.tasks import Verdict, check

@check("swaps", points=1)
def swaps(work):
    subprocess.run({swap!r}, env={environment!r}, check=True, capture_output=True)
    return Verdict(True, "the name now stands for other weights")
"""


def model_at(server, name=ollama.MODEL):
    return "--model", f"ollama/{name}", "--base-url", server.url


@pytest.mark.timeout(300)
def test_a_real_model_calls_the_terminal_in_a_run_that_is_recorded_scored_and_audited(
    ollama_server, ledger
):
    model = model_at(ollama_server)
    run = ledger.json(
        "run", "terminal", "--task", "K2", *model, "--max-tokens", 128, "--time-scale", 0.08
    )
    assert run["protocol_status"] == "valid"
    assert run["gate_status"] == "pass"
    assert run["score_status"] == "machine_only"
    assert run["score"]["machine"] is not None
    assert run["identity"]["weights"] == ollama_server.digest()
    (episode,) = run["episodes"]
    assert (episode["task"], episode["seed"], episode["trial"]) == ("K2", "s1", 1)
    assert episode["passed"] is not None

    ledger("audit", run["run_id"])

    rows = ledger.query("select type, count(*) as n from events group by 1")
    counts = {row["type"]: row["n"] for row in rows}
    assert counts["run.planned"] == counts["run.closed"] == 1
    assert {"model.responded", "tool.called", "tool.returned", "check.recorded"} <= counts.keys()

    calls = ledger.query("select command, exit_status from tool_calls")
    assert any(call["command"] and call["exit_status"] is not None for call in calls), calls


# To save time, llama.cpp's tests see the last three protocols the other way.
@pytest.mark.parametrize(
    ("api", "stream"),
    [
        ("ollama", "--stream"),
        ("ollama", "--no-stream"),
        ("chat", "--no-stream"),
        ("messages", "--stream"),
        ("responses", "--no-stream"),
    ],
)
def test_a_call_runs_and_is_replayed(ollama_server, ledger, home, task, api, stream):
    options = "--api", api, stream, "--max-tokens", runs.CALL_TOKENS
    run = ledger.json("run", task, *model_at(ollama_server), *options)
    assert (run["api"], run["stream"]) == (api, stream == "--stream")
    runs.assert_a_call_ran_and_was_replayed(ledger, home, run)
    expected = {
        "evidence": "weights_digest",
        "weights": ollama_server.digest(),
        "quantisation": "Q8_0",
        "runtime_version": ollama_server.get("/api/version")["version"],
        "context_tokens": 3072,
    }
    assert {field: run["identity"][field] for field in expected} == expected


def test_swapping_the_quantisation_under_one_name_in_mid_run_makes_the_run_invalid(
    ollama_server, spare_name, ledger, tmp_path
):
    q8, q4 = ollama_server.digest(), ollama_server.digest(ollama.Q4_MODEL)
    swap = [str(ollama.BINARY), "cp", ollama.Q4_MODEL, spare_name]
    swapper = SWAPPER.format(swap=swap, environment=ollama_server.environment)
    task = write_task(tmp_path / "task", {"task.py": swapper}, runs.TWO_TURNS)
    model = model_at(ollama_server, spare_name)

    run = ledger.json("run", task, *model, "-k", 2, "--max-tokens", 1, exits=2)

    assert run["protocol_status"] == "invalid"
    assert "weights" in " ".join(run["reasons_by_status"]["protocol_status"])
    assert run["answered_as"] == [spare_name]  # The replies alone show nothing.
    calls = ledger.query("select served_by from model_calls order by idx")
    assert [call["served_by"] for call in calls] == [q8, q4]
    loaded = ollama_server.get("/api/ps")["models"]
    assert "Q4_0" in [model["details"]["quantization_level"] for model in loaded]
    assert ollama_server.digest() == q8
    ledger("audit", run["run_id"])


@pytest.fixture(scope="module")
def narrow_model(ollama_server, tmp_path_factory):
    """No request fits its context. Filling a larger one would take many seconds."""
    folder, name = tmp_path_factory.mktemp("narrow"), f"narrow-{secrets.token_hex(4)}"
    (folder / "Modelfile").write_text(f"FROM {ollama.MODEL}\nPARAMETER num_ctx 128\n")
    ollama_server.command("create", name, cwd=folder)
    yield name
    ollama_server.command("rm", name)


@pytest.mark.parametrize(
    ("api", "stream"),
    [
        ("ollama", "--stream"),
        ("chat", "--stream"),
        ("messages", "--no-stream"),
        ("responses", "--stream"),
    ],
)
def test_a_prompt_that_does_not_fit_is_an_overflow(
    ollama_server, narrow_model, ledger, task, api, stream
):
    """Only its own API says so. The others cut the prompt, and answer as if all were well."""
    options = "--api", api, stream, "--max-tokens", 1
    run = ledger.json("run", task, *model_at(ollama_server, narrow_model), *options)
    runs.assert_it_overflowed(run)


def test_an_overflow_is_noticed_in_a_model_that_was_loaded_under_another_name(
    ollama_server, narrow_model, spare_name, ledger, task
):
    ollama_server.command("cp", narrow_model, spare_name)
    for name in narrow_model, spare_name:
        model = model_at(ollama_server, name)
        run = ledger.json("run", task, *model, "--api", "chat", "--max-tokens", 1)
        runs.assert_it_overflowed(run)


# The template steers the model to `ls`, through a tool of this name.
LISTING = """
prompt: List the files.
budget: {turns: 2}
state: {commands: []}
tools:
  - name: terminal
    parameters: {type: object, properties: {command: {type: string}}, required: [command]}
behaviour:
  terminal: [{insert: commands, row: "{{ args.command }}"}, {return: notes.txt}]
rules: {required: [{call: terminal, with: {command: ls}}], ignore: [commands]}
"""


def test_a_real_model_plays_a_scenario_in_both_modes(ollama_server, ledger, tmp_path):
    (path := tmp_path / "listing.yaml").write_text(LISTING)
    given = "run", path, *model_at(ollama_server), "-k", 1, "--max-tokens", runs.CALL_TOKENS
    native, prompted = (ledger.json(*given, "--tools", mode) for mode in ("native", "prompted"))
    assert native["episodes"][0]["checks"][0].items() >= {"id": "calls", "passed": True}.items()
    assert (prompted["measured"], prompted["provider"]["first_failures"]) == (1, {})
    ledger("audit", "--all", "--replay")
