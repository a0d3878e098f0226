"""The real command, a real model and the real sandbox, end to end."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from tests.real_model import ollama


@pytest.mark.timeout(300)
def test_a_real_model_calls_the_terminal_in_a_run_that_is_recorded_scored_and_audited(
    ollama_server: ollama.Server, tmp_path: Path
) -> None:
    environment = {name: os.environ[name] for name in os.environ if not name.startswith("LEDGER_")}
    environment["LEDGER_HOME"] = str(tmp_path / "home")

    environment["LEDGER_STATE"] = str(tmp_path / "state")

    def ledger(arguments: str) -> str:
        done = subprocess.run(
            [sys.executable, "-m", "evalledger.api.cli", *shlex.split(arguments)],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"ledger {arguments}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def query(sql: str) -> list[dict[str, Any]]:
        return json.loads(ledger(f"query {shlex.quote(sql)} --json"))

    run = json.loads(
        ledger(
            f"run terminal --task K2 --model ollama/{ollama.MODEL} --base-url {ollama_server.url}"
            " --max-tokens 128 --time-scale 0.08 --json"
        )
    )
    assert run["protocol_status"] == "valid"
    assert run["gate_status"] == "pass"
    assert run["score_status"] == "machine_only"
    assert run["score"]["machine"] is not None
    assert run["identity"]["weights"] == ollama_server.digest()
    (episode,) = run["episodes"]
    assert (episode["task"], episode["seed"], episode["trial"]) == ("K2", "s1", 1)
    assert episode["passed"] is not None

    ledger(f"audit {run['run_id']}")

    rows = query("select type, count(*) as n from events group by 1")
    counts = {row["type"]: row["n"] for row in rows}
    assert counts["run.planned"] == counts["run.closed"] == 1
    assert {"model.responded", "tool.called", "tool.returned", "check.recorded"} <= counts.keys()

    calls = query("select command, exit_status from tool_calls")
    assert any(call["command"] and call["exit_status"] is not None for call in calls), calls
