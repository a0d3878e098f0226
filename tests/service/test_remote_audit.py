"""`ledger audit --server`, against an honest server and against ones that lie."""

import io

import pytest

from evalledger.ledger.bundle import export
from evalledger.ledger.home import HALTED
from evalledger.ledger.store.reader import LogAsOf
from tests.service.samples import ranked
from tests.support.command import Ledger
from tests.support.service import lying, serving


@pytest.fixture
def run(ledger, home):
    ledger("publish", run := ranked(home, "m", 12))
    return run


@pytest.fixture
def audit(ledger, stranger, served):
    def audit(run, lies, exits):
        with lying(served, lies) as url:
            done = stranger(
                "audit", run, "--server", url, "--trust", ledger.trust_file(), exits=exits
            )
        return done.stdout + done.stderr

    return audit


def test_an_honest_run_holds_and_its_unpublished_sibling_is_named(site, stranger):
    options = "--server", site.url, "--trust", site.ledger.trust_file()
    report = stranger.json("audit", site.runs.strong[:8], *options)
    assert (report["verdict"], report["run"]["score"]["machine"]) == ("holds", 19.333)
    assert f"configuration: 1, 1 unpublished: {site.runs.hidden}" in report["notices"][-1]
    unscanned = stranger.json("audit", site.runs.strong, *options, "--no-scan")
    assert len(unscanned["unproven"]) == len(report["unproven"]) + 1
    replayed = stranger.json("audit", site.runs.public, *options, "--suite", site.folder / "task")
    assert "replayed" in replayed["levels"]


def test_a_server_cannot_vouch_for_itself_or_show_a_private_run(site, stranger, tmp_path):
    report = stranger.json("audit", site.runs.strong, "--server", site.url, exits=3)
    assert report["verdict"] == "self-consistent, untrusted"
    options = "--server", site.url, "--trust", site.ledger.trust_file()
    assert "may not be published" in stranger.error("audit", site.runs.private, *options)
    assert "unfinished" in stranger.error("audit", site.runs.open, *options, exits=3)
    (tmp_path / "token").write_text(site.tokens["read"] + "\r\n")
    stranger("audit", site.runs.private, *options, "--token-file", tmp_path / "token")
    assert "--server" in stranger.error("audit", "--all", *options)


def test_another_runs_bundle_a_receipt_and_junk_are_no_pass(ledger, home, served, run, audit):
    ledger("publish", better := ranked(home, "m", 24))
    bundle, receipt = (
        served.get(f"/api/v1/runs/{better}/{p}").content for p in ("bundle", "receipts/scored")
    )
    assert f"sent run {better}" in audit(run, {"bundle": bundle}, exits=1)
    assert "sent a receipt" in audit(run, {"bundle": receipt}, exits=3)
    assert "cannot be verified" in audit(run, {"bundle": b"<html>"}, exits=3)
    assert "no checkpoint" in audit(run, {"checkpoint": b"<html>"}, exits=3)


@pytest.mark.parametrize("hidden", ["retraction", "revocation"])
def test_a_soundly_signed_bundle_that_leaves_an_event_out_is_caught(
    ledger, home, run, audit, monkeypatch, hidden
):
    with home.reader() as log:
        size = log.size()
    if hidden == "retraction":
        ledger("retract", run, "--reason", "It cheated.")
    else:
        ledger(
            "keys", "revoke", home.signer("runner").verifier.id, "--from", 0, "--reason", "Stolen."
        )
    events = LogAsOf.events
    monkeypatch.setattr(
        LogAsOf, "events", lambda *given: (e for e in events(*given) if e.idx < size)
    )
    export.write_bundle(home, run, bundle := io.BytesIO())
    assert "left" in audit(run, {"bundle": bundle.getvalue()}, exits=1)


def test_entries_that_are_not_the_checkpoints_are_caught(run, audit):
    for lie in (
        lambda tile: tile.replace(b"run.published", b"run.retracted"),
        lambda tile: tile[:-400],
    ):
        assert "not those of its checkpoint" in audit(run, {"entries": lie}, exits=1)


def test_an_old_view_is_caught_by_its_own_checkpoint_or_by_memory(ledger, served, run, audit):
    old = {"bundle": served.get(f"/api/v1/runs/{run}/bundle").content}
    old["checkpoint"] = served.get("/log/checkpoint").content
    audit(run, old, exits=0)
    ledger("retract", run, "--reason", "It cheated.")
    assert "that it announced" in audit(run, {"bundle": old["bundle"]}, exits=1)
    assert "It cheated." in audit(run, {}, exits=0)
    assert "rolled back" in audit(run, old, exits=1)


def test_a_fork_fails_though_the_server_does_not_prove_where_it_came_from(
    ledger, home, served, run, audit, stranger, tmp_path
):
    fork = Ledger(tmp_path / "fork", own_machine=True)
    ledger("backup", fork.home)
    (fork.home / HALTED).unlink()
    ledger("retract", run, "--reason", "It cheated.")
    audit(run, {}, exits=0)
    for _ in range(2):
        fork("unpublish", run)
        fork("publish", run)
    with serving(fork) as other:
        bundle = other.get(f"/api/v1/runs/{run}/bundle").content
        with lying(other, {"bundle": bundle}) as url:
            said = stranger("audit", run, "--server", url, "--trust", ledger.trust_file(), exits=1)
    assert "it forked" in said.stdout
