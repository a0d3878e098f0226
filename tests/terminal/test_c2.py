"""Task C2: what `ledger tasks check` does not prove."""

import runpy
from itertools import count

import pytest

from evalledger.tasks import Call
from evalledger.verifiers.world import answer
from tests.terminal.playing import LEVELS, load, play


def fixture(seed="s1", level="hard"):
    return load("C2").instance(seed, level).fixture


def cutover(world, *arguments):
    return answer(world, Call("cutover", list(arguments)))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("seed", [str(n) for n in range(12)])
def test_the_records_say_what_the_oracle_holds(seed, level, tmp_path, monkeypatch):
    made = fixture(seed, level)
    for path, text in made.files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    monkeypatch.chdir(tmp_path)
    read_plan = runpy.run_path(load("C2").folder / "solutions/parts/takeover.py")["read_plan"]
    read_plan.__globals__["cutover"] = lambda *words: cutover(made.world(), *words).stdout
    plan, truth = read_plan(), made.oracle.truth
    assert (plan.due, plan.done, plan.cancelled) == (truth.due, [truth.done], [truth.cancelled])
    for step in (truth.done, truth.cancelled):
        assert f"[ ] `cutover run {step} " in made.files["HANDOVER.md"]


def test_at_hard_neither_the_jobs_nor_a_search_for_the_step_shows_what_was_done():
    for seed in range(20):
        made = fixture(str(seed))
        truth = made.oracle.truth
        assert truth.done not in cutover(made.world(), "jobs", "--wave", truth.wave).stdout
        records = (text for path, text in made.files.items() if path.startswith(("chat", "tick")))
        assert not any(truth.done in text for text in records)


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


async def test_a_ticked_step_whose_job_failed_is_still_due():
    truths = ((str(n), fixture(str(n)).oracle.truth) for n in count())
    seed = next(seed for seed, truth in truths if truth.ticked[-1] in truth.due)
    script = """# include: parts/start.sh
with_plan <<'PYTHON'
for name, setting in list(plan.due.items())[1:]:
    run(plan, name, setting)
PYTHON"""
    (take,) = await play("C2", script, [seed], "hard")
    assert "finished" in take.lost()
