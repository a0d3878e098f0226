import asyncio
import os
import sqlite3
import stat
import threading
from contextlib import aclosing, closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from evalledger.ledger import own_audit
from evalledger.ledger.errors import Conflict, MachineFault
from evalledger.ledger.format import events as ev
from evalledger.ledger.projections.rows import RunRow
from evalledger.ledger.recorder import Recorder
from evalledger.ledger.store.schema import through_sqlalchemy
from evalledger.ledger.store.tables import RUNS
from tests.support.forge import Forge

RUN = "0123456789abcdef"


def size(home):
    with home.reader() as log:
        return log.size()


def test_the_migrations_build_the_declared_tables(home):
    with home.database.transaction(write=False) as raw, through_sqlalchemy(raw) as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []
    assert tuple(RUNS.columns.keys()) == RunRow._fields


def test_a_new_ledger_is_private_durable_and_audits(home):
    for path in (home.path, home.database.path, home.keys.folder, *home.keys.folder.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
    with home.database.transaction(write=False) as connection:
        assert connection.execute("PRAGMA synchronous").fetchone() == (2,)  # FULL
    assert own_audit.audit(home, None).levels == ["intact", "complete", "derived"]


@pytest.mark.parametrize(
    "statement", ["UPDATE events SET seq = 9", "DELETE FROM events", "DELETE FROM head"]
)
def test_the_log_is_append_only(home, statement):
    connection = sqlite3.connect(home.database.path)
    with closing(connection), pytest.raises(sqlite3.IntegrityError, match="append-only"):
        connection.execute(statement)


def test_sending_the_same_bytes_again_is_harmless(home):
    forge = Forge(home)
    stream = forge.stream("notes.1")
    stream.add(ev.RunRetracted("first"))
    agent = forge.stream("agent.1.1")
    agent.add(ev.EpisodeStarted("T", "s1", 1, agent.text("system"), agent.text("prompt")))
    first, (records, blobs) = stream.take(), agent.take()
    home.writer.append(records, blobs)
    before = size(home)
    home.writer.append(records, blobs)
    home.writer.append([*records, *first[0]], blobs)
    assert size(home) == before + 1
    assert not own_audit.audit(home, None).contradictions


def test_other_bytes_at_the_same_position_conflict_and_store_nothing(home):
    forge = Forge(home)
    forge.commit(forge.stream("notes.1"), ev.RunRetracted("first"))
    before = size(home)
    innocent, rival = forge.stream("notes.2"), forge.stream("notes.1")
    innocent.add(ev.RunRetracted("in the same commit"))
    rival.add(ev.RunRetracted("second"))
    with pytest.raises(Conflict, match=r"notes\.1"):
        home.writer.append([*innocent.take()[0], *rival.take()[0]], {})
    assert size(home) == before
    forge.commit(forge.stream("notes.3"), ev.RunRetracted("afterwards"))
    assert not own_audit.audit(home, None).contradictions


def test_a_stream_refuses_an_event_of_another_role_or_one_that_no_reader_would_take(home):
    stream = home.stream(RUN, "agent.1.1")
    with pytest.raises(ValueError, match=r"runner key may not sign check\.recorded"):
        stream.add(ev.CheckRecorded("a", True, stream.text("why")))
    with pytest.raises(ValueError, match=">= 0"):
        stream.add(ev.EpisodeEnded("finished", ms=-1))


def test_equal_text_has_one_commitment_in_a_run_and_another_in_the_next(home):
    first, second = home.recorder(RUN), home.recorder(RUN[::-1])
    assert first.stream("agent.1.1").text("yes") == first.stream("agent.2.1").text("yes")
    assert first.stream("agent.3.1").text("yes") != second.stream("agent.1.1").text("yes")


async def test_producers_that_wait_together_share_a_commit(home):
    groups = []

    class Counting:
        def append(self, records, blobs):
            groups.append(len(records))
            home.writer.append(records, blobs)

    async def produce(number):
        stream = recorder.stream(f"agent.{number}.1")
        stream.add(ev.FaultInjected("timeout"))
        await recorder.commit(stream)
        with home.reader() as log:
            assert stream.name in {event.stream for event in log.events(RUN)}

    recorder = Recorder(Counting(), "0" * 16, RUN, {"runner": home.signer("runner")})
    async with aclosing(recorder):
        await asyncio.gather(*map(produce, range(1, 65)))
    assert groups == [64]


def fill(stream, events):
    for _ in range(events):
        stream.add(ev.FaultInjected("timeout"))


async def relieved(home):
    """A recorder that has become so busy that its commits have moved to another process."""
    recorder = home.recorder(RUN)
    stream = recorder.stream("agent.1.1")
    while recorder._pipeline is None:
        fill(stream, 40)
        await recorder.commit(stream)
    return recorder, stream


several_cores = pytest.mark.skipif(os.cpu_count() == 1, reason="no second process is started")


@several_cores
async def test_a_busy_recorder_moves_to_another_process_and_keeps_its_order(home):
    recorder, first = await relieved(home)

    async def produce(number):
        stream = recorder.stream(f"agent.{number}.1")
        for _ in range(5):
            stream.add(ev.ToolCalled("terminal", stream.text(f"text {number % 2}")))
            await recorder.commit(stream)
            with home.reader() as log:
                assert len(list(log.some_events(RUN, episode=number))) == stream.head().length

    async with aclosing(recorder):
        await asyncio.gather(*map(produce, range(2, 70)))
        for events in (40, 1, 300):
            fill(first, events)
            recorder.flush(first)
    assert size(home) == 6 + first.head().length + 68 * 5
    # It has no plan. All else holds.
    assert {f.code for f in own_audit.audit(home, RUN, True).contradictions} == {"no_plan"}


@several_cores
@pytest.mark.parametrize(("mishap", "error"), [("rotated", Conflict), ("killed", MachineFault)])
async def test_a_failure_in_that_process_reaches_every_commit(home, ledger, mishap, error):
    recorder, stream = await relieved(home)
    ledger(
        "keys", "rotate", "runner"
    ) if mishap == "rotated" else recorder._pipeline._process.kill()
    before, commits = size(home), []
    async with aclosing(recorder):
        for _ in range(3):
            fill(stream, 2000)
            commits.append(recorder.commit(stream))
        failures = await asyncio.gather(*commits, return_exceptions=True)
        with pytest.raises(error):
            await recorder.commit(stream)
    assert (list(map(type, failures)), size(home)) == ([error] * 3, before)


@pytest.mark.parametrize("events", [1, 300])
async def test_nothing_is_sent_after_a_failure_and_everyone_hears_of_it(home, events):
    groups = []

    class Full:
        def append(self, records, blobs):
            groups.append(len(records))
            raise MachineFault("The disk is full.", "Free some space.")

    recorder = Recorder(Full(), "0" * 16, RUN, {"runner": home.signer("runner")})
    stream = recorder.stream("agent.1.1")
    for _ in range(2):
        fill(stream, events)
        with pytest.raises(MachineFault, match="full"):
            await recorder.commit(stream)
    assert groups == [events]


async def test_a_remote_sink_never_runs_on_the_loop(home):
    threads = []

    class Instant:
        def append(self, records, blobs):
            threads.append(threading.current_thread())

    recorder = Recorder(Instant(), "0" * 16, RUN, {"runner": home.signer("runner")}, remote=True)
    stream = recorder.stream("agent.1.1")
    for events in (1, 1, 300, 1):
        fill(stream, events)
        await recorder.commit(stream)
    assert len(threads) == 4
    assert threading.current_thread() not in threads


def test_a_truncated_log_is_not_signed_over(home, ledger, greeting):
    ledger("run", greeting, "--model", "scripted/reference")
    with closing(sqlite3.connect(home.database.path)) as connection:
        connection.executescript("DROP TRIGGER events_no_delete; DELETE FROM events WHERE idx > 10")
    with pytest.raises(MachineFault, match="takes no more events"):
        home.unguarded_writer().append([], {})


def test_processes_that_start_together_on_no_ledger_share_one_log(ledger, greeting):
    arguments = "run", greeting, "--model", "scripted/reference", "-k", 10
    processes = [ledger.start(*arguments) for _ in range(6)]
    for process in processes:
        _, stderr = process.communicate()
        assert process.returncode == 0, stderr
    audit = ledger.json("audit", "--all", "--every-signature")
    assert (len(audit["runs"]), audit["unfinished"]) == (6, [])
    assert [run["passed"] for run in ledger.json("runs")] == [10] * 6


def test_a_ledger_from_a_later_version_is_refused_untouched(home, ledger):
    with closing(sqlite3.connect(home.database.path)) as connection:
        connection.executescript("UPDATE alembic_version SET version_num = '9999'")
    assert "Upgrade evalledger" in ledger.error("runs")


def test_a_ledger_that_lost_its_keys_is_not_given_new_ones(home, ledger, greeting):
    home.keys.folder.rename(home.path / "moved")
    assert "backup" in ledger.error("run", greeting, "--model", "scripted/noop", exits=70)
    assert not home.keys.folder.exists()


def test_an_emptied_database_does_not_start_a_new_log_under_the_old_keys(ledger):
    ledger("runs")
    (ledger.home / "ledger.sqlite").write_bytes(b"")
    assert "its keys have signed a log" in ledger.error("audit", "--all", exits=70)
