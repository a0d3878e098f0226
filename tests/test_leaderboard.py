import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.plan import Budget, Model, Seed
from tests.support.forge import TASK, Forge

SEEDS = tuple(map(Seed, ("s1", "s2", "s3")))
TASKS = tuple(replace(TASK, id=f"T{n}", dimension=f"d{n % 2}", judge_points=1000) for n in range(4))
JUDGE = Model("compat", "judge", "{}")


def attempt(home, name, solved=4, parameters="{}", **changes):
    """An open run that earns all 2.5 points of its first `solved` tasks, and 0.5 of the rest."""
    model = Model("compat", name, parameters)
    forge = Forge(home, **{"seeds": SEEDS, "tasks": TASKS, "model": model, **changes})
    for episode in forge.plan.episodes():
        forge.episode(episode.number, model=name, b=int(episode.task.id[1]) < solved)
    return forge


def finished(home, *arguments, **changes):
    forge = attempt(home, *arguments, **changes)
    forge.finish()
    return forge.run


def test_rows_are_ranked_and_one_task_apart_is_a_tie(ledger, home):
    for name, solved in ("poor", 0), ("best", 4), ("close", 3):
        finished(home, name, solved)
    (board,) = ledger.json("leaderboard")["boards"]
    assert [(r["model"], r["points"], r["rank"], r["tied_with"]) for r in board["rows"]] == [
        ("compat/best", 10, 1, [2]),
        ("compat/close", 8, 1, [1]),
        ("compat/poor", 2, 3, []),
    ]
    low, high = board["rows"][0]["interval"]
    assert low < high == board["possible"] == 10
    assert [d["machine"] for d in board["rows"][1]["dimensions"]] == [5, 3]


def test_a_row_covers_every_attempt_and_never_the_best_alone(ledger, home):
    runs = [finished(home, "m", 4), finished(home, "M:latest", 0)]
    hotter = finished(home, "m", 1, '{"temperature":1}')
    (board,) = ledger.json("leaderboard")["boards"]
    assert [(row["points"], row["runs"]) for row in board["rows"]] == [(6, runs), (4, [hotter])]
    assert all(run[:8] in ledger("leaderboard").stdout for run in runs)


def test_attempts_that_do_not_count_stand_beside_the_row(ledger, home):
    counted, retracted = finished(home, "m", 3), finished(home, "m", 0)
    ledger("retract", retracted, "--reason", "poor")
    abandoned = attempt(home, "m").run

    def spoiled(spoil):
        forge = Forge(home, seeds=SEEDS, tasks=TASKS)
        spoil(forge)
        for number in range(2, 13):
            forge.episode(number)
        forge.finish()
        return [forge.run]

    def violate(forge):
        stream = forge.start()
        forge.commit(stream, ev.ViolationRecorded("forbidden_file", stream.text("opened")))
        forge.check(forge.end(stream), a=True, b=True)

    left_out = {
        "retracted": [retracted],
        "abandoned": [abandoned],
        "invalid": spoiled(lambda forge: forge.episode(model="other")),
        "incomplete": spoiled(lambda forge: forge.episode(end="provider_error")),
        "gate_failed": spoiled(violate),
        "unjudged": [],
    }
    (board,) = ledger.json("leaderboard")["boards"]
    (row,) = board["rows"]
    assert (row["points"], row["runs"], row["left_out"]) == (8, [counted], left_out)
    assert "1 retracted, 1 invalid, 1 gate-failed, 1 abandoned" in ledger("leaderboard").stdout


def test_a_judged_board_ranks_by_the_total_and_counts_the_unjudged(ledger, home):
    judged = attempt(home, "m", judge=JUDGE)
    for number in range(1, 13):
        judged.judge(number, 1000)
    judged.finish()
    unjudged = finished(home, "leaky", judge=JUDGE)
    (board,) = ledger.json("leaderboard")["boards"]
    first, second = board["rows"]
    assert (board["ranked_by"], board["possible"], first["points"]) == ("total", 14, 14)
    assert (second["rank"], second["points"], second["interval"]) == (None, None, None)
    assert second["left_out"]["unjudged"] == [unjudged]
    assert "1 unjudged; with them, machine 10.0/10" in ledger("leaderboard").stdout


def every_task(**changes):
    return {"tasks": tuple(replace(task, **changes) for task in TASKS)}


@pytest.mark.parametrize(
    "change",
    [
        every_task(budget=Budget(5, 5, 10_000)),
        every_task(digest=b"x" * 32),
        {"level": "hard"},
        {"verifier": b"x" * 32},
        {"judge": JUDGE},
    ],
    ids=["doubled time", "other tasks", "level", "verifiers", "judge"],
)
def test_runs_on_other_terms_are_never_ranked_together(ledger, home, change):
    finished(home, "m")
    finished(home, "m", **change)
    assert [len(board["rows"]) for board in ledger.json("leaderboard")["boards"]] == [1, 1]


def test_diagnostics_are_listed_and_not_ranked(ledger, home):
    assert "No run can be ranked" in ledger("leaderboard").stdout
    runs = [
        finished(home, "m", seeds=SEEDS[:1]),
        finished(home, "m", model=Model("scripted", "m", "{}")),
    ]
    document = ledger.json("leaderboard")
    assert (document["boards"], [run["run_id"] for run in document["diagnostics"]]) == ([], runs)
    assert "the agent is scripted" in ledger("leaderboard").stdout


def test_a_bad_attempt_cannot_be_edited_or_deleted_off_the_board(ledger, home):
    good, bad = finished(home, "m", 4), finished(home, "m", 0)

    def row_after(change):
        with closing(sqlite3.connect(home.database.path, isolation_level=None)) as database:
            triggers = database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
            drops = "".join(f"DROP TRIGGER {name};" for (name,) in triggers)
            database.executescript(drops + change)
        document = ledger.json("leaderboard", exits=1)
        assert document["damaged"] == [bad]
        return document["boards"][0]["rows"][0]

    assert row_after("UPDATE runs SET machine = 10")["points"] == 6
    late_event = "SELECT max(idx) - 10 FROM events"
    row = row_after(f"UPDATE events SET body = x'7b7d' WHERE idx = ({late_event})")
    assert (row["runs"], row["left_out"]["invalid"]) == ([good], [bad])
    with closing(sqlite3.connect(home.database.path, isolation_level=None)) as database:
        database.execute("DELETE FROM events WHERE idx > (SELECT max(idx) - 20 FROM events)")
    assert "cannot be trusted" in ledger.error("leaderboard", exits=1)
