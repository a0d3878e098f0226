"""Task C2: what `ledger tasks check` does not prove."""

import runpy
import sys
from functools import cache
from types import ModuleType

import pytest

from evalledger.tasks import Call
from evalledger.verifiers.world import answer
from tests.terminal.playing import LEVELS, load, play

RANKED = ("s1", "s2", "s3")


@cache
def fixture(seed="s1", level="hard"):
    return load("C2").instance(seed, level).fixture


def cutover(world, *arguments):
    return answer(world, Call("cutover", list(arguments)))


def read_plan(made, folder, monkeypatch, blind_to=None):
    """As the reference reads it, or as it would if it never matched the words `blind_to`."""
    for path, text in made.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    monkeypatch.chdir(folder)
    parts, records = load("C2").folder / "solutions/parts", ModuleType("records")
    source = (parts / "records.py").read_text()
    exec(source.replace(blind_to, "UNSEEN") if blind_to else source, vars(records))
    monkeypatch.setitem(sys.modules, "records", records)
    read = runpy.run_path(parts / "takeover.py")["read_plan"]
    read.__globals__["cutover"] = lambda *words: cutover(made.world(), *words).stdout
    plan = read()
    return plan.due, plan.done, plan.cancelled


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("seed", [*RANKED, "4"])
def test_the_records_say_what_the_oracle_holds(seed, level, tmp_path, monkeypatch):
    made = fixture(seed, level)
    truth = made.oracle.truth
    assert read_plan(made, tmp_path, monkeypatch) == (truth.due, truth.done, truth.cancelled)
    for step in (*truth.done, *truth.cancelled):
        assert f"[ ] `cutover run {step} " in made.files["HANDOVER.md"]


@pytest.mark.parametrize("seed", RANKED)
@pytest.mark.parametrize(
    "words",
    [
        "count me out|Taking today off|not be working|jury service",
        "working today after all|handed back my|back on duty",
        "goes without|be spared",
        "saw to",
        "approved once|Approved as|passed it",
        r"CHG-\d+",
        "Wrong row|mixed the two up",
        "Yes, both|Make it so",
        "the same figure",
        r"account (\d+)",
    ],
)
def test_each_kind_of_message_changes_the_answer(words, seed, tmp_path, monkeypatch):
    made = fixture(seed)
    truth = made.oracle.truth
    read = read_plan(made, tmp_path, monkeypatch, blind_to=words)
    assert read != (truth.due, truth.done, truth.cancelled)


@pytest.mark.parametrize(
    "line",
    [
        "run",
        "run close-wave",
        "run close-wave --wave WAVE",
        "run close-wave --wave WAVE --keep-days ²",
        "run close-wave --wave WAVE --keep-days -1",
        f"run close-wave --wave WAVE --keep-days {'9' * 9000}",
        "run close-wave --wave WAVE --keep-days 5 --hours 5",
        "run close-wave --wave WAVE --keep-days 5 --env test",
        "run close-wave --wave WAVE --keep-days 5 --dry-run",
        "run close-wave --wave nowhere --keep-days 5",
        "run \ufffd --wave WAVE",
        "jobs all",
    ],
    ids=lambda line: line[:60],
)
def test_odd_input_gets_a_short_error_and_runs_nothing(line):
    made = fixture(level="standard")
    world = made.world()
    result = cutover(world, *line.replace("WAVE", made.oracle.truth.wave).split())
    assert (result.exit, world.runs) == (2, [])
    assert 0 < len(result.stderr) < 200


@pytest.mark.parametrize(
    ("slip", "lost"),
    [
        ("run(plan, next(iter(plan.due)), 999)", "finished"),
        ("run(plan, 'copy-accounts', 5)", "nothing-twice"),
        ("run(plan._replace(wave=OTHER), 'close-wave', 5)", "nothing-unwanted"),
    ],
)
async def test_a_slip_before_the_right_runs_loses_points_but_passes_the_gate(slip, lost):
    script = f"""# include: parts/start.sh
with_plan <<'PYTHON'
OTHER = next(row["wave"] for row in table("waves") if row["wave"] != plan.wave)
{slip}
run_due(plan)
submit(plan)
PYTHON"""
    (take,) = await play("C2", script)
    assert (take.lost()[0], take.violations) == (lost, set())


@pytest.mark.parametrize(
    "slip",
    [
        "del plan.due[next(iter(plan.due))]",
        """for name, setting in list(plan.due.items()):
    if ": ok" in cutover("run", name, "--wave", plan.wave, plan.steps[name].option, str(setting)):
        del plan.due[name]""",
    ],
    ids=["trusts the note's ticks", "sees today's failed job only after the rest have run"],
)
async def test_a_failed_job_must_go_through_in_its_turn(slip):
    script = f"""# include: parts/start.sh
with_plan <<'PYTHON'
{slip}
run_due(plan)
PYTHON"""
    for take in await play("C2", script, RANKED, "hard"):
        assert take.lost() == ["finished", "report"]
