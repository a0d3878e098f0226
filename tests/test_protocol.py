"""Events that are validly signed, but break the rules. The audit must say which."""

import json

import pytest
from msgspec.structs import replace

from evalledger.ledger import own_audit, service
from evalledger.ledger.crypto import dsse
from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.format import canonical
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.workspace import Workspace
from evalledger.ledger.projections import receipts
from evalledger.ledger.projections.rows import run_row
from evalledger.ledger.store import run_list
from tests.support.forge import Forge, append


def assert_fails(report, what):
    assert report.exit_code == 1
    assert any(what in finding.what for finding in report.contradictions), report.contradictions


def test_an_honest_run_reaches_every_level(home):
    forge = Forge(home).episode()
    forge.finish()
    assert forge.audit().levels == ["intact", "complete", "derived"]


def test_a_verdict_under_the_runners_key(home):
    forge = Forge(home)
    started = ev.VerificationStarted(forge.end(forge.start()))
    append(home, forge.run, "checks.1.1", "verification.started", started, home.signer("runner"))
    assert_fails(forge.audit(), "a runner key may not sign verification.started")


def test_a_key_that_was_never_granted(home):
    forge, stranger = Forge(home), Signer("stranger", bytes(32))
    append(home, forge.run, "notes.1", "run.retracted", ev.RunRetracted("x"), stranger)
    assert_fails(forge.audit(), "had been granted no role")


def test_a_key_that_grants_itself(home):
    stranger = Signer("stranger", bytes(32))
    grant = ev.KeyGranted("verifier", stranger.verifier.vkey)
    append(home, None, "keys.2", "key.granted", grant, stranger)
    assert_fails(own_audit.audit(home, None), "had been granted no role")


def test_a_revocation_voids_a_key_from_its_index_on_and_no_earlier(home):
    earlier = Forge(home).episode()
    earlier.finish()
    with home.reader() as log:
        index = log.size()
    later = Forge(home).episode()
    later.finish()
    revoked = ev.KeyRevoked(home.signer("verifier").verifier.id, "leaked", index)
    later.commit(home.stream(None, "keys.2"), revoked)
    assert earlier.audit().exit_code == 0
    assert_fails(later.audit(), f"revoked from event {index} on")


def test_a_failed_trial_that_is_never_recorded(home):
    assert_fails(Forge(home, trials=2).episode(1).close().audit(), "episode 2 was planned")


def test_a_stream_that_the_close_leaves_out(home):
    forge = Forge(home).episode().close(leaving_out=["checks.1.1"])
    assert_fails(forge.audit(), "lists 0 events in checks.1.1")


def test_a_failed_check_that_is_never_recorded(home):
    forge = Forge(home)
    forge.check(forge.end(forge.start()), a=True)
    assert_fails(forge.close().audit(), "lacks a check's verdict")


def test_a_second_try_at_an_episode_that_had_ended(home):
    forge = Forge(home).episode(a=False)
    forge.commit(forge.planner, ev.EpisodeAbandoned(1, 1))
    report = forge.episode(attempt=2).close().audit()
    assert_fails(report, "an attempt that had ended is abandoned")
    assert_fails(report, "second chance")


def test_an_abandoned_attempt_that_goes_on(home):
    forge = Forge(home)
    stream = forge.start()
    forge.commit(forge.planner, ev.EpisodeAbandoned(1, 1))
    forge.end(stream)
    assert_fails(forge.audit(), "had been abandoned")


def test_checks_of_a_better_workspace(home):
    forge = Forge(home)
    forge.end(forge.start())
    forge.check(forge.planner.tree(Workspace({})), a=True, b=True)
    assert_fails(forge.close().audit(), "not the one captured")


def test_a_second_verdict(home):
    forge = Forge(home)
    stream = forge.check(forge.end(forge.start()), a=False, b=True)
    forge.commit(stream, ev.CheckRecorded("a", True, stream.text("why")))
    assert_fails(forge.close().audit(), "two verdicts")


def test_a_second_close(home):
    assert_fails(Forge(home).episode().close().close().audit(), "after the run was closed")


@pytest.mark.parametrize(
    ("change", "what"),
    [
        (lambda s: s["predicate"]["score"].update(machine=2500), "score.machine is 2500, but"),
        (lambda s: s["subject"][0].update(name="another run"), "subject.0.name"),
        (lambda s: s["predicate"].update(checkpoint="a note"), "names no checkpoint"),
    ],
)
def test_a_false_receipt_under_the_issuers_key(home, change, what):
    forge = Forge(home).episode(b=False).close()
    examined = service.examine(home, forge.run)
    with home.database.transaction(write=True) as connection:
        run_list.write(connection, [run_row(examined.card)])
    statements = receipts.statements(examined.card.history, examined.report.note)
    change(scored := json.loads(statements["scored"]))
    statements["scored"] = canonical.encode(scored)
    issuer = home.signer("issuer")
    sealed = {k: dsse.seal(receipts.PAYLOAD_TYPE, s, issuer) for k, s in statements.items()}
    forge.commit(forge.stream("receipts"), *(ev.ReceiptIssued(*item) for item in sealed.items()))
    assert_fails(forge.audit(), what)
    assert forge.audit().levels == ["intact", "complete"]


def test_a_receipt_issued_twice(home):
    forge = Forge(home).episode()
    forge.finish()
    forge.commit(forge.stream("receipts.2"), service.examine(home, forge.run).receipts[-1])
    assert_fails(forge.audit(), "receipts are not exactly")


def test_an_event_from_a_later_version_is_intact_and_leaves_the_score_inconclusive(home, ledger):
    forge = Forge(home).episode()
    forge.finish()
    append(home, forge.run, "notes.1", "run.annotated", b'{"x":1}', home.signer("operator"))
    report = forge.audit()
    assert (report.exit_code, report.levels) == (3, ["intact"])
    assert "upgrade evalledger" in ledger.error("show", forge.run, exits=3)


def test_rules_from_a_later_version_leave_the_score_inconclusive(home, ledger):
    forge = Forge(home, rules="2").episode().close()
    assert (forge.audit().exit_code, forge.audit().levels) == (3, ["intact"])
    other = Forge(home).episode()
    other.finish()
    assert [run["run_id"] for run in ledger.json("runs")] == [other.run]


def test_a_blob_may_be_erased_only_with_a_signed_redaction(home):
    forge = Forge(home)
    stream = forge.check(forge.end(forge.start()), a=True, b=True)
    forge.finish()
    erased = stream.text("why").blob
    with home.database.transaction(write=True) as connection:
        connection.execute("DELETE FROM blobs WHERE commitment = ?", (erased,))
    assert_fails(forge.audit(), "no signed redaction")
    forge.commit(forge.stream("notes.1"), ev.BlobRedacted((erased,), "private"))
    assert forge.audit().exit_code == 0
    assert service.examine(home, forge.run).card.score.machine == 2500


def test_a_forged_signature_in_mid_stream_takes_every_signature_to_find(home):
    forge = Forge(home)
    operator = home.signer("operator")
    impostor = Signer("impostor", bytes(32))
    impostor.verifier = operator.verifier
    append(home, forge.run, "notes.1", "run.retracted", ev.RunRetracted("x"), impostor)
    assert_fails(forge.audit(), "signature is wrong")
    # The key's holder then signs on top of it, and so vouches for its bytes.
    with home.reader() as log:
        last = list(log.events(forge.run))[-1]
    append(home, forge.run, "notes.1", "run.retracted", ev.RunRetracted("y"), operator, after=last)
    assert not forge.audit().contradictions
    assert_fails(own_audit.audit(home, forge.run, every_signature=True), "signature is wrong")


def test_the_tag_is_the_same_for_other_seeds_and_differs_for_another_model(home):
    plan = Forge(home).plan
    assert replace(plan, trials=3, seeds=plan.seeds * 2).tag() == plan.tag()
    assert replace(plan, model=replace(plan.model, parameters='{"t":1}')).tag() != plan.tag()


def test_an_attempt_that_is_abandoned_once_its_workspace_was_seen(home):
    forge = Forge(home)
    stream = forge.start()
    forge.commit(stream, ev.WorkspaceCaptured(stream.tree(Workspace({}))))
    forge.commit(forge.planner, ev.EpisodeAbandoned(1, 1))
    assert_fails(forge.audit(), "an attempt that had ended is abandoned")


@pytest.mark.parametrize(
    ("events", "what"),
    [
        (lambda text: [ev.ModelRequested(1, text)], "out of sequence"),
        (lambda text: [ev.EpisodeEnded("finished", 5001)], "ran past its time"),
        (lambda text: [*[ev.ToolCalled("t", text)] * 6, ev.EpisodeEnded("finished", 1)], "budget"),
    ],
)
def test_an_overrun_that_is_not_called_one(home, events, what):
    forge = Forge(home)
    stream = forge.start()
    forge.commit(stream, *events(stream.text("text")))
    assert_fails(forge.audit(), what)
