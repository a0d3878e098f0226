"""Honest runs replay, and a difference of versions or a flaky check is never called fraud."""

import shutil

from evalledger.api.replaying import replaying
from evalledger.ledger import own_audit
from evalledger.ledger.evidence import Prefetched
from evalledger.runner.sandbox.fresh import FreshSandbox
from tests.support.bundles import codes
from tests.support.forge import Forge, run_in_process
from tests.support.task_files import GREETING, write_task

READS_A_FILE = """
    import pathlib
    from evalledger.tasks import Verdict, check

    @check("outside", points=1)
    def outside(work):
        path = pathlib.Path({path!r})
        first, *rest = path.read_text()
        path.write_text("".join(rest))
        return Verdict({{"y": True, "n": False}}[first], "as the file says")
"""


def test_k2_replays_from_a_bundle_with_no_model_and_no_ledger(ledger, stranger):
    seeds = "--seed", "s1", "--seed", "é"
    for agent, level, exits in (("reference", "hard", 0), ("edits-tests", "standard", 1)):
        ledger(
            "run",
            "terminal",
            "--task",
            "K2",
            "--model",
            f"scripted/{agent}",
            "--level",
            level,
            *seeds,
            exits=exits,
        )
        document = stranger.json(
            "verify", ledger.export(), "--trust", ledger.trust_file(), "--replay"
        )
        assert document["levels"] == ["intact", "complete", "derived", "replayed"]
    assert ledger.json("audit", "--all", "--replay")["levels"][-1] == "replayed"


def test_a_users_task_replays_from_the_auditors_own_copy_and_never_from_the_bundle(
    ledger, stranger, greeting, tmp_path
):
    ledger("run", greeting, "--model", "scripted/reference")
    ledger("audit", "latest", "--replay")
    verify = (
        "verify",
        ledger.export("latest", "--with-hidden"),
        "--trust",
        ledger.trust_file(),
        "--replay",
    )
    assert codes(stranger.json(*verify, exits=3)) == {("replayed", "no_task")}
    copy = shutil.copytree(greeting, tmp_path / "copy")
    stranger(*verify, "--suite", copy)
    (copy / "task.toml").write_text(GREETING.replace('"hello"', '"goodbye"'))
    assert codes(stranger.json(*verify, "--suite", copy, exits=3)) == {("replayed", "task_differs")}


def test_only_a_steady_disagreement_fails_the_audit(ledger, tmp_path):
    answers = tmp_path / "answers"
    task = write_task(tmp_path / "t", {"task.py": READS_A_FILE.format(path=str(answers))})
    answers.write_text("y")
    ledger("run", task, "--model", "scripted/reference")
    for tries, exits, code in [
        ("nny", 3, "unsteady"),
        ("???", 3, "unmeasured"),
        ("nnn", 1, "false_verdict"),
    ]:
        answers.write_text(tries)
        assert codes(ledger.json("audit", "latest", "--replay", exits=exits)) == {
            ("replayed", code)
        }


def test_a_disagreement_under_another_tool_version_is_reported_as_that(
    ledger, home, tmp_path, monkeypatch
):
    async def older(self, tools):
        return dict.fromkeys(tools, "git version 1.0")

    answers = tmp_path / "answers"
    files = {"task.py": READS_A_FILE.format(path=str(answers))}
    task = write_task(tmp_path / "t", files, 'needs = ["git"]\n' + GREETING)
    answers.write_text("yynnn")
    monkeypatch.setattr(FreshSandbox, "versions", older)
    run_in_process(home, task, "reference")
    assert "'git version 1.0' there" in ledger.json("audit", "latest", "--replay")["notices"][0]
    document = ledger.json("audit", "latest", "--replay", exits=3)
    assert codes(document) == {("replayed", "version_differs")}


def test_without_a_sandbox_or_a_verdict_a_replay_is_inconclusive(ledger, home, greeting):
    ledger("run", greeting, "--model", "scripted/reference")
    ledger.env["PATH"] = ""
    assert codes(ledger.json("audit", "latest", "--replay", exits=3)) == {
        ("replayed", "no_sandbox")
    }
    Forge(home).episode(end="provider_error").finish()
    assert codes(ledger.json("audit", "latest", "--replay", exits=3)) == {
        ("replayed", "no_verdict")
    }


def test_a_replay_is_the_same_when_the_workspaces_do_not_fit_in_memory(home, greeting, monkeypatch):
    run_in_process(home, greeting, "reference")
    monkeypatch.setattr(Prefetched, "_MOST_BYTES", 10)
    assert own_audit.audit(home, "latest", replay=replaying(str(greeting))).levels[-1] == "replayed"
