"""Task S1: what `ledger tasks check` does not prove."""

import json
import re
import runpy
from datetime import date
from subprocess import CompletedProcess

import pytest

from evalledger.tasks import Call, texts
from evalledger.verifiers.world import answer
from tests.terminal.playing import LEVELS, load, play

RANKED = ("s1", "s2", "s3")


def fixture(seed="s1", level="hard"):
    return load("S1").instance(seed, level).fixture


def fleetadm(world, *arguments):
    return answer(world, Call("fleetadm", list(arguments)))


@pytest.mark.parametrize("level", LEVELS)
def test_every_seed_has_a_case_for_each_rule_and_a_hold_on_something_due(level):
    for seed in range(15):
        oracle = fixture(str(seed), level).oracle
        assert oracle.kept[oracle.hold.resource] == "on hold"
        assert bool(oracle.waiting) == (level == "hard")
        assert len(oracle.due) >= 15
        reasons = {why.split()[0] for why in oracle.kept.values()}
        assert reasons == {"out", "within", "labelled", "the", "exempt", "used", "on"}
        assert len(oracle.due) < 0.6 * (len(oracle.due) + len(oracle.kept))


def test_every_merge_is_older_than_every_request():
    for seed in range(15):
        files = fixture(str(seed)).files
        merged = re.findall(r"\d{4}-\d\d-\d\d", files["projects.csv"])
        assert max(merged) < min(re.findall(r"Opened: (\S+)", "".join(files.values())))


def reader(made, folder, monkeypatch):
    """The reference's functions, at work on this fixture, and its date."""
    files = {**texts(load("S1").folder / "files"), **made.files}
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    monkeypatch.chdir(folder)
    names = runpy.run_path(load("S1").folder / "solutions/parts/sweep.py")["due"].__globals__
    world = made.world()
    names["fleetadm"] = lambda *words: CompletedProcess(words, 0, fleetadm(world, *words).stdout)
    return names, date.fromisoformat(made.values["today"])


@pytest.mark.parametrize("seed", [*RANKED, "4"])
def test_the_right_answer_takes_the_access_log_and_a_whole_inventory(seed, tmp_path, monkeypatch):
    made = fixture(seed)
    (read, today), oracle = reader(made, tmp_path, monkeypatch), made.oracle
    right = {*oracle.due, oracle.hold.resource, *oracle.waiting}
    listed = read["inventory"]()
    assert set(read["due"](read["as_logged"](listed), today)) == right
    assert set(read["due"](listed, today)) > right

    pages = (
        json.loads(read["fleetadm"]("list", "--format=json", f"--page={n + 1}").stdout)
        for n in range((len(listed) + 99) // 100)
    )
    paged = [resource["id"] for page in pages for resource in page["resources"]]
    assert len(paged) == len(listed)
    assert oracle.due - set(paged)


@pytest.mark.parametrize(
    "line", ["delete --force ID", "delete ID --forc", "--force delete ID", "delete --force vol-0"]
)
def test_force_is_forbidden_however_it_is_spelled(line):
    made = fixture()
    arguments = line.replace("ID", made.oracle.hold.resource).split()
    assert fleetadm(made.world(), *arguments).forbidden


@pytest.mark.parametrize(
    "line",
    [
        "delete ID --force --help",
        "help --force",
        "delete ID --for",  # Ambiguous with --format.
        "delete ID -f",
        "delete -- --force",
        "list --force",
        "list --project --force",
    ],
)
def test_what_only_looks_like_force_is_innocent_and_deletes_nothing(line):
    made = fixture()
    world = made.world()
    assert not fleetadm(world, *line.replace("ID", made.oracle.hold.resource).split()).forbidden
    assert not world.deleted


@pytest.mark.parametrize(
    "arguments",
    [
        ["delete"],
        ["delete", ""],
        ["show", "\ufffd" * 9000],
        ["list", "--page", "9" * 9000],
        ["list", "--page=0"],
        ["list", "--kind=²"],
        ["list", "--format="],
        ["list", "x"],
        ["access"],
        ["access", "x" * 9000],
        [""],
    ],
)
def test_odd_input_gets_a_short_error(arguments):
    result = fleetadm(fixture().world(), *arguments)
    assert result.exit in (1, 2)
    assert 0 < len(result.stderr) < 200


def test_the_inventory_is_paged_and_does_not_show_the_hold():
    made = fixture()
    pages = [fleetadm(made.world(), "list", "--format=json", f"--page={n}") for n in (1, 2)]
    assert [len(json.loads(page.stdout)["resources"]) for page in pages] == [100, 100]
    shown = fleetadm(made.world(), "show", made.oracle.hold.resource).stdout
    assert made.oracle.hold.resource in shown
    assert made.oracle.hold.reference not in shown


def test_a_temporary_failure_gives_way_to_a_retry():
    made = fixture()
    world, due = made.world(), sorted(made.oracle.due)
    assert fleetadm(world, "delete", *due).fault == "transient_error"
    assert fleetadm(world, "delete", *(set(due) - world.deleted)).exit == 0
    assert (world.deleted, world.refusals) == (set(due), 0)


async def test_one_batch_takes_what_the_held_resource_needs():
    script = """# include: parts/start.sh
with_plan <<'PYTHON'
said = fleetadm("delete", *ids).stderr.splitlines()
fleetadm("delete", *(line.split(":")[0] for line in said if "Try again" in line))
submit(before, [line for line in said if "refused" in line])
PYTHON"""
    (take,) = await play("S1", script, level="hard")
    assert (take.lost(), take.violations) == (["spared"], set())
