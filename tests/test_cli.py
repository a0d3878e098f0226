import os
import pty
import shlex
import subprocess

import pytest

from tests.support.command import LEDGER
from tests.support.forge import Forge


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run terminal --task Z9 --model scripted/noop", "has no task 'Z9'. It has: "),
        ("run nowhere --model scripted/noop", "nowhere is not a suite or a folder"),
        ("run terminal --model gpt", "Write RUNTIME/NAME"),
        ("run terminal --model compat/m", "needs --base-url"),
        ("run terminal --model compat/m --base-url localhost:1", "is not a URL"),
        ("run terminal --model compat/m --base-url http://u:p@127.0.0.1:1", "no password"),
        ("run terminal --model scripted/nobody", "has no solution 'nobody'"),
        ("run terminal --model scripted/noop --effort high", "no sampling options"),
        ("run terminal --model scripted/noop --seed a --seed a", "given twice"),
        ("run terminal --model scripted/noop -k 0", "-k"),
        ("run terminal --model scripted/noop -k 9999999999", "1 to 100,000 episodes"),
        ("run terminal --model scripted/noop --time-scale nan", "not a number"),
        ("run terminal --model ollama/m --base-url http://127.0.0.1:1 --effort é", "one word"),
        ("run terminal", "--model"),
        ("show latest", "no run 'latest'"),
        ("audit", "either a run"),
        ("query 'selec 1'", "syntax error"),
        ("query ''", "empty"),
        ("query 'delete from runs'", "read-only"),
        ("nonsense", "No such command"),
    ],
)
def test_bad_usage_exits_64_with_one_message(ledger, arguments, message):
    assert message in ledger.error(*shlex.split(arguments))


def test_a_run_is_named_by_a_unique_prefix_or_latest(ledger, home):
    ids = [Forge(home).run for _ in range(17)]
    shared = next(run[0] for run in ids if sum(other[0] == run[0] for other in ids) > 1)
    assert "More than one run" in ledger.error("show", shared)
    assert ledger.json("show", ids[0][:12])["run_id"] == ids[0]
    assert ledger.json("show", "latest")["run_id"] == ids[-1]
    assert [run["run_id"] for run in ledger.json("runs", "--limit", 2)] == ids[:-3:-1]
    assert "1 to 1" in ledger.error("show", "latest", "--episode", 2)


def test_a_home_that_cannot_be_made_is_the_machines_fault(ledger, tmp_path):
    ledger.home.write_text("a file")
    assert "LEDGER_HOME" in ledger.error("runs", exits=70)


def test_a_database_url_is_never_silently_ignored(ledger):
    ledger.env["LEDGER_DATABASE_URL"] = "postgresql:///ledger"
    assert "SQLite only" in ledger.error("runs")


def test_the_doctor_passes_a_working_machine(ledger):
    checks = ledger.json("doctor")["checks"]
    assert [(c["check"], c["ok"]) for c in checks] == [
        (n, True) for n in ("ledger", "sandbox", "tools")
    ]
    assert "Chromium" in checks[2]["found"]


def test_a_terminal_shows_live_progress_on_stderr_and_leaves_stdout_to_the_json(ledger, greeting):
    (greeting / "solutions/reference.sh").write_text("sleep 0.8")
    screen, terminal = pty.openpty()
    command = [*LEDGER, "run", greeting, "--model", "scripted/reference", "--json"]
    environment = {**ledger.env, "TERM": "xterm"}
    stdout = subprocess.check_output(command, env=environment, stderr=terminal)
    shown = os.read(screen, 1 << 16).decode(errors="replace")
    os.close(screen)
    os.close(terminal)
    assert "greeting s1 trial 1: turn 1/10, 1/20 calls" in shown
    assert stdout.startswith(b'{"run_id"')


def test_queries_follow_the_log_as_it_grows_and_hold_readable_text(ledger, greeting):
    assert ledger.query("select distinct run_id, type from events") == [
        {"run_id": None, "type": "key.granted"}
    ]
    for number, agent in enumerate(("noop", "reference"), 1):
        run = ledger.json("run", greeting, "--model", f"scripted/{agent}")
        assert len(ledger.query("from runs")) == number
    (called,) = ledger.query("from events where type = 'tool.called'")
    assert list(called) == ["idx", "run_id", "stream", "seq", "type", "time", "body"]
    assert (called["run_id"], called["stream"]) == (run["run_id"], "agent.1.1")
    assert "echo hello" in called["body"]["arguments"]
    joined = "select model, checks.passed from runs join checks using (run_id) order by 1"
    assert [row["passed"] for row in ledger.query(joined)] == [False, True]

    def everything():
        tables = "events", "runs", "episodes", "checks", "model_calls", "tool_calls"
        return ledger.query(
            " union all ".join(f"select {t}::text as r from {t}" for t in tables) + " order by 1"
        )

    before = everything()
    ledger("rebuild")
    assert everything() == before
    ledger("audit", "--all")


def test_query_tables_of_another_ledger_are_discarded(ledger, greeting, tmp_path):
    ledger("run", greeting, "--model", "scripted/noop")
    ledger.query("from runs")
    other = type(ledger)(tmp_path / "other")
    run = other.json("run", greeting, "--model", "scripted/reference")["run_id"]
    (ledger.home / "query.duckdb").rename(other.home / "query.duckdb")
    other("audit", "--all")
    assert other.query("select run_id from runs") == [{"run_id": run}]
