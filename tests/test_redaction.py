"""Erasing text and retracting runs. Both stay visible."""

import json
import secrets

import pytest

from tests.support.bundles import codes, members_of
from tests.support.forge import Forge
from tests.support.model_server import runs, says
from tests.support.task_files import GREET


def traces(ledger, needles):
    stored = b"".join(path.read_bytes() for path in ledger.home.rglob("*") if path.is_file())
    return [needle for needle in needles if needle in stored]


def frames(home):
    with home.database.transaction(write=False) as db:
        return {frame for (frame,) in db.execute("SELECT data FROM blobs")}


@pytest.fixture
def secret():
    return f'é<"{secrets.token_hex(12)}/'


def test_a_text_is_erased_from_every_blob_table_and_free_page(
    ledger, home, stranger, greeting, server, secret
):
    padded = f"echo '{secret}'; head -c 6000 /dev/urandom | base64"
    server.script = [runs(GREET, padded, f"echo '{secret}' >leak"), says(f"I saw {secret}")]
    ledger("run", greeting, *server.options, "-k", 3)
    core, before = secret[3:-1], frames(home)
    find = f"select count(*) as n from events where body like '%{core}%'"
    assert ledger.query(find)[0]["n"] > 10

    erased = ledger.json("redact", "latest", "--text", secret, "--reason", "a password")["erased"]
    gone = before - frames(home)
    assert len(gone) == erased > 0
    assert traces(ledger, [core.encode(), *(frame[-24:] for frame in gone)]) == []
    assert ledger.query(find) == [{"n": 0}]
    assert core not in json.dumps(ledger.json("show", "latest", "--episode", 1))
    assert "[erased]" in ledger("show", "latest", "--episode", 1).stdout

    bundle = ledger.export("latest", "--with-hidden")
    assert core.encode() not in b"".join(members_of(bundle).values())
    for document in (
        ledger.json("audit", "--all"),
        stranger.json("verify", bundle, "--trust", ledger.trust_file()),
    ):
        assert f"{erased} of its blobs were erased: a password" in " ".join(document["notices"])
    assert document["run"]["score"]["machine"] == 1
    assert codes(ledger.json("audit", "latest", "--replay", exits=3)) == {("replayed", "withheld")}


def test_erasing_one_events_output_erases_it_from_later_requests_too(ledger, greeting, server):
    server.script = [runs("echo out-$((6*7))"), runs(GREET)]
    ledger("run", greeting, *server.options)
    first = ledger.query("select min(idx) as idx from events where type = 'tool.returned'")[0][
        "idx"
    ]
    ledger("redact", "latest", "--event", first, "--reason", "private")
    assert ledger.query("from events where body like '%out-42%'") == []
    assert len(ledger.query("from tool_calls where command like 'echo%'")) == 2
    ledger("audit", "latest", "--replay")


def test_a_secret_in_a_files_name_takes_its_manifest_and_leaves_no_stray(
    ledger, greeting, server, home
):
    server.script = [runs(f'{GREET}; seq 9 >"name $((6*7))"')]
    ledger("run", greeting, *server.options)
    assert (
        ledger.json("redact", "latest", "--text", "name 42", "--reason", "private")["erased"] == 3
    )
    ledger("audit", "--all")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--reason", "x"], "Say what to erase"),
        (["--text", "", "--reason", "x"], "not empty"),
        (["--text", "nowhere", "--reason", "x"], "nothing was erased"),
        (["--event", "0", "--reason", "x"], "not one of run"),
        (["--text", "hello", "--reason", "it said hello"], "kept for ever"),
        (["--text", "hello", "--reason", " "], "one line"),
    ],
)
def test_a_bad_redaction_erases_nothing(ledger, home, greeting, options, cause):
    ledger("run", greeting, "--model", "scripted/reference")
    before = frames(home)
    assert cause in ledger.error("redact", "latest", *options)
    assert frames(home) == before


def test_a_retracted_run_keeps_its_score_and_says_so_everywhere(ledger, stranger, greeting, server):
    seeds = [option for seed in ("s1", "s2", "s3") for option in ("--seed", seed)]
    assert ledger.json("run", greeting, *server.options, *seeds)["ranking_status"] == "eligible"
    ledger.query("from runs")
    ledger("retract", "latest", "--reason", "the task leaked")
    assert "already" in ledger.error("retract", "latest", "--reason", "again")
    for row in (*ledger.json("runs"), *ledger.query("from runs")):
        assert (row["retracted"], row["ranking_status"], row["machine"]) == (True, "ineligible", 0)
    verify = "verify", ledger.export(), "--trust", ledger.trust_file()
    for output in (ledger("show", "latest"), ledger("audit", "--all"), stranger(*verify)):
        assert "the task leaked" in output.stdout
    assert "retracted" in ledger.error(
        "export", "latest", "--format", "receipt", "-o", ledger.home / "r"
    )


def test_text_that_is_a_signed_fact_is_not_reported_as_erased(ledger, greeting):
    ledger("run", greeting, "--model", "scripted/noop", "--seed", "a secret")
    done = ledger("redact", "latest", "--text", "a secret", "--reason", "private", exits=3)
    assert "cannot be erased" in done.stderr


def test_what_a_resume_needs_is_not_erased_before_it(ledger, home):
    forge = Forge(home)
    forge.end(forge.start())
    assert "ledger resume" in ledger.error("redact", "latest", "--text", "work", "--reason", "x")
