"""Exporting a run, and verifying it as a stranger."""

import json
import os
import struct
import subprocess
import sys
import warnings
import zipfile
from base64 import b64decode, b64encode
from contextlib import closing
from hashlib import sha256
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from evalledger.api import bundles
from evalledger.ledger.bundle import layout
from evalledger.ledger.bundle.export import replacing, write_bundle
from evalledger.ledger.format import canonical
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.plan import Budget
from evalledger.ledger.home import Home
from tests.support.bundles import blob_records, codes, members_of, pack, resign
from tests.support.command import Ledger, peak_megabytes
from tests.support.edits import edited
from tests.support.forge import TASK, Forge
from tests.support.model_server import runs
from tests.support.task_files import GREET, GREETING, write_task


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The middle one of three runs."""
    folder = tmp_path_factory.mktemp("published")
    ledger, task = Ledger(folder / "home"), write_task(folder / "task")
    other = write_task(folder / "other", manifest=GREETING.replace("Write the", "Unpublished"))
    ids = [
        ledger.json("run", suite, "--model", "scripted/reference", "-k", 2)["run_id"]
        for suite in (other, task, other)
    ]
    bundle, receipt = ledger.export(ids[1], "--with-hidden"), folder / "receipt.json"
    ledger("export", ids[1], "--format", "receipt", "-o", receipt)
    with closing(Home(ledger.home)) as home:
        issuer, runner = home.signer("issuer"), home.signer("runner")
    trust, members, spoiled = ledger.trust_file(), members_of(bundle), folder / "spoiled"
    return SimpleNamespace(**locals())


def verdict(published, members=None):
    if members:
        pack(published.spoiled, members)
    try:
        return bundles.verify(published.spoiled, published.trust, remember=False).report.verdict
    except bundles.BadInput:
        return "refused"


def test_a_stranger_derives_the_score_and_is_told_what_stays_unproven(published, stranger):
    document = stranger.json("verify", published.bundle, "--trust", published.trust)
    assert (document["verdict"], document["levels"]) == ("holds", ["intact", "complete", "derived"])
    shown = published.ledger.json("show", published.ids[1])
    assert document["run"]["score"] == shown["score"]
    assert [episode["passed"] for episode in document["run"]["episodes"]] == [True, True]
    for claim in ("--replay", "witnesses", "no retraction", "really answered"):
        assert claim in " ".join(document["unproven"])
    assert (
        "Machine score 1 of 1"
        in stranger("verify", published.bundle, "--trust", published.trust).stdout
    )


def test_verifying_loads_no_database_web_or_sandbox_code(published, stranger):
    script = (
        "import sys; from evalledger.api.cli.main import _run; assert _run() == 0\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    command = [sys.executable, "-c", script, "verify", published.bundle, "--trust", published.trust]
    done = subprocess.run(command, env={**stranger.env, "PATH": ""}, capture_output=True, text=True)
    loaded = set(done.stderr.split())
    assert "evalledger.ledger.bundle.verify" in loaded
    heavy = "sqlite3 sqlalchemy sqlmodel alembic duckdb fastapi aiohttp pydantic evalledger.runner"
    assert loaded.isdisjoint(heavy.split())


def test_a_bundle_cannot_vouch_for_itself(published, stranger, ledger):
    for options in [(), ("--trust", ledger.trust_file())]:
        document = stranger.json("verify", published.bundle, *options, exits=3)
        assert (document["verdict"], document["levels"]) == ("self-consistent, untrusted", [])
    assert "self-consistent, untrusted" in stranger("verify", published.bundle, exits=3).stdout
    both = ledger.trust_file(published.trust.read_text())
    stranger("verify", published.bundle, "--trust", both)


def test_a_bundle_holds_nothing_of_other_runs_or_of_the_publishers_machine(published):
    contents = b"".join(published.members.values())
    assert b"Write the word" in contents
    for private in (published.ids[0], published.ids[2], "Unpublished", str(published.folder)):
        assert private.encode() not in contents


def test_the_python_api_exports_and_verifies(published, monkeypatch, tmp_path):
    monkeypatch.setenv("LEDGER_HOME", str(published.ledger.home))
    exported = bundles.export("latest", tmp_path / "b.zip", without=["workspaces"])
    assert exported.withheld == ["evidence", "transcripts", "workspaces"]
    verification = bundles.verify(tmp_path / "b.zip", trust=published.trust)
    assert (verification.report.verdict, verification.card.score.machine) == ("holds", 1000)


def test_a_receipt_alone_proves_its_signature_and_its_place_and_no_more(
    published, stranger, tmp_path
):
    (tmp_path / "taken-out").write_bytes(published.members["receipt-scored.json"])
    laid_out = json.dumps(json.loads(published.receipt.read_text()), indent=2)
    (tmp_path / "edited").write_bytes(laid_out.replace("\n", "\r\n").encode("utf-8-sig"))
    for path in (published.receipt, tmp_path / "taken-out", tmp_path / "edited"):
        document = stranger.json("verify", path, "--trust", published.trust)
        assert document["levels"] == ["intact"]
        assert document["statement"]["predicate"]["score"]["machine"] == 1000
        assert "that the score follows from the events" in document["unproven"]
    assert "machine score of 1 of 1" in stranger("verify", published.receipt, exits=3).stdout
    stranger("verify", published.receipt, "--trust", published.trust, "--replay", exits=3)


def test_an_untouched_bundle_holds_when_packed_again(published):
    assert verdict(published, published.members) == "holds"
    assert verdict(published, resign(published.members, published.issuer)) == "holds"


@settings(max_examples=400)
@given(st.data())
def test_any_change_to_any_member_is_caught(published, data):
    name = data.draw(st.sampled_from(sorted(published.members)))
    members = {**published.members, name: edited(data, published.members[name])}
    assert verdict(published, members) in ("fails", "refused")


@settings(max_examples=400)
@given(st.data())
def test_any_change_is_caught_even_if_the_publisher_signs_the_manifest_again(published, data):
    # Withholding more, and offering hashes that no proof needs, are the publisher's to sign.
    free = {layout.MANIFEST, layout.WITHHELD, layout.HASHES}
    name = data.draw(st.sampled_from(sorted(published.members.keys() - free)))
    members = {**published.members, name: edited(data, published.members[name])}
    assert verdict(published, resign(members, published.issuer)) == "fails"


@settings(max_examples=300)
@given(st.data())
def test_a_change_to_the_zips_own_bytes_is_caught_or_changes_no_member(published, data):
    published.spoiled.write_bytes(edited(data, published.bundle.read_bytes()))
    if verdict(published) not in ("fails", "refused"):
        assert members_of(published.spoiled) == published.members


@settings(max_examples=300)
@given(st.data())
def test_any_change_to_a_receipt_is_caught(published, data):
    original = published.receipt.read_bytes().rstrip()
    spoiled = edited(data, original)
    published.spoiled.write_bytes(spoiled)
    assert verdict(published) in ("fails", "refused") or json.loads(spoiled) == json.loads(original)


def test_adding_or_removing_a_member_or_a_line_is_caught(published):
    members = published.members
    assert (
        verdict(published, resign({**members, "README": b"trust me"}, published.issuer)) == "fails"
    )
    for name in members:
        assert verdict(published, {n: d for n, d in members.items() if n != name}) != "holds"
    for name in (layout.EVENTS, layout.LOG_EVENTS):
        lines = members[name].splitlines(keepends=True)
        for n in range(len(lines)):
            for changed in (lines[:n] + lines[n + 1 :], lines[: n + 1] + lines[n:]):
                signed = resign({**members, name: b"".join(changed)}, published.issuer)
                assert verdict(published, signed) == "fails", (name, n)


def test_only_the_issuer_can_withhold_a_blob_and_it_shows(published, stranger):
    *kept, dropped = blob_records(published.members)
    without = {**published.members, layout.BLOBS: b"".join(kept)}
    listed = {**without, layout.WITHHELD: without[layout.WITHHELD] + dropped[:32]}
    assert verdict(published, resign(without, published.issuer)) == "fails"
    assert verdict(published, listed) == "fails"
    assert verdict(published, resign(listed, published.runner)) == "fails"
    assert verdict(published, resign(listed, published.issuer)) == "holds"
    assert "the checks' evidence" in stranger("verify", published.spoiled, exits=3).stdout


def with_duplicate(path, members):
    with zipfile.ZipFile(pack(path, members), "a") as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        archive.writestr(layout.EVENTS, b"")


def with_bomb(path, members, lie=False):
    pack(path, {name: data for name, data in members.items() if name != layout.BLOBS})
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open(layout.BLOBS, "w") as m,
    ):
        for _ in range(200):
            m.write(bytes(1 << 20))
    if lie:
        path.write_bytes(
            path.read_bytes().replace(struct.pack("<I", 200 << 20), struct.pack("<I", 9))
        )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path, p: path.write_bytes(p.bundle.read_bytes()[:-100]), "cut short"),
        (lambda path, p: path.write_bytes(p.bundle.read_bytes() + b"x"), "added at its end"),
        (lambda path, p: path.write_bytes(b""), "neither a zip nor a receipt"),
        (lambda path, p: path.write_bytes(b"%PDF-1.7"), "neither a zip nor a receipt"),
        (lambda path, p: path.write_text('{"payload": ""}'), "not a receipt with its proof"),
        (lambda path, p: path.write_text('{"log":' + "[" * 10**6), "not a receipt"),
        (lambda path, p: path.write_text('{"payload":"",' + p.receipt.read_text()[1:]), "repeated"),
        (lambda path, p: os.mkfifo(path), "not a file"),
        (lambda path, p: None, "does not exist"),
        (lambda path, p: pack(path, {"word/document.xml": b""}), "has no manifest.json"),
        (lambda path, p: pack(path, {"manifest.json": b"{}"}), "is not a bundle's"),
        (lambda path, p: pack(path, {**p.members, "../../x": b""}), "climbs out"),
        (lambda path, p: pack(path, {**p.members, "/etc/x": b""}), "climbs out"),
        (lambda path, p: pack(path, dict.fromkeys(map(str, range(500)), b"")), "far more members"),
        (lambda path, p: with_duplicate(path, p.members), "twice"),
        (lambda path, p: with_bomb(path, p.members), "would unpack to"),
        (lambda path, p: with_bomb(path, p.members, lie=True), "is damaged"),
        (lambda path, p: pack(path, {**p.members, layout.KEYS: bytes(10**6)}), "is over"),
        (lambda path, p: pack(path, resign(p.members, p.issuer, format=2, new=1)), "upgrade"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_bundle_is_refused_with_the_cause(
    published, stranger, tmp_path, make, cause
):
    make(tmp_path / "file", published)
    assert cause in stranger.error("verify", tmp_path / "file", "--trust", published.trust)


def test_a_workspace_of_zeros_exports_to_a_bundle_that_is_no_bomb(ledger, stranger, tmp_path):
    script = "for n in 1 2; do truncate -s 30M z$n; echo $n >>z$n; done"
    task = write_task(tmp_path / "t", {"solutions/reference.sh": script})
    ledger("run", task, "--model", "scripted/reference")
    stranger("verify", ledger.export(), "--trust", ledger.trust_file())


def test_memory_stays_flat_as_a_bundle_grows(home, ledger, stranger, tmp_path):
    def peak(calls):
        roomy = replace(TASK, budget=Budget(5, calls, 5000))
        forge = Forge(home, tasks=(roomy,))
        stream = forge.start()
        for _ in range(calls):
            stream.add(ev.ToolCalled("terminal", stream.text("ls")))
            stream.add(ev.ToolReturned(stream.blob(os.urandom(2000)), 2000, 1))
        forge.check(forge.end(stream), a=True, b=True)
        forge.finish()
        with replacing(path := tmp_path / "bundle.zip") as file:
            write_bundle(home, forge.run, file)
        verify = "verify", path, "--trust", ledger.trust_file()
        return peak_megabytes(stranger, *verify), path.stat().st_size >> 20

    (small, _), (large, size) = peak(300), peak(30_000)
    assert size > 60
    assert large < small + 12


def test_transcripts_can_be_withheld_while_the_score_derives_and_replays(
    ledger, stranger, greeting, server
):
    server.script = [runs(f"echo confidential-$((6*7)); {GREET}")]
    ledger("run", greeting, *server.options)
    assert b"confidential-42" in members_of(ledger.export())[layout.BLOBS]
    bundle = ledger.export("latest", "--without", "transcripts")
    contents = b"".join(members_of(bundle).values())
    assert b"confidential" not in contents
    assert server.url.encode() not in contents
    document = stranger.json("verify", bundle, "--trust", ledger.trust_file(), "--suite", greeting)
    assert (document["run"]["score"]["machine"], document["levels"][-1]) == (1, "replayed")
    assert "transcripts" in document["notices"][0]


def test_a_withheld_workspace_leaves_the_replay_inconclusive(ledger, stranger, greeting, server):
    ledger("run", greeting, *server.options)
    verify = (
        "verify",
        ledger.export("latest", "--without", "workspaces"),
        "--trust",
        ledger.trust_file(),
    )
    stranger(*verify)
    document = stranger.json(*verify, "--suite", greeting, exits=3)
    assert (codes(document), document["levels"][-1]) == ({("replayed", "withheld")}, "derived")


def test_a_users_hidden_material_is_withheld_unless_asked_for(ledger, tmp_path):
    check = '[[checks]]\nid = "c"\ncommand = "cat /hidden/key"\nstdout = "the-expected"\n'
    files = {"hidden/key": "the-hidden-file", "solutions/reference.sh": "echo the-solution >answer"}
    ledger(
        "run", write_task(tmp_path / "t", files, GREETING + check), "--model", "scripted/reference"
    )
    by_default, asked = (
        b"".join(members_of(ledger.export("latest", *o)).values()) for o in ([], ["--with-hidden"])
    )
    for secret in (b"the-expected", b"the-hidden-file", b"the-solution"):
        assert secret in asked
        assert secret not in by_default


def test_an_unfinished_run_or_a_bad_path_exports_nothing(ledger, home, tmp_path):
    forge = Forge(home).episode()
    assert "ledger resume" in ledger.error("export", "latest", "-o", tmp_path / "b", exits=3)
    forge.finish()
    assert "cannot be written" in ledger.error("export", "latest", "-o", tmp_path / "no/b")
    assert "cannot extend" in ledger.error("export", "latest", "-o", tmp_path / "b", "--since", 999)
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_runs_that_shared_the_log_turn_by_turn_each_export(ledger, home, stranger):
    first, second = Forge(home, trials=3), Forge(home, trials=3)
    for number in (1, 2, 3):
        first.episode(number)
        second.episode(number, b=False)
    first.finish()
    second.finish()
    for forge, score in ((first, 2.5), (second, 0.5)):
        bundle = ledger.export(forge.run)
        document = stranger.json("verify", bundle, "--trust", ledger.trust_file())
        assert document["run"]["score"]["machine"] == score
        lines = members_of(bundle)[layout.EVENTS].splitlines()
        assert {json.loads(line)["header"]["run"] for line in lines} == {forge.run}


def test_a_body_of_endless_brackets_takes_no_more_memory_than_its_bytes(published, stranger):
    line = json.loads(published.members[layout.EVENTS].splitlines()[-1])
    body = b"[" + b"[]," * 8_000_000 + b"[]]"
    line["header"]["body"] = b64encode(sha256(b64decode(line["salt"]) + body).digest()).decode()
    hostile = canonical.encode({**line, "body": msgspec.Raw(body)}) + b"\n"
    pack(published.spoiled, {**published.members, layout.EVENTS: hostile})
    assert peak_megabytes(stranger, "verify", published.spoiled, exits=1) < 300


def test_a_failed_connection_does_not_put_the_servers_address_in_a_bundle(ledger, greeting, server):
    def go_away(request):
        server.shutdown()
        server.socket.close()
        return runs("true")

    server.answer = go_away
    ledger("run", greeting, *server.options, exits=2)
    details = ledger.query(
        "select body ->> 'detail' as said from events where type = 'model.failed'"
    )
    assert {row["said"] for row in details} == {"Connection refused"}
