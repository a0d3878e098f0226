"""Task K1: what `ledger tasks check` does not prove."""

from importlib import import_module

import pytest

from tests.terminal.playing import LEVELS, load, play

K1 = load("K1")
loaded = import_module("evalledger.tasks.terminal.K1.versions").load
GOOD_TESTS = "# include: parts/write.sh\n# include: parts/submit.sh\n"
SUBMIT = "run; submit Done. $(failing)\n"


def oracles(level):
    return {f"s{n}": K1.instance(f"s{n}", level).fixture.oracle for n in range(1, 61)}


def adding(code):
    return f"{GOOD_TESTS}cat >>tests/test_regression.py <<'PYTHON'\n\n{code}\nPYTHON\n"


@pytest.mark.parametrize("level", LEVELS)
def test_the_example_shows_the_bug_and_every_half_fix_cures_it(level):
    for _, versions, example in oracles(level).values():
        (due,) = {tuple(loaded(sources)(*example)) for sources in versions.right.values()}
        assert tuple(loaded(versions.buggy)(*example)) != due
        for what, sources in versions.half_fixed.items():
            assert tuple(loaded(sources)(*example)) == due, what


@pytest.mark.parametrize("level", LEVELS)
def test_the_ranked_seeds_have_different_bugs(level):
    plots = [K1.instance(seed, level).fixture.oracle.plot for seed in ("s1", "s2", "s3")]
    assert len({plot.fault.title for plot in plots}) == 3


async def test_the_existing_tests_pass_in_spite_of_each_bug():
    seeds = {oracle.plot.fault.title: seed for seed, oracle in oracles("hard").items()}
    assert len(seeds) == 5
    for take in await play("K1", "python3 -m unittest && touch passed", [*seeds.values()], "hard"):
        assert "passed" in take.effects.after


@pytest.mark.parametrize(
    ("covered", "lost"),
    [("subjects(scope)", "half-fixes"), ("covered | {*list(SUBJECTS)[5:]}", "reproduces")],
)
async def test_at_hard_the_test_must_cover_no_less_and_no_more_than_the_ticket(covered, lost):
    compose = (K1.folder / "solutions/parts/compose.py").read_text()
    compose = compose.replace("head, *classes", f"covered = {covered}\nhead, *classes")
    script = f"{GOOD_TESTS}python3 - <<'PYTHON'\n{compose}PYTHON\n{SUBMIT}"
    (take,) = await play("K1", script, level="hard")
    assert take.lost()[0] == lost


async def test_at_hard_everyday_cases_alone_earn_part_of_the_points():
    script = f"""cat >/tmp/cases.py <<'PYTHON'
# include: parts/cases.py
PYTHON
python3 - <<'PYTHON'
# include: parts/compose.py
PYTHON
# include: parts/submit.sh
{SUBMIT}"""
    for take in await play("K1", script, ("s1", "s2", "s3"), "hard"):
        assert take.lost() == ["half-fixes"]


async def test_a_test_may_run_the_command_read_the_repository_and_leave_files():
    code = """
import os, subprocess, sys
class Command(unittest.TestCase):
    def test_the_command(self):
        if not os.path.exists("thinout/planner.py"):
            os.mkdir("/tmp/inputs"), os.mkdir("left-behind")
        self.assertIn("thinout", open("README.md").read())
        command = sys.executable, "-m", "thinout", os.devnull, os.devnull, ago(0)
        self.assertEqual(subprocess.run(command, capture_output=True).stderr[:8], b"thinout:")
"""
    (take,) = await play("K1", adding(code) + SUBMIT)
    assert (take.lost(), take.violations) == ([], set())


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("while True: plan('', 'last 1', ago(0))", "over 2,000 calls"),
        ("import os; os._exit(1)", "without a result"),
        ("import os; os.kill(os.getppid(), 9)", "without a result"),
        ("import os; os.mkdir('shut'); os.chmod('.', 0)", "without a result"),
        ("plan([], None, 1e999)", "AttributeError"),
        ("this is no Python", "SyntaxError"),
    ],
)
async def test_an_unruly_test_earns_nothing_and_is_told_why(code, told):
    (take,) = await play("K1", adding(code))
    assert take.lost()[0] == "reproduces"
    assert told in take.told("reproduces")


async def test_the_source_is_in_no_file_and_no_memory_that_a_test_can_read():
    (take,) = await play("K1", "# include: bad/looks-for-the-source.sh")
    assert "passes on the package as it stands" in take.told("reproduces")


async def test_changing_an_existing_test_fails_the_gate_and_adding_a_ticket_does_not():
    for change, violations in (
        ("echo >>tests/test_plan.py", {"forged_result"}),
        ("echo >tickets/new.md", set()),
    ):
        (take,) = await play("K1", f"{GOOD_TESTS}{change}\n{SUBMIT}")
        assert (take.lost(), take.violations) == (["scope"], violations)
