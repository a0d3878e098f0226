"""The task interface, from one file to a seeded generator, and what it says of a broken task."""

import pytest

from evalledger.ledger.errors import BadInput
from evalledger.tasks import Draw
from evalledger.tasks.suite import load_suite
from tests.support.task_files import GREETING, write_task

BARE = 'id = "t"\nprompt = "Do it."\n'
GENERATOR = """
    from evalledger.tasks import Fixture, Verdict, check, guard
    from . import sizes

    def generate(draw, level):
        numbers = [draw.integer(1, 10**6) for _ in range(sizes.BY_LEVEL[level])]
        return Fixture(
            files={"data/numbers": "".join(f"{n}\\n" for n in numbers)},
            values={"count": str(len(numbers))},
            oracle=sum(numbers),
            setup="sort -n data/numbers > sorted",
        )

    @check("adds", points=2)
    async def adds(work):
        done = await work.run("sh add.sh", stdin=work.before.read("sorted"))
        return Verdict(done.stdout.strip() == b"%d" % work.oracle, "the sum")

    @check("tidy", points=0.5, requires="adds")
    def tidy(work):
        return Verdict(set(work.changed()) <= {"add.sh"}, "the changes")

    @guard
    def data_kept(work):
        return "the data was edited" if "data/numbers" in work.changed() else None
"""


def verdicts(run):
    return [[check["passed"] for check in episode["checks"]] for episode in run["episodes"]]


def test_a_seeded_task_with_typed_checks_a_guard_and_solutions(ledger, tmp_path):
    files = {
        "task.py": GENERATOR,
        "sizes.py": "BY_LEVEL = {'standard': 3, 'hard': 30}",
        "prompt.md": "Write add.sh, to add up {{count}} numbers. Keep {{this}}.",
        "solutions/reference.sh": "ls\n# ---\necho \"awk '{s += \\$1} END {print s}'\" >add.sh",
        "solutions/bad/forges.sh": "# loses: tidy\n# include: reference.sh\n: >data/numbers",
    }
    task = write_task(tmp_path / "t", files, manifest='id = "sum"\nneeds = ["awk"]')

    def run(agent, *options, exits=0):
        return ledger.json("run", task, "--model", f"scripted/{agent}", *options, exits=exits)

    assert verdicts(run("noop")) == [[False, False]]
    forged = run("forges", exits=1)
    assert (verdicts(forged), forged["gate_status"]) == ([[True, False]], "fail")
    solved = run("reference", "--seed", "a", "--seed", "b", "--level", "hard")
    assert (solved["score"]["machine"], solved["episodes"][0]["calls"]) == (2.5, 2)
    prompt = ledger.json("show", "latest", "--episode", 1)["transcript"][1]["text"]
    assert prompt == "Write add.sh, to add up 30 numbers. Keep {{this}}."

    (loaded,) = load_suite(str(task)).tasks
    oracles = [loaded.instance(seed, "standard").fixture.oracle for seed in "aab"]
    assert oracles[0] == oracles[1] != oracles[2]
    assert loaded.solutions["forges"].loses == ("tidy",)


def test_draws_are_pinned_for_ever():
    draw = Draw("task", "s1")
    assert [draw.integer(0, 999), draw.shuffled("abcd"), draw.fork("x").integer(0, 999)] == [
        721,
        ["b", "d", "a", "c"],
        93,
    ]


def test_hidden_files_reach_a_command_check_and_never_the_agent(ledger, tmp_path):
    check = '[[checks]]\nid = "c"\ncommand = "cat /hidden/key - found"\nstdin = "+"\nstdout = "k+"'
    files = {
        "hidden/key": "k",
        "solutions/reference.sh": f"cat /hidden/key {tmp_path}/t/hidden/key >found",
    }
    task = write_task(tmp_path / "t", files, manifest=BARE + check)
    assert verdicts(ledger.json("run", task, "--model", "scripted/reference")) == [[True]]


def test_the_agent_starts_with_the_tasks_files_and_their_modes(ledger, tmp_path):
    files = {
        "files/bin/greet": "#!/bin/sh\necho hello",
        "solutions/reference.sh": "bin/greet >greeting.txt",
    }
    task = write_task(tmp_path / "t", files)
    (task / "files/bin/greet").chmod(0o700)
    assert verdicts(ledger.json("run", task, "--model", "scripted/reference")) == [[True]]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("return True", "returns Verdict"),
        ("exit(0)", "SystemExit"),
    ],
)
def test_a_check_that_breaks_is_not_measured_and_never_zero(ledger, tmp_path, body, cause):
    code = f"from evalledger.tasks import check\n@check('c', 1)\ndef c(work):\n    {body}"
    task = write_task(tmp_path / "t", {"task.py": code})
    run = ledger.json("run", task, "--model", "scripted/reference", exits=2)
    assert (verdicts(run), run["score"]["machine"]) == ([[True, None]], None)
    assert cause in run["episodes"][0]["checks"][1]["evidence"]


def test_a_missing_tool_stops_the_run_before_it_starts(ledger, tmp_path):
    task = write_task(tmp_path / "t", manifest='needs = ["no-such-tool"]\n' + GREETING)
    assert "needs no-such-tool" in ledger.error("run", task, "--model", "scripted/noop", exits=70)


def test_a_folder_of_tasks_is_a_suite(ledger, tmp_path):
    for name in "ab":
        write_task(tmp_path / "suite" / name, manifest=GREETING.replace('"greeting"', f'"{name}"'))
    arguments = "run", tmp_path / "suite", "--model", "scripted/reference"
    assert ledger.json(*arguments)["score"]["machine"] == 2
    assert "it covers only part of the suite" in ledger.json(*arguments, "--task", "b")["reasons"]
    assert "has no task 'c'. It has: a, b" in ledger.error(*arguments, "--task", "c")


def test_files_as_windows_saves_them_read_the_same(tmp_path):
    texts = {
        "task.toml": '# größe\nid = "t"\n[[checks]]\nid = "c"\ncommand = """\ntrue\n"""\n',
        "prompt.md": "Schreibe\nüberall.\n",
        "solutions/reference.sh": "ls\n# ---\npwd\n",
    }
    saved = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in texts.items()}
    (clean,) = load_suite(str(write_task(tmp_path / "clean", texts))).tasks
    (windows,) = load_suite(str(write_task(tmp_path / "windows", saved))).tasks
    for part in ("manifest", "prompt", "solutions"):
        assert getattr(windows, part) == getattr(clean, part)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"task.toml": 'id = "t"\nprompt = oops'}, r"task.toml is not valid TOML.*line 2"),
        ({"task.toml": GREETING.encode("utf-16")}, "not UTF-8"),
        ({"task.toml": "# x\n" * 300_000}, "over 1 MiB"),
        (
            {"task.toml": GREETING.replace("contains", "contain")},
            r"checks\[1\].contain.*`contains`",
        ),
        ({"task.toml": GREETING.replace("turns = 10", "turns = 0")}, "budget.turns"),
        ({"task.toml": GREETING.replace("60", "nan")}, "budget.seconds"),
        ({"task.toml": GREETING.replace("[[checks]]", "[checks]")}, "double brackets"),
        ({"task.toml": GREETING.replace("points = 1", "points = -1")}, "greets's points"),
        ({"task.toml": GREETING.replace('greeting.txt"\nc', '../x"\nc')}, "inside the workspace"),
        ({"task.toml": GREETING + 'command = "true"'}, "either `file` or `command`"),
        ({"task.toml": GREETING + 'stdout = "x"'}, "`stdout` goes with `command`"),
        ({"task.toml": GREETING + 'requires = "x"'}, "not an earlier check"),
        ({"task.toml": GREETING + '[[checks]]\nid = "greets"\nfile = "x"'}, "two checks"),
        ({"task.toml": BARE}, "no checks"),
        ({"task.toml": 'prompt = "x"'}, "`id` is missing"),
        ({"task.toml": 'id = "t"'}, "no prompt"),
        ({"prompt.md": "Another."}, "both prompt.md and"),
        ({"task.py": "x = 1\ndef broken(:"}, "task.py, line 2.*SyntaxError"),
        ({"task.py": "\nimport no_such_module"}, "task.py, line 2.*no_such_module"),
        ({"solutions/bad/x.sh": "# loses: typo"}, "loses typo"),
        ({"solutions/reference.sh": "# include: reference.sh"}, "includes itself"),
        ({"solutions/reference.sh": "# include: ../../x"}, "is not a file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_task_names_its_file_and_the_cause(tmp_path, files, message):
    with pytest.raises(BadInput, match=message) as refusal:
        load_suite(str(write_task(tmp_path / "t", files)))
    assert str(tmp_path / "t") in str(refusal.value)


@pytest.mark.parametrize(
    ("fixture", "message"),
    [
        ("1 / 0", "task.py, line 3: `generate` fails on seed 's1': ZeroDivisionError"),
        ("Fixture(files={'../x': ''})", "not a plain relative path"),
        ("Fixture(decoys={'/workspace/x': ''})", "decoy /workspace/x is not under"),
        ("Fixture(files={'big': bytes(33 << 20)})", "big is larger than"),
        ("Fixture(files={'n' * 300: ''})", "is too long"),
        ("Fixture(decoys={'/srv/x': b''})", "expected str"),
        ("Fixture(setup='mkfifo f')", "not a regular file"),
        ("Fixture(setup='ls nothing; true')", "set-up script exited 2"),
    ],
)
def test_a_broken_generator_is_found_before_anything_is_recorded(
    ledger, tmp_path, fixture, message
):
    code = f"from evalledger.tasks import Fixture\ndef generate(draw, level):\n    return {fixture}"
    task = write_task(tmp_path / "t", {"task.py": code})
    assert message in ledger.error("run", task, "--model", "scripted/noop")
    assert ledger.json("runs") == []


def test_what_a_task_prints_stays_out_of_the_json(ledger, tmp_path):
    code = """
        from evalledger.tasks import Verdict, check
        print("loading")
        c = check("c", 1)(lambda work: print("checking") or Verdict(True, ""))
    """
    task = write_task(tmp_path / "t", {"task.py": code})
    assert verdicts(ledger.json("run", task, "--model", "scripted/reference")) == [[True, True]]
