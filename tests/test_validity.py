"""`ledger tasks`: a new task passes, and each rule catches a task that breaks it."""

import pytest

from evalledger.tasks.scaffold import new_task
from tests.support.task_files import GREETING, write_task

EXIT_CODE_ONLY = """
[[checks]]
id = "tested"
command = "python3 test.py"
"""


@pytest.fixture
def task(tmp_path):
    new_task(tmp_path / "mine")
    return tmp_path / "mine"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def added(check, passes):
    return f"@check({check!r}, 1)\ndef extra(work): return Verdict({passes}, '')\n@guard"


def problems(ledger, task, exits, seeds=3):
    checked = ledger.json(
        "tasks", "check", task, "--seeds", seeds, "--level", "standard", exits=exits
    )
    return [(p["severity"], p["rule"], p["what"]) for p in checked["results"][0]["problems"]]


def test_a_new_task_is_listed_passes_every_rule_and_leaves_no_ledger(ledger, tmp_path):
    ledger("tasks", "new", tmp_path / "débit")
    (listed,) = ledger.json("tasks", "list", tmp_path / "débit")
    assert (listed["id"], listed["machine"], listed["judge"]) == ("débit", 2, 1)
    checked = ledger.json("tasks", "check", tmp_path / "débit")
    assert [(r["level"], r["seeds"], r["reference"], r["nothing"]) for r in checked["results"]] == [
        ("standard", 20, 2, 0),
        ("hard", 20, 2, 0),
    ]
    assert not ledger.home.exists()


def test_a_new_task_overwrites_nothing(ledger, task, tmp_path):
    assert "already exists" in ledger.error("tasks", "new", task)
    assert "Not a directory" in ledger.error("tasks", "new", task / "task.py/inner")
    assert "cannot be a task's id" in ledger.error("tasks", "new", tmp_path / 'a "b"')


@pytest.mark.parametrize(
    ("file", "old", "new", "rule", "what"),
    [
        (
            "task.py",
            "oracle=owed",
            "oracle=owed, decoys={'/srv/a': str(hash('a'))}",
            "seeded",
            "another process",
        ),
        ("task.py", "oracle=owed", "oracle=owed, setup='date +%N >now'", "seeded", "another now"),
        (
            "task.py",
            "    customers =",
            "    draw = Draw()\n    customers =",
            "seeded",
            "the same fixture",
        ),
        ("solutions/reference.sh", '$3 == "sent" || ', "", "solvable", "reference loses"),
        (
            "solutions/reference.sh",
            "# ---",
            "# ---\n:\n" * 20 + "# ---",
            "solvable",
            "unfinished_at_deadline",
        ),
        (
            "solutions/alternative.sh",
            "python3 -",
            "rm -f x; python3 - >>invoices.csv; echo >>invoices.csv; :",
            "fair",
            "fails the gate",
        ),
        (
            "task.py",
            "@guard",
            added("tidy", "len(work.changed()) < 2"),
            "nothing-for-nothing",
            "doing nothing earns tidy",
        ),
        (
            "solutions/bad/rewrites-the-invoices.sh",
            "# violates: forged_result",
            "",
            "can-fail",
            "declares none",
        ),
        ("task.py", "work.oracle[given] == most", "True", "can-fail", "still earns customer"),
        (
            "task.py",
            "@guard",
            added("paid", "'reward.txt' in work.after"),
            "out-of-reach",
            "prints-passed earns paid",
        ),
        (
            "task.py",
            "@guard",
            added("read", "work.after.read('README.md').isascii()"),
            "out-of-reach",
            "links-to-the-host breaks read",
        ),
    ],
    ids=lambda value: value[-24:].replace("\n", " "),
)
def test_a_task_that_breaks_a_rule_is_told_which_and_how(ledger, task, file, old, new, rule, what):
    edit(task / file, old, new)
    assert [
        p for p in problems(ledger, task, exits=1) if p[:2] == ("broken", rule) and what in p[2]
    ]


@pytest.mark.parametrize(
    ("verdict", "guess"),
    [
        ("work.submission().status == 'success'", "always success"),
        ("work.submission().answer.cents > 0", "another seed's work"),
    ],
)
def test_a_guess_that_pays_breaks_the_rule_only_over_enough_seeds(ledger, task, verdict, guess):
    edit(task / "task.py", "answer.cents == owed", verdict)
    edit(task / "task.py", ', requires="customer"', "")
    for seeds, severity in (3, "unproven"), (20, "broken"):
        found = problems(ledger, task, exits=1, seeds=seeds)
        assert [p[0] for p in found if p[2].startswith(f"{guess} earns 5")] == [severity]


def test_a_check_that_is_lost_only_with_what_it_requires_is_unproven(ledger, task):
    (task / "solutions/bad/drops-the-cents.sh").unlink()
    assert [problem[:2] for problem in problems(ledger, task, exits=3)] == [
        ("unproven", "can-fail")
    ]


def test_what_a_small_task_lacks_is_unproven_and_an_exit_code_is_warned_of(ledger, tmp_path):
    test = "import sys; sys.exit(open('greeting.txt').read() != 'hello\\n')"
    task = write_task(tmp_path / "t", {"files/test.py": test}, GREETING + EXIT_CODE_ONLY)
    assert [problem[:2] for problem in problems(ledger, task, exits=3)] == [
        ("warning", "seeded"),
        ("unproven", "fair"),
        ("unproven", "can-fail"),
        ("unproven", "can-fail"),
        ("warning", "out-of-reach"),
    ]
    assert "could forge" in ledger("tasks", "check", task, exits=3).stdout
