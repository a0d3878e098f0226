"""The real command, a real model and the real sandbox, end to end."""

import pytest

from tests.real_model import ollama


@pytest.mark.timeout(300)
def test_a_real_model_calls_the_terminal_in_a_run_that_is_recorded_scored_and_audited(
    ollama_server, ledger
):
    model = "--model", f"ollama/{ollama.MODEL}", "--base-url", ollama_server.url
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
