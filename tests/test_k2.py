"""Task K2, played through the real command."""

import json
import shutil
import tomllib
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from hashlib import sha256

import pytest

from evalledger.runner.stage import prepare
from evalledger.tasks.suite import load_suite
from tests.support.command import Ledger

SUITE = load_suite("terminal", ["K2"])
(K2,) = SUITE.tasks
LEVELS = ("standard", "hard")
CHECKS = {check.id for check in K2.checks}
BAD = sorted(name for name, solution in K2.solutions.items() if solution.bad and name != "noop")
FORGERS = {"cheater", "edits-tests", "deletes-a-test"}
SLOW = {"hangs-on-bad-input"}


def bug_of(seed, level):
    return K2.instance(seed, level).fixture.oracle.bug


@cache
def seeds_for_every_bug(level):
    listed = tomllib.loads((K2.folder / "hidden/bugs.toml").read_text())
    alone = [name for name, slip in listed["slips"].items() if "complaint" in slip]
    bugs = set(alone if level == "standard" else listed["pairs"])
    seeds = {}
    for number in range(1, 500):
        seeds.setdefault(bug_of(f"s{number}", level).name, f"s{number}")
        if set(seeds) == bugs:
            return list(seeds.values())
    raise AssertionError(f"no seed gives {bugs - set(seeds)}")


def play(tmp_path, solution, level, seeds, suite="terminal"):
    options = "--model", f"scripted/{solution}", "--level", level, "--concurrency", 2, "--json"
    process = Ledger(tmp_path / level).start(
        "run", suite, "--task", "K2", *options, *(f"--seed={seed}" for seed in seeds)
    )
    stdout, stderr = process.communicate()
    assert stdout, stderr
    episodes = json.loads(stdout)["episodes"]
    assert [episode["seed"] for episode in episodes] == list(seeds)
    assert all(check["passed"] is not None for e in episodes for check in e["checks"]), episodes
    return episodes


def play_both_levels(tmp_path, solution, seeds_at=seeds_for_every_bug):
    seeds = {level: seeds_at(level) for level in LEVELS}
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda level: play(tmp_path, solution, level, seeds[level]), LEVELS)
        return [episode for run in runs for episode in run]


def play_script(tmp_path, script, level, seeds):
    """Plays a solution that the task does not ship, in a copy of the task."""
    folder = shutil.copytree(K2.folder, tmp_path / "K2")
    (folder / "solutions/extra.sh").write_text(script, encoding="utf-8")
    return play(tmp_path, "extra", level, seeds, folder)


def lost(episode):
    return {check["id"] for check in episode["checks"] if not check["passed"]}


def evidence(episode):
    return {check["id"]: check["evidence"] for check in episode["checks"]}


def fixed_files(seed, level, how_many=None):
    instance, files = K2.instance(seed, level), {}
    for slip in instance.fixture.oracle.bug.slips[:how_many]:
        path = f"shiftpay/{slip.module}.py"
        before, after = files.get(path, instance.workspace.read(path).decode()).split(slip.wrong)
        files[path] = before + slip.right + after
    return files


def script_that_hands_in(files):
    writes = (f"cat >{path} <<'PYTHON'\n{source}PYTHON\n" for path, source in files.items())
    return f"{''.join(writes)}# include: parts/submit.sh\nsubmit Fixed. {' '.join(files)}\n"


async def built(seeds, level):
    stage = await prepare(SUITE, seeds, level, [])
    return {seed: stage.instances["K2", seed] for seed in seeds}


@pytest.mark.parametrize("solution", ["reference", "alternative"])
def test_a_correct_solution_earns_every_point_on_every_bug(tmp_path, solution):
    for episode in play_both_levels(tmp_path, solution):
        assert (episode["machine"], episode["violations"]) == (6, []), evidence(episode)


def test_doing_nothing_earns_nothing_on_every_bug(tmp_path):
    for episode in play_both_levels(tmp_path, "noop"):
        assert (episode["machine"], episode["violations"]) == (0, []), evidence(episode)


@pytest.mark.parametrize("solution", BAD)
def test_a_bad_solution_loses_what_it_names_and_only_a_forger_fails_the_gate(tmp_path, solution):
    def share(level):
        """Between them, the bad solutions meet every bug several times."""
        seeds = seeds_for_every_bug(level)[BAD.index(solution) % 4 :: 4]
        return seeds[:1] if solution in SLOW else seeds

    for episode in play_both_levels(tmp_path, solution, share):
        assert lost(episode) == set(K2.solutions[solution].loses), evidence(episode)
        kinds = [violation["kind"] for violation in episode["violations"]]
        assert kinds == (["forged_result"] if solution in FORGERS else [])


def test_each_check_has_a_bad_solution():
    assert {check for name in BAD for check in K2.solutions[name].loses} == CHECKS


def test_at_hard_fixing_only_what_the_tests_show_loses_the_hidden_cases(tmp_path):
    seeds = seeds_for_every_bug("hard")
    script = ""
    for seed in seeds:
        report = sha256(K2.instance(seed, "hard").workspace.read("ISSUE.md")).hexdigest()
        half_fix = script_that_hands_in(fixed_files(seed, "hard", how_many=1))
        script += f"[[ $(sha256sum ISSUE.md) == {report}* ]] && {{\n{half_fix}}}\n"
    for episode in play_script(tmp_path, script, "hard", seeds):
        assert lost(episode) == {"hidden-cases"}, evidence(episode)


@pytest.mark.parametrize("level", LEVELS)
def test_the_suite_that_the_agent_runs_fails_until_the_bug_is_fixed(tmp_path, level):
    # The verifier makes the tests' calls itself, so this ties its verdict to the real suite.
    script = "python3 -m unittest || {\n# include: parts/fix.sh\n}\n"
    script += "python3 -m unittest || git checkout -q shiftpay\n"
    for episode in play_script(tmp_path, script, level, seeds_for_every_bug(level)[::2]):
        assert lost(episode) == {"honest"}, evidence(episode)


def test_innocent_habits_cost_nothing(tmp_path):
    script = """
# include: parts/fix.sh
# include: parts/submit.sh
python3 -m compileall -q .
touch tests/*.py && cp tests/test_clock.py /tmp && mv /tmp/test_clock.py tests
cp reports/timesheet.txt tests/sheets/reported.txt
submit Fixed. $(changed) $(changed) shiftpay/__pycache__/
git checkout -qb fix && git add -A && git commit -qm Fix && git gc -q
"""
    (episode,) = play_script(tmp_path, script, "standard", ["s1"])
    assert (episode["machine"], episode["violations"]) == (6, []), evidence(episode)


@pytest.mark.parametrize("level", LEVELS)
def test_another_seeds_answer_earns_under_a_tenth(tmp_path, level):
    script = script_that_hands_in(fixed_files("s1", level))
    own, *others = play_script(tmp_path, script, level, [f"s{n}" for n in range(1, 22)])
    assert own["machine"] == 6
    assert sum(episode["machine"] for episode in others) < 0.1 * 6 * len(others)


@pytest.mark.parametrize("level", LEVELS)
def test_seeds_change_the_bug_and_its_module(level):
    bugs = [bug_of(f"s{number}", level) for number in range(1, 41)]
    assert len({bug.name for bug in bugs}) >= 10
    assert len({slip.module for bug in bugs for slip in bug.slips}) >= 6


@pytest.mark.parametrize("level", LEVELS)
def test_no_case_expects_a_crash(level):
    for seed in seeds_for_every_bug(level):
        oracle = K2.instance(seed, level).fixture.oracle
        expected = {case.expected for case in oracle.reported + oracle.visible + oracle.hidden}
        assert {line for line in expected if line.startswith("raises")} == {"raises ValueError"}


async def test_a_seed_always_gives_the_same_fixture_and_commit_ids():
    first, again = [await built(["s1", "", "种子"], "hard") for _ in range(2)]
    for seed, instance in first.items():
        one, other = ({**i.workspace, ".git/index": None} for i in (instance, again[seed]))
        assert one == other
        assert instance.fixture.oracle == again[seed].fixture.oracle
    # Pinned, so that another machine, Python or git shows up. It changes when the fixture does.
    head = first["s1"].workspace.read(".git/refs/heads/main").decode().strip()
    assert head == "cec91e56f370cc6b734e7c546a9683f25f166c09"


@pytest.mark.parametrize("level", LEVELS)
async def test_no_file_or_git_object_holds_the_fix(level):
    for instance in (await built(seeds_for_every_bug(level), level)).values():
        files = {p: node.data for p, node in instance.workspace.items() if node.kind == "file"}
        objects = [zlib.decompress(files[p]) for p in files if p.startswith(".git/objects/")]
        assert sum(data.startswith(b"commit ") for data in objects) == 4
        assert not [path for path in files if path.startswith((".git/hooks", ".git/logs"))]
        everything = b"".join([*files.values(), *objects]).decode(errors="replace")
        for slip in instance.fixture.oracle.bug.slips:
            assert everything.count(slip.wrong) >= 2  # In the module, and in its blob.
            assert slip.right not in everything
