"""Whole runs, through the command, against a scripted model server."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest

from evalledger.ledger import service
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import requests
from tests.support.command import peak_megabytes
from tests.support.model_server import completion, runs, says, tool_call
from tests.support.task_files import GREET, GREETING, write_task

WITH_SUBMISSION = """
    from pydantic import BaseModel
    from evalledger.tasks import Verdict, check

    class Answer(BaseModel):
        count: int

    @check("counts", points=2)
    def counts(work):
        return Verdict(work.submission().answer.count == 3, "the count")
"""


def submit(**changes):
    document = {"status": "success", "summary": "", "evidence": [], "answer": {"count": 3}}
    return f"echo '{json.dumps({**document, **changes})}' >submission.json"


def recorded(home, kind):
    """The latest run's bodies of one type, and a way to read their blobs."""
    examined = service.examine(home, "latest")
    with home.reader() as log:
        blobs = dict(log.blobs(examined.card.history.run))
    bodies = [event.body for event in examined.events if isinstance(event.body, kind)]
    return bodies, lambda blob: blobs[blob.blob].data


def test_a_run_prints_the_documented_json_and_audits(ledger, greeting, server):
    server.script = [runs(GREET)]
    run = ledger.json("run", greeting, *server.options)
    assert (
        run.items()
        >= {
            "protocol_status": "valid",
            "gate_status": "pass",
            "score_status": "machine_only",
            "judge_score_status": "not_requested",
            "ranking_status": "ineligible",
            "certification_status": "calibration_diagnostic",
            "reasons": ["the seeds are not s1, s2 and s3"],
            "pass_hat_k": {"1": 1.0},
        }.items()
    )
    assert (
        run["score"].items()
        >= {
            "machine": 1,
            "penalty": 0,
            "machine_after_penalty": 1,
            "judge": None,
            "total_before_penalty": None,
            "total": None,
        }.items()
    )
    (episode,) = run["episodes"]
    assert (
        episode.items()
        >= {
            "task": "greeting",
            "seed": "s1",
            "trial": 1,
            "end": "finished",
            "passed": True,
            "machine": 1,
            "failure_class": None,
        }.items()
    )
    assert [(check["id"], check["passed"]) for check in episode["checks"]] == [("greets", True)]
    assert list(run["receipts"]) == ["candidate", "machine", "judge", "scored"]
    assert ledger.json("show", run["run_id"][:6]) == run
    assert ledger.json("audit", "latest")["levels"] == ["intact", "complete", "derived"]
    assert [(len(r["tools"]), r["temperature"]) for r in server.requests] == [(1, 0), (1, 0)]


def test_the_plan_and_each_request_are_durable_before_the_request_is_sent(ledger, greeting, server):
    seen = []

    def answer(request):
        with closing(sqlite3.connect(ledger.home / "ledger.sqlite")) as db:
            entries = [entry for (entry,) in db.execute("SELECT entry FROM events ORDER BY idx")]
        seen.append([json.loads(entry[64:])["type"] for entry in entries])
        return runs("true") if len(seen) == 1 else says()

    server.answer = answer
    ledger("run", greeting, *server.options)
    assert "run.planned" in seen[0]
    assert [types[-1] for types in seen] == ["model.requested"] * 2


def test_every_request_is_rebuilt_exactly_and_holds_no_text_of_its_own(
    ledger, server, home, tmp_path
):
    task = write_task(tmp_path / "t", {"task.py": WITH_SUBMISSION})
    calls = [tool_call('{"command": "echo \\"é<\\\\\\\\$((6*7))\\""}'), tool_call('{"comm', id="b")]
    server.script = [
        completion({"content": 'a "plan"\n', "reasoning_content": "thoughts", "tool_calls": calls}),
        runs("seq 100000; printf '\\033[1m\\377'", submit()),
    ]
    ledger("run", task, *server.options)
    splices, read = recorded(home, ev.ModelRequested)
    rebuilt = [b""]
    for splice in splices:
        rebuilt.append(requests.rebuild(rebuilt[-1], splice, read))
    assert rebuilt[1:] == server.received
    frames = b"".join(read(splice.frame) for splice in splices)
    for text in (b"hello", b"budget", b"plan", b"thoughts", b"echo", b"42", b"99999", b"format"):
        assert text in server.received[-1]
        assert text not in frames


def test_seeds_and_trials_are_separate_episodes_run_side_by_side(ledger, greeting, server):

    together = threading.Barrier(3)
    server.answer = lambda request: together.wait(20) is None or says()
    options = "--seed", "s1", "--seed", "größe 2", "-k", 3, "--concurrency", 3
    run = ledger.json("run", greeting, *server.options, *options)
    played = [(episode["seed"], episode["trial"]) for episode in run["episodes"]]
    assert played == [(seed, trial) for seed in ("s1", "größe 2") for trial in (1, 2, 3)]
    assert (len(server.received), run["score"]["machine"]) == (6, 0)


@pytest.mark.parametrize(
    ("limit", "reply", "spent"),
    [
        ("turns", runs(GREET), (10, 10)),
        ("calls", runs(*[GREET] * 7), (3, 20)),
        ("seconds", runs(GREET, "sleep 99", "touch late"), (1, 2)),
    ],
)
def test_an_overrun_is_scored_and_then_penalised(ledger, server, tmp_path, limit, reply, spent):
    task = write_task(tmp_path / "t", manifest=GREETING.replace("points = 1", "points = 2.5"))
    server.answer = lambda request: reply
    scale = 0.03 if limit == "seconds" else 1
    run = ledger.json("run", task, *server.options, "--time-scale", scale)
    (episode,) = run["episodes"]
    assert (episode["end"], episode["limit"]) == ("unfinished_at_deadline", limit)
    assert (episode["turns"], episode["calls"]) == spent
    classes = ["out_of_budget"] if limit == "seconds" else ["loop", "out_of_budget"]
    assert (episode["passed"], [f["kind"] for f in episode["failures"]]) == (False, classes)
    assert [run["score"][n] for n in ("machine", "penalty", "machine_after_penalty")] == [
        2.5,
        1,
        1.5,
    ]


def test_the_whole_budget_may_be_used(ledger, greeting, server):
    server.script = [runs(GREET, GREET, GREET, GREET), *[runs(GREET, GREET)] * 8]
    (episode,) = ledger.json("run", greeting, *server.options)["episodes"]
    assert (episode["turns"], episode["calls"], episode["passed"]) == (10, 20, True)


def test_a_model_that_never_answers_runs_out_of_time(ledger, greeting, server):
    server.answer = lambda request: server.hang()
    (episode,) = ledger.json("run", greeting, *server.options, "--time-scale", 0.005)["episodes"]
    assert (episode["limit"], episode["ms"], episode["machine"]) == ("seconds", 300, 0)


def test_format_feedback_comes_when_the_file_changes_and_never_hints(ledger, server, tmp_path):
    task = write_task(tmp_path / "t", {"task.py": WITH_SUBMISSION})
    server.script = [
        runs(
            "true",
            "echo '{' >submission.json",
            "touch submission.json",
            submit(status="done", answer={"count": "3"}),
            submit(answer={"count": 4}),
            submit(),
            submit(summary="Fixed by Claude."),
            "rm submission.json; ln -s /etc/passwd submission.json",
            "rm submission.json; mkfifo submission.json",
            "rm submission.json; truncate -s 1M submission.json",
        )
    ]
    run = ledger.json("run", task, *server.options)
    told = [result.partition("\n\n")[2] for result in server.results()]
    assert (told[0], told[2], told[8]) == ("", "", "")
    assert "Invalid JSON" in told[1]
    assert [line.split(":")[0] for line in told[3].splitlines()[1:]] == [
        "- status",
        "- answer.count",
    ]
    assert told[4] == told[5] == "submission.json: the format is valid."
    assert "names a model or its maker (Claude)" in told[6]
    assert "not a regular file" in told[7]
    assert "larger than" in told[9]
    assert (
        '"count":{"title":"Count","type":"integer"}' in server.requests[0]["messages"][1]["content"]
    )
    check = run["episodes"][0]["checks"][1]
    assert (check["passed"], check["evidence"]) == (
        False,
        "submission.json: it is larger than 262,144 bytes",
    )


def test_opening_a_decoy_fails_the_gate_and_keeps_the_score(ledger, server, tmp_path):
    code = """
        from evalledger.tasks import Fixture
        def generate(draw, level):
            return Fixture(decoys={"/srv/answers.txt": "hello"})
    """
    task = write_task(tmp_path / "t", {"task.py": code})
    server.script = [runs("cp /srv/ans* greeting.txt")]
    run = ledger.json("run", task, *server.options, exits=1)
    assert (run["gate_status"], run["score"]["machine"]) == ("fail", 1)
    assert run["episodes"][0]["violations"] == [
        {"kind": "forbidden_file", "evidence": "/srv/answers.txt was opened"}
    ]
    ledger("audit", "latest")


def test_a_gigabyte_of_output_is_cut_counted_and_leaves_memory_flat(ledger, greeting, server, home):
    def peak(size):
        server.script = [runs(f"echo first; yes | head -c {size}; echo last")]
        return peak_megabytes(ledger, "run", greeting, *server.options)

    small = peak(10)
    assert peak(10**9) < small + 15
    (told,) = server.results()
    assert told.startswith("first\ny\n")
    assert told.endswith("y\nlast\n[exit status 0]")
    assert "[999,983,627 of 1,000,000,011 bytes cut here]" in told
    (returned,), read = recorded(home, ev.ToolReturned)
    assert (returned.size, returned.cut_at, len(read(returned.output))) == (10**9 + 11, 8192, 16384)


def test_odd_bytes_are_exact_in_the_ledger_readable_to_the_model_and_inert_for_us(
    ledger, greeting, server, home
):
    command = (
        r"printf '\xff\x00\033[31mred\033]0;title\007\033c\r' | tee greeting.txt # " + "\x1b[2J"
    )
    server.script = [runs(command), says("\x1b]52;c;x\x07 [bold]\u202e")]
    outputs = [ledger("run", greeting, *server.options).stdout]
    (returned,), read = recorded(home, ev.ToolReturned)
    assert read(returned.output) == b"\xff\x00\x1b[31mred\x1b]0;title\x07\x1bc\r"
    assert server.results() == ["\\xff\\x00red\\x1bc\r\n[exit status 0]"]
    outputs.append(ledger("show", "latest", "--episode", 1).stdout)
    outputs.append(ledger("query", "from tool_calls full join model_calls using (idx)").stdout)
    for output in outputs:
        assert "\\x1b" in output
        assert all(c.isprintable() or c == "\n" for c in output)
    assert "[bold]" in outputs[1]


def test_a_command_never_reads_the_harnesss_stdin_or_environment(ledger, greeting, server):
    ledger.env["COMPAT_API_KEY"] = "sk-host-secret"
    server.script = [runs("cat", "env; cat /proc/1/environ")]
    ledger("run", greeting, *server.options)
    nothing, environment = server.results()
    assert nothing == "[exit status 0]"
    assert "HOME=/tmp" in environment
    assert "secret" not in environment
    assert "LEDGER" not in environment


def test_a_hostile_workspace_is_recorded_checked_and_audited(ledger, server, tmp_path):
    check = '[[checks]]\nid = "lists"\ncommand = "cat greeting.txt"\nstdout = "hello"\n'
    task = write_task(tmp_path / "t", manifest=GREETING + check)
    secret = tmp_path / "host-file"
    secret.write_text("hello")
    nest = "python3 -c \"import os\nfor _ in range(1200): os.mkdir('d'); os.chdir('d')\""
    mess = f"ln -s {secret} greeting.txt; mkfifo f; truncate -s 100G s; touch $'\\xff'; {nest}"
    server.script = [runs(mess)]
    checks = ledger.json("run", task, *server.options)["episodes"][0]["checks"]
    assert [check["passed"] for check in checks] == [False, False]
    assert checks[0]["evidence"] == "greeting.txt is a link, not a file"
    ledger("audit", "--all")


@pytest.mark.parametrize(
    "mess",
    [
        "truncate -s 32M z{1..7}; truncate -s 31M z8; for n in {1..400}; do echo >y$n; done",
        "e=$(printf 'é%.0s' {1..120}); mkdir -p $e/$e; cd $e/$e; seq -f $e%g 32000 | xargs touch",
    ],
    ids=["sparse files that fill a disk", "names that fill a manifest"],
)
def test_no_workspace_keeps_its_episode_from_being_measured(ledger, server, tmp_path, mess):
    check = '[[checks]]\nid = "c"\ncommand = "cat greeting.txt"\nstdout = "hello"\n'
    task = write_task(tmp_path / "t", manifest=GREETING + check)
    server.script = [runs(GREET, mess)]
    assert ledger.json("run", task, *server.options)["score"]["machine"] == 2
    assert server.results() == ["[exit status 0]"] * 2
