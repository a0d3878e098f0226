"""Someone with the database file, and no key, changes something. The audit must say where."""

import os
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from evalledger.ledger import own_audit, parallel, query, service
from evalledger.ledger.crypto import merkle
from evalledger.ledger.home import Home
from tests.support.command import Ledger
from tests.support.edits import edited
from tests.support.task_files import write_task


class Original:
    """A ledger of two finished runs, and copies of it to spoil."""

    def __init__(self, folder):
        self.folder, ledger = folder, Ledger(folder / "original")
        task = write_task(folder / "task", {"files/notes.txt": "notes"})
        self.runs = [
            ledger.json("run", task, "--model", f"scripted/{agent}", "-k", 2)["run_id"]
            for agent in ("noop", "reference")
        ]
        ledger.query("from runs")
        with closing(sqlite3.connect(ledger.home / "ledger.sqlite")) as db:
            owners = "SELECT idx, run_id FROM events JOIN streams ON stream_id = id"
            self.owner = dict(db.execute(owners))
            self.blobs = db.execute("SELECT id, run_id, commitment FROM blobs").fetchall()
        self.indexes = st.sampled_from(sorted(self.owner))

    @contextmanager
    def spoiled(self, with_query_tables=False):
        copy = self.folder / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        skip = None if with_query_tables else shutil.ignore_patterns("*.duckdb")
        shutil.copytree(self.folder / "original", copy, ignore=skip)
        with closing(sqlite3.connect(copy / "ledger.sqlite", isolation_level=None)) as db:
            triggers = db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
            for (name,) in triggers.fetchall():
                db.execute(f"DROP TRIGGER {name}")
            yield db

    def findings(self, run=None):
        with closing(Home(self.folder / "copy")) as home:
            report = own_audit.audit(home, run)
        assert report.exit_code == (1 if report.contradictions else 0)
        return report.contradictions

    def assert_caught_at(self, *indexes, owner=None):
        """By the audit of the whole ledger, at the place; and by that of the run alone."""
        assert {finding.idx for finding in self.findings()} & set(indexes)
        assert self.findings(owner or self.owner[indexes[0]] or self.runs[0])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Original(tmp_path_factory.mktemp("tampering"))


def one(db, sql, *parameters):
    return db.execute(sql, parameters).fetchone()[0]


def renumber(db, start, by):
    db.execute("UPDATE events SET idx = -idx - ? - 1000 WHERE idx >= ?", (by, start))
    db.execute("UPDATE events SET idx = -idx - 1000 WHERE idx < 0")


def rehash(db):
    """What a careful forger does next: makes the stored tree agree with the stored entries."""
    frontier = merkle.Frontier()
    for index, entry in db.execute("SELECT idx, entry FROM events ORDER BY idx").fetchall():
        hashes = frontier.append(merkle.leaf_hash(entry))
        db.execute("UPDATE events SET hashes = ? WHERE idx = ?", (hashes, index))


def test_an_untouched_copy_audits(original):
    with original.spoiled(with_query_tables=True):
        pass
    assert [original.findings(run) for run in (None, *original.runs)] == [[], [], []]


@settings(max_examples=300)
@given(st.data(), st.sampled_from(["entry", "entry", "body", "body", "salt"]), st.booleans())
def test_editing_any_event(original, data, column, careful):
    index = data.draw(original.indexes)
    with original.spoiled() as db:
        value = edited(data, one(db, f"SELECT {column} FROM events WHERE idx = ?", index))
        db.execute(f"UPDATE events SET {column} = ? WHERE idx = ?", (value, index))
        if careful:
            rehash(db)
    original.assert_caught_at(index)


@given(st.data(), st.sampled_from(["seq = seq + 100", "stream_id = 9999", "hashes = zeroblob(32)"]))
def test_editing_how_any_event_is_filed(original, data, change):
    index = data.draw(original.indexes)
    with original.spoiled() as db:
        db.execute(f"UPDATE events SET {change} WHERE idx = ?", (index,))
    assert index in {finding.idx for finding in original.findings()}


def test_deleting_each_event(original):
    for index in original.owner:
        with original.spoiled() as db:
            db.execute("DELETE FROM events WHERE idx = ?", (index,))
        original.assert_caught_at(index)


@given(st.data(), st.booleans())
def test_deleting_any_event_and_closing_the_gap(original, data, careful):
    index = data.draw(original.indexes)
    with original.spoiled() as db:
        db.execute("DELETE FROM events WHERE idx = ?", (index,))
        renumber(db, index, by=-1)
        if careful:
            rehash(db)
    assert any(finding.idx is not None for finding in original.findings())
    assert all(original.findings(run) for run in original.runs)


@given(st.data(), st.booleans())
def test_swapping_any_two_events(original, data, careful):
    first, second = data.draw(st.lists(original.indexes, min_size=2, max_size=2, unique=True))
    with original.spoiled() as db:
        for old, new in ((first, -1), (second, first), (-1, second)):
            db.execute("UPDATE events SET idx = ? WHERE idx = ?", (new, old))
        if careful:
            rehash(db)
    if careful:  # Two streams' events, in a tree made to fit: only the root is left to differ.
        assert original.findings()
        assert original.findings(original.owner[first] or original.runs[0])
    else:
        original.assert_caught_at(first, second)


@given(st.data(), st.booleans())
def test_inserting_a_copy_of_any_event_anywhere(original, data, careful):
    source = data.draw(original.indexes)
    place = data.draw(st.integers(0, len(original.owner)))
    with original.spoiled() as db:
        row = db.execute("SELECT * FROM events WHERE idx = ?", (source,)).fetchone()
        renumber(db, place, by=1)
        db.execute("INSERT INTO events VALUES (?, ?, 999, ?, ?, ?, ?)", (place, row[1], *row[3:]))
        if careful:
            rehash(db)
    original.assert_caught_at(place, owner=original.runs[1])


def test_deleting_all_of_a_runs_receipts_and_its_row(original):
    with original.spoiled() as db:
        stream = one(db, "SELECT min(id) FROM streams WHERE name = 'receipts'")
        db.execute("DELETE FROM events WHERE stream_id = ?", (stream,))
        db.execute("DELETE FROM runs")
    original.assert_caught_at(stream)


@given(st.data(), st.sampled_from(["text", "salt", "commitment", "frame", "delete", "twice"]))
def test_spoiling_any_blob(original, data, how):
    number, run, commitment = data.draw(st.sampled_from(original.blobs))
    with original.spoiled() as db:
        row = db.execute("SELECT commitment, salt, data FROM blobs WHERE id = ?", (number,))
        columns = dict(zip(("commitment", "salt", "frame"), row.fetchone(), strict=True))
        if how == "text":
            text = zstandard.decompress(columns["frame"]) or b" "
            columns["frame"] = zstandard.compress(edited(data, text) + b" ")
        elif how == "frame":
            columns["frame"] = columns["frame"][:-1]
        elif how in columns:
            columns[how] = edited(data, columns[how])
        if how != "twice":
            db.execute("DELETE FROM blobs WHERE id = ?", (number,))
        if how != "delete":
            db.execute("INSERT INTO blobs VALUES (NULL, ?, ?, ?, ?)", (run, *columns.values()))
    for findings in (original.findings(), original.findings(run)):
        named = [f for f in findings if commitment.hex()[:16] in f.what]
        assert named
        assert original.owner[named[0].idx] == run


@pytest.mark.parametrize("owner", [0, "another"])
def test_planting_a_blob(original, owner):
    with original.spoiled() as db:
        run = original.runs[owner] if owner == 0 else owner
        foreign = "SELECT NULL, ?, commitment, salt, data FROM blobs ORDER BY id DESC LIMIT 1"
        db.execute(f"INSERT INTO blobs {foreign}", (run,))
    assert [finding.code for finding in original.findings()] == ["blob_planted"]


@given(st.data())
def test_editing_the_checkpoint(original, data):
    with original.spoiled() as db:
        db.execute(
            "UPDATE head SET checkpoint = ?",
            (edited(data, one(db, "SELECT checkpoint FROM head")),),
        )
    for run in (None, *original.runs):
        assert original.findings(run)[0].where == "the checkpoint"


def test_deleting_the_checkpoint_or_putting_back_an_older_one(original):
    with original.spoiled() as db:
        db.execute("DELETE FROM head")
    assert original.findings(original.runs[0])[0].where == "the checkpoint"

    with original.spoiled() as db, closing(Home(original.folder / "copy")) as home:
        scored = service.examine(home, original.runs[0]).receipts[-1].envelope.payload
        older = service.receipts.claimed_checkpoint(scored)
        db.execute("UPDATE head SET checkpoint = ?", (older.encode(),))
    assert "beyond the signed checkpoint" in str(original.findings(original.runs[0]))


def test_editing_each_cell_of_the_list_of_runs(original):
    run = original.runs[0]
    for column in list(query.COLUMNS["runs"])[1:]:
        with original.spoiled() as db:
            db.execute(f"UPDATE runs SET {column} = 6 WHERE run_id = ?", (run,))
        (finding,) = original.findings(run)
        assert finding.where == f"table runs, row with run_id {run}"
        assert finding.what.startswith(f"{column} is ")
        assert original.findings(original.runs[1]) == []


def test_deleting_or_inserting_a_row_in_the_list_of_runs(original):
    with original.spoiled() as db:
        db.execute("UPDATE runs SET run_id = 'invented' WHERE run_id = ?", (original.runs[0],))
    assert [(f.where.split()[-1], f.what.split(";")[0]) for f in original.findings()] == [
        (original.runs[0], "the row is missing"),
        ("invented", "no event gives this row"),
    ]


OTHER_VALUE = {
    "BIGINT": "coalesce({0}, 0) + 1",
    "DOUBLE": "coalesce({0}, 0) + 1",
    "BOOLEAN": "NOT coalesce({0}, false)",
    "VARCHAR": "coalesce({0}, '') || 'x'",
    "JSON": "'[]'",
    "TIMESTAMP": "{0} + INTERVAL 1 DAY",
}


@settings(max_examples=60)
@given(
    st.data(), st.sampled_from(list(query.COLUMNS)), st.sampled_from(["edit", "delete", "insert"])
)
def test_spoiling_any_row_that_a_query_would_read(original, data, table, how):
    with original.spoiled(with_query_tables=True):
        pass
    with duckdb.connect(Path(original.folder, "copy/query.duckdb")) as cache:
        rows = cache.execute(f"SELECT rowid, run_id FROM {table} ORDER BY 1").fetchall()
        row, run = data.draw(st.sampled_from(rows))
        column, kind = data.draw(st.sampled_from(list(query.COLUMNS[table].items())))
        value = OTHER_VALUE[kind].format(f'"{column}"')
        change = {
            "edit": f'UPDATE {table} SET "{column}" = {value}',
            "delete": f"DELETE FROM {table}",
            "insert": f"INSERT INTO {table} SELECT * FROM {table}",
        }[how]
        cache.execute(f"{change} WHERE rowid = {row}")
    assert original.findings(run)[0].where.startswith(f"query table {table}, row with")


def test_the_commands_name_an_edited_score_and_rebuild_repairs_the_tables(original):
    ledger, run = Ledger(original.folder / "copy"), original.runs[0]
    with original.spoiled(with_query_tables=True) as db:
        db.execute("UPDATE runs SET machine = 1")
        events = one(db, "SELECT count(*) FROM events")
    assert "machine is 1.0, but the events give 0.0" in ledger("audit", run, exits=1).stdout
    ledger("rebuild")
    assert ledger.json("audit", "--all")["events"] == events


def test_an_edited_verdict_makes_the_run_invalid_and_no_rebuild_hides_it(original):
    ledger, run = Ledger(original.folder / "copy"), original.runs[0]
    with original.spoiled() as db:
        db.execute("""UPDATE events SET body = replace(body, '"passed":false', '"passed":true')""")
    shown = ledger.json("show", run)
    assert (shown["protocol_status"], shown["score"]["machine"]) == ("invalid", None)
    assert "check.recorded" in ledger("audit", run, exits=1).stdout
    ledger("rebuild")
    assert ledger.json("runs")[-1]["protocol_status"] == "invalid"
    assert ledger.query(f"select distinct passed from episodes where run_id = '{run}'") == [
        {"passed": None}
    ]
    ledger("audit", run, exits=1)


@pytest.mark.parametrize(
    "edit",
    [
        "UPDATE blobs SET run_id = x'00' WHERE id = 1; UPDATE blobs SET run_id = 'z' WHERE id = 2",
        "UPDATE streams SET run_id = CAST(run_id AS BLOB) WHERE name = 'plan.1'",
        "UPDATE streams SET name = CAST(x'ff' AS TEXT) WHERE name = 'receipts'",
        "UPDATE runs SET model = CAST(x'ff' AS TEXT)",
        "UPDATE events SET seq = 'x' WHERE idx = 9",
        "DROP TABLE runs",
        "INSERT INTO checkpoints SELECT 5, replace(checkpoint, '=', 'A') FROM head",
    ],
)
def test_a_value_of_the_wrong_type_is_a_finding_and_not_a_crash(original, edit):
    with original.spoiled() as db:
        db.executescript(edit)
    assert original.findings()


def test_renumbering_a_stream_does_not_change_which_run_is_the_latest(original):
    with original.spoiled() as db:
        plan = one(db, "SELECT max(id) FROM streams WHERE name = 'plan.1'")
        db.execute("UPDATE streams SET id = -5 WHERE id = ?", (plan,))
        db.execute("UPDATE events SET stream_id = -5 WHERE stream_id = ?", (plan,))
    assert Ledger(original.folder / "copy").json("show", "latest")["run_id"] == original.runs[1]


@pytest.mark.parametrize(
    "edit",
    [
        "CREATE MACRO avg(x) AS 6",
        "UPDATE cache.progress SET size = NULL",
        "ALTER TABLE episodes ALTER machine TYPE DOUBLE[] USING [6]",
    ],
)
def test_query_tables_whose_catalogue_was_changed_are_never_read(original, edit):
    with original.spoiled(with_query_tables=True):
        pass
    with duckdb.connect(original.folder / "copy/query.duckdb") as cache:
        cache.execute(edit)
    assert original.findings() == []
    mean = Ledger(original.folder / "copy").query("select avg(machine) as mean from episodes")
    assert mean == [{"mean": 0.5}]


def test_an_audit_shared_between_processes_finds_the_same(original, monkeypatch):
    edits = (
        "SELECT 1",
        "UPDATE events SET salt = zeroblob(16) WHERE idx = 30",
        "DELETE FROM blobs WHERE id = 5",
    )
    for edit in (
        *edits,
        "UPDATE runs SET machine = 9",
        "UPDATE events SET stream_id = 9999 WHERE idx = 9",
    ):
        with original.spoiled(with_query_tables=True) as db:
            db.execute(edit)
        if edit.endswith("machine = 9"):
            with duckdb.connect(original.folder / "copy/query.duckdb") as cache:
                cache.execute("UPDATE tool_calls SET output = 'edited'")
        alone = original.findings()
        with monkeypatch.context() as patch:
            patch.setattr(parallel, "WORTHWHILE_EVENTS", 0)
            patch.setattr(os, "cpu_count", lambda: 2)
            assert sorted(map(str, original.findings())) == sorted(map(str, alone))
        assert bool(alone) == (edit != "SELECT 1")
