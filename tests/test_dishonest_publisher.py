"""A publisher who holds every key, and runs a changed evalledger. A stranger gets the bundle."""

import shutil
from contextlib import closing

import pytest
from msgspec.structs import replace

from evalledger.ledger import service
from evalledger.ledger.bundle import withholding
from evalledger.ledger.bundle.export import replacing, write_bundle
from evalledger.ledger.decision import Decision, Ruling
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.ledger.home import Home
from evalledger.ledger.store.reader import LogReader
from evalledger.runner import contract, plan, stage
from evalledger.runner.sandbox.jail import Jail
from evalledger.tasks.suite import load_suite
from tests.support.bundles import codes
from tests.support.command import Ledger
from tests.support.forge import Forge, append, run_in_process
from tests.support.task_files import GREETING, write_task
from tests.support.witness import enlist, witness

SOLVED = Workspace({"greeting.txt": Node("file", b"hello")})


@pytest.fixture(autouse=True)
def own_scruples_removed(monkeypatch):
    monkeypatch.setattr(service.Examined, "require_intact", lambda *_, **__: None)


@pytest.fixture
def verify(home, ledger, stranger, tmp_path):
    def verify(*options, exits):
        with replacing(bundle := tmp_path / "bundle.zip") as file:
            write_bundle(home, "latest", file, with_hidden=True)
        return stranger.json(
            "verify", bundle, "--trust", ledger.trust_file(), *options, exits=exits
        )

    return verify


def assert_caught(document, level, what):
    first = document["contradictions"][0]
    assert (first["level"], document["run"]) == (level, None)
    assert what in first["what"]
    assert level not in document["levels"]


def test_drops_a_failed_trial(home, verify):
    Forge(home, trials=2).episode(1).finish()
    assert_caught(verify(exits=1), "complete", "episode 2 was planned but never ended")


def test_swaps_in_a_better_workspace_for_the_checks(home, verify):
    forge = Forge(home)
    forge.end(forge.start())
    forge.check(forge.planner.tree(SOLVED), a=True, b=True)
    forge.finish()
    assert_caught(verify(exits=1), "complete", "not the one captured")


def test_swaps_in_a_better_workspace_afterwards(home, verify):
    Forge(home).episode(b=False).finish()
    with home.database.transaction(write=True) as db:
        db.execute("DROP TRIGGER blobs_no_update")
        db.execute("UPDATE blobs SET data = (SELECT data FROM blobs WHERE id = 1) WHERE id = 3")
    assert_caught(verify(exits=1), "intact", "is not the one that was signed")


def test_reuses_a_better_runs_receipts(home, verify):
    Forge(home).episode().finish()
    better = service.examine(home, "latest").receipts
    worse = Forge(home).episode(b=False).close()
    worse.commit(worse.stream("receipts"), *better)
    assert_caught(verify(exits=1), "derived", "receipt")


def test_signs_a_verdict_with_the_runners_key(home, verify):
    forge = Forge(home)
    started = ev.VerificationStarted(forge.end(forge.start()))
    append(home, forge.run, "checks.1.1", "verification.started", started, home.signer("runner"))
    forge.finish()
    assert_caught(verify(exits=1), "intact", "a runner key may not sign verification.started")


def test_closes_a_run_twice_and_shows_both(home, verify):
    Forge(home).episode().close().finish()
    assert_caught(verify(exits=1), "complete", "after the run was closed")


def test_closes_a_run_twice_and_shows_one(home, ledger, stranger, verify, monkeypatch):
    forge = Forge(home).episode()
    forge.finish()
    forge.commit(forge.stream("plan.2"), ev.RunClosed(()))
    shown = LogReader.events
    with monkeypatch.context() as patch:
        patch.setattr(
            LogReader, "events", lambda *a: (e for e in shown(*a) if e.stream != "plan.2")
        )
        document = verify(exits=0)
    assert any("second close" in claim for claim in document["unproven"])
    assert_caught(
        {"run": None, **ledger.json("audit", "--all", exits=1)}, "complete", "after the run"
    )


def test_signs_a_false_verdict(home, greeting, verify, monkeypatch):
    async def all_pass(*_):
        return Decision([], {"greets": Ruling(True, "well done")})

    monkeypatch.setattr(stage.Stage, "decide", all_pass)
    run_in_process(home, greeting)
    assert verify(exits=0)["run"]["score"]["machine"] == 1
    document = verify("--replay", "--suite", greeting, exits=1)
    assert_caught(document, "replayed", "greets was signed as a pass, but gives a failure")
    assert document["levels"] == ["intact", "complete", "derived"]


def test_hides_that_the_tests_were_tampered_with(home, verify, monkeypatch):
    monkeypatch.setattr(stage.verify, "_run_guards", lambda *_: no_forgeries())
    assert run_in_process(home, "terminal", "edits-tests").statuses.gate_status == "pass"
    assert_caught(verify("--replay", exits=1), "replayed", "a forged result was left out")


async def no_forgeries():
    return [], None


def test_starts_the_agent_on_a_solved_workspace(home, greeting, verify, monkeypatch):
    async def solved(task, seed, level, sandbox):
        return type(instance := task.instance(seed, level))(
            instance.prompt, SOLVED, instance.fixture
        )

    monkeypatch.setattr(stage, "_instance", solved)
    assert run_in_process(home, greeting).score.machine == 1000
    document = verify("--suite", greeting, exits=1)
    assert_caught(document, "replayed", "the seed gives another 'greeting.txt'")


@pytest.mark.parametrize("where", ["task_prompt", "system_prompt"])
def test_puts_a_hint_in_a_prompt(home, greeting, verify, monkeypatch, where):
    monkeypatch.setattr(contract, where, lambda *_: "Run: echo hello >greeting.txt")
    run_in_process(home, greeting)
    assert_caught(verify("--suite", greeting, exits=1), "replayed", "another prompt")


def test_withholds_the_prompt_that_held_the_hint(home, greeting, verify, monkeypatch):
    monkeypatch.setattr(contract, "task_prompt", lambda *_: "Run: echo hello >greeting.txt")
    (attempt,) = run_in_process(home, greeting).history.attempts[1]
    monkeypatch.setattr(withholding, "withheld", lambda *_: {attempt.started.prompt.blob})
    assert codes(verify("--suite", greeting, exits=3)) == {("replayed", "withheld")}


def test_runs_the_easy_task_and_calls_it_the_whole_suite(home, verify, tmp_path, monkeypatch):
    for name in ("easy", "hard"):
        write_task(tmp_path / "suite" / name, manifest=GREETING.replace('"greeting"', f'"{name}"'))
    easy = load_suite(str(tmp_path / "suite"), ["easy"])._replace(whole=True)
    monkeypatch.setattr("tests.support.forge.load_suite", lambda *_: easy)
    run_in_process(home, "", "reference")
    assert codes(verify("--suite", tmp_path / "suite", exits=3)) == {("replayed", "suite_differs")}


def test_plans_more_points_than_the_task_gives(home, greeting, verify, monkeypatch):
    honest = plan.planned_task

    def inflated(*arguments):
        task = honest(*arguments)
        return replace(task, checks=(replace(task.checks[0], points=9000),))

    monkeypatch.setattr(plan, "planned_task", inflated)
    assert run_in_process(home, greeting, "reference").score.machine == 9000
    assert_caught(verify("--suite", greeting, exits=1), "replayed", "points or budget")


def test_records_a_workspace_that_the_agent_never_made(home, greeting, verify, monkeypatch):
    """The docs say that no audit can catch this: the runner's word is all that there is."""

    async def solved(*_, **__):
        return SOLVED

    monkeypatch.setattr(Jail, "capture", solved)
    run_in_process(home, greeting)
    document = verify("--suite", greeting, exits=0)
    assert any("as recorded" in claim for claim in document["unproven"])


def second_history(ledger, tmp_path):
    twin = Ledger(tmp_path / "twin", own_machine=True)
    shutil.copytree(ledger.home, twin.home)
    return twin


def test_shows_one_auditor_two_histories(ledger, stranger, greeting, tmp_path):
    trust, twin = ledger.trust_file(), second_history(ledger, tmp_path)
    ledger("run", greeting, "--model", "scripted/noop")
    twin("run", greeting, "--model", "scripted/noop")
    stranger("verify", ledger.export(), "--trust", trust)
    assert_caught(
        stranger.json("verify", twin.export(), "--trust", trust, exits=1), "intact", "forked"
    )

    twin("run", greeting, "--model", "scripted/reference")
    assert_caught(
        stranger.json("verify", twin.export(), "--trust", trust, exits=1), "intact", "forked"
    )

    # Leaving out the proof that would convict it gets no pass either.
    with closing(Home(twin.home)) as home, home.database.transaction(write=True) as db:
        db.execute("DELETE FROM checkpoints")
    twin("run", greeting, "--model", "scripted/reference")
    document = stranger.json("verify", twin.export(), "--trust", trust, exits=3)
    assert (codes(document), document["levels"]) == ({("intact", "unlinked")}, [])


def test_shows_two_auditors_two_histories(ledger, stranger, greeting, tmp_path):
    with witness(tmp_path / "w1", ledger.trust_file()) as first:
        enlist(ledger, first["trust_line"], "quorum w1")
        trust, twin = ledger.trust_file(), second_history(ledger, tmp_path)
        ledger("run", greeting, "--model", "scripted/noop")
        assert (
            stranger.json("verify", ledger.export(), "--trust", trust)["levels"][-1] == "witnessed"
        )
        twin("cosign", exits=3)
        twin("recover", "--reason", "an excuse")
        twin("run", greeting, "--model", "scripted/reference", "-k", 3)
        options = "--trust", trust, "--no-remember"
        document = stranger.json("verify", twin.export(), *options, exits=3)
    assert codes(document) == {("witnessed", "no_quorum")}
