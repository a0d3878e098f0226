"""What the JSON API, the Parquet files and the badges say."""

import json
import sqlite3
import subprocess
import sys
from base64 import b64decode
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalledger.api.changes import unified_diff
from evalledger.ledger.bundle.layout import from_line
from evalledger.ledger.crypto import merkle
from evalledger.ledger.crypto.note import open_checkpoint
from evalledger.ledger.crypto.proof_file import Proof
from evalledger.ledger.crypto.tiles import Tile
from evalledger.ledger.format import events as ev
from evalledger.ledger.trust import read_trust
from tests.service.samples import HOSTILE, ranked
from tests.support.forge import Forge
from tests.support.service import serving


def test_documents_are_those_of_the_command_line(site):
    ledger, runs, reader = site.ledger, site.runs, site.tokens["read"]
    shown = ledger.json("show", runs.private, "--episode", 1)
    transcript = shown.pop("transcript")
    assert site.json(f"/runs/{runs.private}", reader) == shown | {
        "published": False,
        "withheld": [],
    }
    assert site.json(f"/runs/{runs.private}/episodes/1", reader)["transcript"] == transcript
    assert site.json(f"/runs/{runs.private}/episodes", reader)["episodes"] == shown["episodes"]
    diff = site.json(f"/diff?before={runs.careful}&after={runs.careless}")
    assert diff == ledger.json("diff", runs.careful, runs.careless)
    assert diff["regressed"][0]["example"]["after"]["call"].startswith("pay ")
    history = site.json(f"/runs/{runs.strong}/history", reader)["configurations"]
    assert history == ledger.json("history", runs.strong)["configurations"]
    boards = site.json("/leaderboard", reader)["boards"][::-1]
    assert [row.pop("unpublished") for board in boards for row in board["rows"]].count(1) == 1
    assert boards == ledger.json("leaderboard")["boards"]


def test_the_public_leaderboard_says_what_it_is_not_shown(site):
    public = site.json("/leaderboard")
    assert public["unpublished"] == 3
    rows = [
        (r["model"], r["rank"], r["tied_with"], r["unpublished"])
        for r in public["boards"][0]["rows"]
    ]
    assert rows == [
        ("compat/strong", 1, [2], 1),
        ("compat/twin", 1, [1], 0),
        (f"compat/{HOSTILE}", 3, [], 0),
    ]
    assert "3 runs in this log are unpublished" in site.get("/").text


def test_the_matrix_takes_each_configurations_newest_run_and_not_its_best(site):
    rows = site.json(f"/runs/{site.runs.twin}/matrix", site.tokens["read"])["configurations"]
    assert {row["run"]["run_id"] for row in rows} == {
        site.runs.hidden,
        site.runs.twin,
        site.runs.weak,
    }


def test_a_gates_decision_comes_with_its_rules(site):
    (decided,) = site.json(f"/runs/{site.runs.careful}/gates")
    assert (decided["decision"], decided["policy"]) == ("pass", {"k": 5, "min_pass_hat_k": 0.85})
    assert decided["rules"][-1]["found"] == "pass^5 1"


def test_pages_of_events_join_up_and_each_event_is_proved(site):
    run, after, found = site.runs.careless, -1, []
    while after is not None:
        page = site.json(f"/runs/{run}/events?limit=37&after={after}")
        found, after = found + page["events"], page["next"]
    stored = site.ledger.query(f"select idx, type from events where run_id = '{run}' order by idx")
    assert [{"idx": e["idx"], "type": e["type"]} for e in found] == stored
    of_one = site.json(f"/runs/{run}/events?episode=1")["events"]
    assert {event["stream"] for event in of_one} == {"agent.1.1", "checks.1.1"}

    event = from_line(site.get(f"/api/v1/runs/{run}/events/{found[40]['idx']}").content)
    proof = Proof.parse(site.get(f"/api/v1/proofs/inclusion/{event.idx}").text)
    _, size, root = open_checkpoint(proof.note.encode(), read_trust(site.ledger.trust_file()).logs)
    assert merkle.check_inclusion(event.leaf, event.idx, size, proof.hashes, root)
    first = site.get("/log/tile/0/000.p/1").content
    hashes = map(b64decode, site.json("/proofs/consistency?old=1")["hashes"])
    assert merkle.check_consistency(1, first, size, list(hashes), root)
    assert site.get(f"/api/v1/runs/{run}/events/{found[0]['idx'] - 1}").status_code == 404


def test_a_tile_has_one_path_and_is_served_only_once_it_is_in_the_log(site):
    assert Tile(3, 1234067, 17).path == "3/x001/x234/067.p/17"
    assert Tile.at("entries/x001/000") == Tile(None, 1000)
    assert "immutable" in site.get("/log/tile/0/000").headers["Cache-Control"]
    for path in (
        "0/0",
        "00/000",
        "0/x000/000",
        "0/000.p/0",
        "0/000.p/256",
        "0/000.p/01",
        "1/000",
        "99/000.p/1",
        "0/999",
        "entries/999",
    ):
        refused = site.get(f"/log/tile/{path}")
        assert (refused.status_code, refused.headers["Cache-Control"]) == (404, "no-store"), path


def messages(response):
    lines = response.iter_lines(chunk_size=None, decode_unicode=True)
    return (json.loads(line[6:]).get("type", "end") for line in lines if line.startswith("data: "))


def test_a_run_is_followed_live_to_its_end(home, served):
    forge, token = Forge(home), served.token("read")
    path = f"/api/v1/runs/{forge.run}/events/live"
    live = messages(served.get(path, token, stream=True))
    assert next(live) == "run.planned"
    stream = forge.start()
    assert next(live) == "episode.started"
    forge.check(forge.end(stream), a=True, b=True)
    forge.finish()
    assert list(live)[-6:] == ["run.closed", *["receipt.issued"] * 4, "end"]
    last = str(served.json(f"/runs/{forge.run}/events", token)["events"][-2]["idx"])
    again = served.get(path, token, headers={"Last-Event-ID": last})
    assert list(messages(again)) == ["receipt.issued", "end"]


def test_following_ends_when_the_token_is_revoked(ledger, home, served):
    forge, token = Forge(home), served.token("read")
    live = messages(served.get(f"/api/v1/runs/{forge.run}/events/live", token, stream=True))
    assert next(live) == "run.planned"
    ledger("tokens", "revoke", token)
    forge.episode()
    assert list(live) == []


def test_a_long_episode_comes_in_pages_and_an_event_finds_its_own(home, served):
    forge, token = Forge(home), served.token("read")
    stream = forge.start()
    for number in range(250):
        stream.add(
            ev.ToolCalled("terminal", stream.text(json.dumps({"command": f"echo {number}"})))
        )
        stream.add(ev.ToolReturned(stream.text(f"{number}\n"), 2, 1, 0))
    forge.commit(stream)
    path = f"/runs/{forge.run}/episodes/1"
    pages = [served.json(f"{path}?page={page}", token) for page in (1, 2, 3)]
    calls = [step for page in pages for step in page["transcript"] if step["role"] == "tool"]
    assert [call["output"] for call in calls] == [f"{number}\n" for number in range(250)]
    assert served.get(f"/api/v1{path}?page=4", token).status_code == 404
    marked = served.get(f"{path}?event={calls[222]['idx'] + 1}", token).text.partition('id="at"')[2]
    assert "echo 222" in marked.partition("</li>")[0]


def test_a_workspaces_changes_and_files_are_text_or_downloads(site):
    run = f"/runs/{site.runs.public}"
    files = {file["path"]: file for file in site.json(f"{run}/episodes/1/changes")["files"]}
    assert list(files) == ["<b>\udcff", "greeting.txt", "index.html", "notes.txt"]
    assert files["notes.txt"]["diff"] == ["@@ -1,2 +1,3 @@", " one", " two", "+three"]
    page = site.get(f"/api/v1{run}/blobs/{files['index.html']['after']}")
    assert page.content.startswith(b"<script>")
    assert page.headers["Content-Type"] == "application/octet-stream"
    assert page.headers["Content-Disposition"].startswith("attachment")


@given(*[st.lists(st.sampled_from("abc"), max_size=40)] * 2)
def test_a_diff_turns_the_old_file_into_the_new(old, new):
    patched, place = [], 0
    for line in unified_diff(*("".join(f"{c}\n" for c in text).encode() for text in (old, new))):
        if line[0] == "@":
            start, count = map(int, line.split()[1][1:].split(","))
            patched, place = patched + old[place : start - bool(count)], start - bool(count)
        else:
            assert line[0] == "+" or old[place] == line[1:]
            patched += [line[1:]] * (line[0] != "-")
            place += line[0] != "+"
    assert patched + old[place:] == new


def test_an_upload_is_verified_under_this_ledgers_keys_or_the_callers(site):
    def verify(file, **more):
        return site.ask("POST", "/api/v1/verify", files={"file": file, **more}).json()

    bundle = site.get(f"/api/v1/runs/{site.runs.public}/bundle").content
    assert (verify(bundle)["verdict"], verify(bundle)["run"]["score"]["machine"]) == ("holds", 1)
    receipt = site.get(f"/api/v1/runs/{site.runs.public}/receipts/scored").json()
    assert verify(json.dumps(receipt))["verdict"] == "holds"
    receipt["log"]["kind"] = "judge"
    assert verify(json.dumps(receipt))["verdict"] == "fails"
    stored = Path(__file__).parents[1] / "formats/1"
    foreign, keys = (
        (stored / "bundle.zip").read_bytes(),
        (stored / "ledger/keys/trust").read_bytes(),
    )
    assert verify(foreign)["verdict"] == "self-consistent, untrusted"
    assert verify(foreign, trust=keys)["verdict"] == "holds"
    assert "neither a zip nor a receipt" in verify(b"hello")["detail"]
    assert "not a trust file" in verify(bundle, trust=b"hello")["detail"]


def test_parquet_holds_what_query_does_and_can_be_read_by_ranges(site, tmp_path):
    def rows(data):
        (path := tmp_path / "table.parquet").write_bytes(data)
        return duckdb.sql(f"from '{path}' order by all").fetchall()

    path = f"/data/{site.runs.careless}/tool_calls.parquet"
    whole = site.get(path).content
    queried = site.ledger.query(
        f"from tool_calls where run_id = '{site.runs.careless}' order by all"
    )
    assert rows(whole) == [tuple(row.values()) for row in queried]
    assert site.ask("HEAD", path).headers["Content-Length"] == str(len(whole))
    tail = site.get(path, headers={"Range": "bytes=-8"})
    assert (tail.status_code, tail.content) == (206, whole[-8:])
    published = {run["run_id"] for run in site.json("/runs")["runs"]}
    assert {row[0] for row in rows(site.get("/data/runs.parquet").content)} == published

    exported = tmp_path / "checks.parquet"
    for options, evidence in ((), False), (("--with-hidden",), True):
        site.ledger("export", site.runs.private, "-o", exported, "--table", "checks", *options)
        assert ("hidden-answer" in str(rows(exported.read_bytes()))) == evidence


def test_a_badge_gives_a_score_only_where_there_is_one(ledger, home, served, greeting):
    def badge(run):
        return ElementTree.fromstring(served.get(f"/runs/{run}/badge.svg", token).text)[0].text

    token, run = served.token("read"), ranked(home, "m", 12)
    assert badge(run) == "evalledger suite: machine 12.0 / 20"
    assert badge(Forge(home).run).endswith(": unfinished")
    assert badge(Forge(home).episode().finish().history.run).endswith(
        ": machine 2.5 / 2.5, unranked"
    )
    assert badge(Forge(home).episode(model="other").finish().history.run).endswith(": invalid")
    assert badge(Forge(home).episode(end="provider_error").finish().history.run).endswith(
        "incomplete"
    )
    ledger("run", greeting, "--model", "scripted/reference")
    assert badge("latest").endswith(": machine 1.0 / 1, scripted")
    ledger("retract", run, "--reason", "A test.")
    assert badge(run).endswith(": retracted")


def test_a_key_revoked_under_a_live_server_takes_its_runs_off_the_board(ledger, home, served):
    ledger("publish", ranked(home, "m", 12))
    assert served.json("/leaderboard")["boards"][0]["rows"][0]["points"] == 12
    ledger(
        "keys", "revoke", home.signer("verifier").verifier.id, "--from", 0, "--reason", "Stolen."
    )
    assert served.json("/leaderboard")["boards"][0]["rows"][0]["points"] is None
    assert "The audit fails" in served.get("/runs/latest").text


@pytest.mark.parametrize(
    ("edit", "shown"),
    [
        ("UPDATE events SET body = replace(body, 'false', 'true')", "invalid"),
        ("DELETE FROM events WHERE idx = 30", "The log cannot be trusted"),
    ],
)
def test_an_edited_ledger_is_not_served_as_sound(ledger, home, edit, shown):
    ledger("publish", ranked(home, "m", 12))
    with closing(sqlite3.connect(home.database.path)) as connection:
        connection.executescript(
            f"DROP TRIGGER events_no_update; DROP TRIGGER events_no_delete; {edit}"
        )
    with serving(ledger) as server:
        found = server.get("/api/v1/runs/latest")
    assert shown in found.json().get("protocol_status", found.text)


@pytest.mark.timeout(300)
@pytest.mark.parametrize("scope", ["read", "ingest"])
def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(site, scope, tmp_path):
    # Most cases name a real run, or they would all end at a 404.
    ids = [*vars(site.runs).values()]
    (tmp_path / "schemathesis.toml").write_text(
        f"[dictionaries.runs]\nvalues = {json.dumps([r for r in ids if r != site.runs.open])}\n"
        "[dictionaries.small]\nvalues = [1, 2]\n[parameters]\n"
        + "".join(
            f'{name} = {{ dictionary = "runs", probability = 0.8 }}\n'
            for name in ('"path.run"', '"query.before"', '"query.after"')
        )
        + '"path.episode" = { dictionary = "small", probability = 0.8 }\n'
    )
    conforming = (
        f"{what}_conformance" for what in ("status_code", "content_type", "response_schema")
    )
    checks = ",".join(["not_a_server_error", *conforming])
    only = "--include-tag" if scope == "ingest" else "--exclude-tag"
    command = [
        *(Path(sys.executable).with_name("st"), "run", f"{site.url}/api/v1/openapi.json"),
        *(
            "--checks",
            checks,
            "--phases",
            "coverage,fuzzing",
            "--max-examples",
            "25",
            "--seed",
            "1",
        ),
        *("--header", f"Authorization: Bearer {site.tokens[scope]}", only, "producers"),
        *("--exclude-operation-id", "follow"),  # An unfinished run's stream has no end.
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " passed" in done.stdout
