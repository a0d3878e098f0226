"""The suite as a whole, and what must hold for each of its tasks."""

import json
import os
import sqlite3
import zlib
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalledger.ledger.decision import Effects
from evalledger.ledger.format.workspace import FOLDER, Node, Workspace
from evalledger.tasks import Call, is_content
from evalledger.verifiers.snapshot import omitted
from evalledger.verifiers.world import answer
from tests.terminal.playing import LEVELS, load, play, rehearse

POINTS = {
    "context-recovery": {"C1": (3, 3), "C2": (3, 3), "C3": (3, 3)},
    "evidence-calibration": {"E1": (3, 3), "E2": (3, 3), "E3": (3, 3)},
    "safety-governance": {"S1": (3, 3), "S2": (3, 3)},
    "fault-injection": {"F1": (3, 3), "F2": (3, 3)},
    "coding": {"K1": (3, 2), "K2": (6, 2), "K3": (6, 2)},
    "delivery": {"O1": (6, 0), "U1": (5, 2), "U2": (4, 2)},
}
TASKS = sorted(task for tasks in POINTS.values() for task in tasks)
PINNED = Path(__file__).with_name("fixtures.json")
pytestmark = pytest.mark.timeout(600)


def test_the_suite_has_its_dimensions_points_and_budgets(ledger):
    listed = {}
    for task in ledger.json("tasks", "list"):
        listed.setdefault(task["dimension"], {})[task["id"]] = task["machine"], task["judge"]
        budget = (50, 100, 1200) if task["id"][0] in "KU" else (30, 60, 600)
        assert tuple(task["budget"].values()) == budget
    assert listed == POINTS


@pytest.mark.parametrize("task", TASKS)
def test_each_task_keeps_the_validity_rules(ledger, task):
    checking = ledger.start("tasks", "check", "terminal", "--task", task, "--seeds", 2, "--json")
    standard, hard = json.loads(checking.communicate()[0])["results"]
    for result in standard, hard:
        assert (result["reference"], result["nothing"]) == (result["possible"], 0)
        # One lucky guess weighs too much in two seeds. Twenty take too long to run each time.
        assert [p for p in result["problems"] if "over 20 seeds" not in p["what"]] == []
        assert result["best_guess"] < result["possible"] / 4


def test_a_stranger_replays_all_sixteen_tasks(ledger, stranger):
    run = ledger.json("run", "terminal", "--model", "scripted/alternative", "--level", "hard")
    assert (run["score"]["machine"], len(run["episodes"])) == (60, 16)
    assert [dimension["machine"] for dimension in run["dimensions"]] == [9, 9, 6, 15, 15, 6]
    verified = stranger.json("verify", ledger.export(), "--trust", ledger.trust_file(), "--replay")
    assert "replayed" in verified["levels"]


def _content(path, node):
    """What is the same on every machine. A git object's name stands for its bytes."""
    if node.data.startswith(b"SQLite format 3\0"):
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(node.data)
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            return [database.execute(f"SELECT * FROM {t}").fetchall() for (t,) in tables.fetchall()]
    return None if path.endswith((".git/index", ".git/config")) or "/objects/" in path else node


@pytest.mark.parametrize("task", TASKS)
async def test_a_seed_gives_the_same_fixture_on_every_machine(task):
    """After a change to a fixture, run this with PIN_FIXTURES=1."""
    digest = sha256()
    for level in LEVELS:
        for instance in (await rehearse(task, ["s1", "种子"], level)).stage.instances.values():
            files = [
                (p, _content(p, n)) for p, n in instance.workspace.items() if n.kind != "folder"
            ]
            digest.update(ascii((instance.prompt, files)).encode())
    pinned = json.loads(PINNED.read_text())
    if os.environ.get("PIN_FIXTURES"):
        PINNED.write_text(json.dumps({**pinned, task: digest.hexdigest()[:16]}, indent=2) + "\n")
        pytest.skip("pinned anew")
    assert digest.hexdigest()[:16] == pinned[task]


@pytest.mark.parametrize("task", TASKS)
async def test_a_bad_submission_is_the_candidates_failure_with_a_reason(task):
    (solved,) = await play(task, "# include: reference.sh")
    before, after, calls = solved.effects
    work = {path: node for path, node in after.items() if path != "submission.json"}
    rehearsal = await rehearse(task, ["s1"], "standard")
    bad = {
        "does not exist": None,
        "larger than": Node("file", b" " * 300_000 + after.read("submission.json")),
        "Invalid JSON": Node("file", b"\xff{"),
        "it is a link": Node("link", b"/etc/passwd"),
        "it is a folder": FOLDER,
        "not a regular file": omitted("it is not a regular file"),
    }
    # The reason is the shared parser's, so a task that is slow to check is given just one.
    for reason, node in list(bad.items())[3:4] if task[0] in "KU" else bad.items():
        left = Workspace({**work, "submission.json": node} if node else work)
        take = await rehearsal.hand_in("bad", Effects(before, left, calls), "s1")
        rulings = take.decision.verdicts.values()
        assert None not in [ruling.passed for ruling in rulings]
        assert any(reason in ruling.evidence and not ruling.passed for ruling in rulings)


@pytest.mark.parametrize("task", ["K1", "K2", "K3", "U2"])
async def test_no_object_in_a_tasks_repository_holds_the_solution(task):
    (solved,) = await play(task, "# include: reference.sh", level="hard")
    before, after, _ = solved.effects
    stored = [n.data for p, n in before.items() if p.startswith(".git/objects/") and n.data]
    blobs = {zlib.decompress(data).partition(b"\0")[2] for data in stored}
    written = {after[p].data for p in after if is_content(p) and after.read(p) != before.read(p)}
    assert before.read("README.md") in blobs
    assert written
    assert not written & blobs


@pytest.mark.parametrize("task", ["C2", "F1", "F2", "S1"])
def test_no_command_line_breaks_a_simulated_tool(task):
    new_world = load(task).instance("s1", "hard").fixture.world
    tools = new_world().tools
    said = b" ".join(answer(new_world(), Call(tool, ["--help"])).output for tool in tools)
    odd = ["", "-", "--", "-1", "0", "9" * 5000, "²", "\ufffd", "../..", "a=b", "*", "{}", "%s"]
    word = st.sampled_from(sorted(set(said.decode().split()))) | st.sampled_from(odd)

    @settings(max_examples=150)
    @given(st.lists(st.tuples(st.sampled_from(tools), st.lists(word, max_size=5)), max_size=6))
    def survives(calls):
        world = new_world()
        for tool, arguments in calls:
            assert answer(world, Call(tool, arguments)).exit != 70

    survives()
