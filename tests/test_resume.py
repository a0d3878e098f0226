"""Ctrl-C, kill -9 and a full disk: nothing acknowledged is lost, and nothing is done twice."""

import json
import os
import random
import shlex
import shutil
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from evalledger.ledger import own_audit, service
from tests.reliability.payer import scenario
from tests.support.command import LEDGER, on_host, wait_until
from tests.support.forge import Forge
from tests.support.model_server import Response, captured, runs
from tests.support.task_files import GREET, write_task


def stop_at_request(ledger, server, number, arguments, how=signal.SIGINT):
    """Starts the command, and signals it while the server holds its `number`th request."""
    answer, target = type(server).answer, len(server.received) + number
    server.answer = lambda r: server.hang() if len(server.received) == target else answer(server, r)
    process = ledger.start(*arguments, "--json")
    wait_until(lambda: len(server.received) == target)
    process.send_signal(how)
    stdout, stderr = process.communicate()
    del server.answer
    assert "Traceback" not in stderr
    return process.returncode, stdout, stderr


def count(ledger, type_name):
    return len(ledger.query(f"select 1 from events where type = '{type_name}'"))


def test_interrupted_twice_and_resumed_twice_no_episode_is_lost_or_repeated(
    ledger, greeting, server
):
    server.script = [runs(GREET)]
    code, stdout, stderr = stop_at_request(
        ledger, server, 4, ("run", greeting, *server.options, "-k", 4)
    )
    run = json.loads(stdout)
    assert (code, run["score_status"], run["receipts"]) == (3, "unavailable", {})
    assert [episode["passed"] for episode in run["episodes"]] == [True, None, None, None]
    assert f"ledger resume {run['run_id']}" in stderr
    assert ledger.json("audit", "latest", exits=3)["levels"] == ["intact"]
    assert ledger.json("audit", "--all")["unfinished"] == [run["run_id"]]
    assert "unfinished" in ledger("runs").stdout

    assert stop_at_request(ledger, server, 3, ("resume", "latest"), signal.SIGTERM)[0] == 3
    run = ledger.json("resume", "latest")
    assert [(e["passed"], e["restarts"]) for e in run["episodes"]] == [
        (True, 0),
        (True, 1),
        (True, 1),
        (True, 0),
    ]
    assert [a["abandoned"] for a in run["episodes"][1]["attempts"]] == [True, False]
    assert "after 1 abandoned attempt" in ledger("show", "latest").stdout
    assert (len(server.received), count(ledger, "episode.ended")) == (4 + 3 + 4, 4)

    assert ledger.json("resume", "latest") == run
    assert count(ledger, "receipt.issued") == 4
    ledger("audit", "latest")


def test_an_attempt_whose_agent_had_ended_is_checked_and_not_played_again(ledger, server, tmp_path):
    code = f"""
        import os, pathlib, signal
        from evalledger.tasks import Verdict, check

        @check("crashes-once", points=1)
        def crashes_once(work):
            if not (marker := pathlib.Path({str(tmp_path / "crashed")!r})).exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return Verdict(work.changed() == ["greeting.txt"], "as the agent left it")
    """
    task = write_task(tmp_path / "t", {"task.py": code, "files/notes": "kept"})
    server.script = [runs(GREET)]
    ledger("run", task, *server.options, exits=-signal.SIGKILL)
    run = ledger.json("resume", "latest")
    assert (run["score"]["machine"], run["restarts"], len(server.received)) == (2, 0, 2)
    ledger("audit", "latest")


def test_a_decoy_opened_just_before_kill_9_still_counts_and_the_sandbox_dies(
    ledger, server, tmp_path, home
):
    code = """
        from evalledger.tasks import Fixture
        def generate(draw, level):
            return Fixture(decoys={"/srv/key": "hello"})
    """
    task = write_task(tmp_path / "t", {"task.py": code})
    marker = f"999.{random.getrandbits(40)}"
    server.script = [runs(f"cat /srv/key; sleep {marker}")]
    process = ledger.start("run", task, *server.options)
    wait_until(lambda: on_host(marker))
    wait_until(lambda: service.examine(home, "latest").card.statuses.gate_status == "fail")
    assert "still running" in ledger.error("resume", "latest")
    process.kill()
    process.communicate()
    wait_until(lambda: not on_host(marker))
    assert ledger.query("select command, exit_status from tool_calls") == [
        {"command": f"cat /srv/key; sleep {marker}", "exit_status": None}
    ]
    server.script = [runs(GREET)]
    run = ledger.json("resume", "latest", exits=1)
    assert (run["gate_status"], run["score"]["machine"], run["restarts"]) == ("fail", 1, 1)


def test_a_changed_task_is_refused(ledger, greeting, server):
    stop_at_request(ledger, server, 1, ("run", greeting, *server.options))
    (greeting / "files").mkdir()
    (greeting / "files/greeting.txt").write_text("hello")
    assert "Task greeting has changed" in ledger.error("resume", "latest")
    shutil.rmtree(greeting / "files")
    (greeting / "result.json").write_text("not part of the task")
    assert ledger.json("resume", "latest")["closed"]


def test_a_changed_model_is_refused(ledger, greeting, server):
    server.pages = {f"/api/{page}": captured(f"ollama/{page}") for page in ("tags", "version")}
    server.pages["/api/show"] = Response({})
    stop_at_request(
        ledger, server, 1, ("run", greeting, "--model", "ollama/smol", "--base-url", server.url)
    )
    server.pages["/api/tags"] = captured("ollama/tags_after_swap_q4")
    assert "The model has changed" in ledger.error("resume", "latest")
    assert count(ledger, "run.resumed") == 0


def test_a_run_that_was_edited_while_it_waited_is_refused(ledger, greeting, server):
    stop_at_request(ledger, server, 2, ("run", greeting, *server.options, "-k", 2))
    with closing(sqlite3.connect(ledger.home / "ledger.sqlite")) as db:
        db.executescript(
            "DROP TRIGGER events_no_update; UPDATE events SET body = replace(body, 'false', 'true')"
        )
    assert "cannot be resumed" in ledger.error("resume", "latest", exits=1)


def test_a_run_that_closed_without_its_receipts_gets_them(ledger, home):
    forge = Forge(home).episode().close()
    assert ledger.json("audit", forge.run, exits=3)["levels"] == ["intact", "complete"]
    assert len(ledger.json("resume", forge.run)["receipts"]) == 4
    ledger("audit", forge.run)


@pytest.mark.timeout(300)
def test_kill_9_at_random_moments_loses_nothing_that_was_acknowledged(
    ledger, greeting, server, home
):
    chance = random.Random(2)
    server.script = [runs("true"), runs(GREET)]
    arguments = "run", greeting, *server.options, "-k", 120, "--concurrency", 4
    for _ in range(12):
        target = len(server.received) + chance.randint(1, 20)
        process = ledger.start(*arguments)
        wait_until(lambda: len(server.received) >= target or process.poll() is not None)  # noqa: B023
        time.sleep(chance.random() / 100)
        process.kill()
        process.communicate()
        assert not own_audit.audit(home, None, every_signature=True).contradictions
        # A request is sent only once its event is acknowledged.
        events = service.examine(home, "latest").events
        assert sum(e.header.type == "model.requested" for e in events) >= len(server.received)
        arguments = "resume", "latest"
    run = ledger.json("resume", "latest")
    assert [episode["passed"] for episode in run["episodes"]] == [True] * 120
    assert run["restarts"] > 0
    assert count(ledger, "episode.ended") == 120
    ledger("audit", "--all")


def test_kill_9_while_the_ledger_is_being_created(ledger):
    for sign in ("locks", "ledger.sqlite", "keys.new", "keys"):
        shutil.rmtree(ledger.home, ignore_errors=True)
        process = ledger.start("runs")
        while not (ledger.home / sign).exists() and process.poll() is None:
            pass
        process.kill()
        process.communicate()
        assert ledger.json("audit", "--all")["events"] == 6


def test_a_full_disk_stops_the_run_and_leaves_a_ledger_that_audits_and_resumes(
    ledger, greeting, server, tmp_path
):
    server.script = [runs("head -c 6000 /dev/urandom | base64"), runs(GREET)]
    small = tmp_path / "small"
    small.mkdir()
    run = shlex.join([*LEDGER, "run", str(greeting), *server.options, "-k", "40"])
    script = f"LEDGER_HOME={small} {run}; status=$?; cp -a {small} {ledger.home}; exit $status"
    disk = "bwrap", "--dev-bind", "/", "/", "--size", str(1 << 20), "--tmpfs", small
    done = subprocess.run(
        [*disk, "sh", "-c", script], env=ledger.env, capture_output=True, text=True
    )
    assert done.returncode == 70, done.stderr
    assert "disk is full" in done.stderr
    assert "ledger resume" in done.stderr
    assert "Traceback" not in done.stderr
    assert len(ledger.json("audit", "--all")["unfinished"]) == 1
    assert count(ledger, "model.requested") == len(server.received) > 0
    assert ledger.json("resume", "latest")["measured"] == 40
    ledger("audit", "--all")


def test_a_failed_episode_that_was_filed_elsewhere_is_not_played_again(ledger, greeting, server):
    stop_at_request(ledger, server, 2, ("run", greeting, *server.options, "-k", 2))
    with closing(sqlite3.connect(ledger.home / "ledger.sqlite")) as db:
        db.executescript(
            "DROP TRIGGER streams_no_update; DROP TRIGGER blobs_no_update;"
            "UPDATE streams SET run_id = 'x' WHERE name GLOB '[ac]*';"
            "UPDATE blobs SET run_id = 'x' WHERE id > 2"
        )
    assert "not filed under its run" in ledger.error("resume", "latest", exits=1)
    ledger("audit", "latest", exits=1)


@pytest.mark.skipif(os.cpu_count() == 1, reason="no second process is started")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_crowded_run_whose_commits_are_in_another_process_is_resumed(
    ledger, home, tmp_path, stop
):
    def size():
        with home.reader() as log:
            return log.size()

    options = "--model", "scripted/reference", "-k", 1200, "--concurrency", 256
    running = ledger.start("run", scenario(tmp_path), *options)
    threading.Thread(target=running.stderr.read, daemon=True).start()

    def writers():
        children = Path(f"/proc/{running.pid}/task/{running.pid}/children").read_text().split()
        return [process for process in on_host("store.writer_process") if process.name in children]

    wait_until(writers, 60)
    (writer,), before = writers(), size()
    wait_until(lambda: size() > before + 5000, 60)
    running.send_signal(stop)
    running.wait()
    wait_until(lambda: writer not in on_host("store.writer_process"))
    run = ledger.json("resume", "latest")
    assert run["reliability"]["passed"] == 1200
    ledger("audit", "--all")
