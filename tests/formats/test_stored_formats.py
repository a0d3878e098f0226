"""What format 1 wrote must open whole, and verify, in every later version."""

import shutil
from pathlib import Path

FOLDER = Path(__file__).parent / "1"
TRUST = FOLDER / "ledger/keys/trust"
LEVELS = ["intact", "complete", "derived", "witnessed"]


def test_the_bundle_verifies(stranger):
    document = stranger.json("verify", FOLDER / "bundle.zip", "--trust", TRUST, "--every-signature")
    assert (document["levels"], document["run"]["score"]["machine"]) == (LEVELS, 6)


def test_the_receipt_verifies(stranger):
    document = stranger.json("verify", FOLDER / "receipt.json", "--trust", TRUST)
    assert document["statement"]["predicate"]["score"]["machine"] == 6000


def test_the_ledger_opens_audits_and_derives_the_same_results(ledger):
    shutil.copytree(FOLDER / "ledger", ledger.home)
    audit = ledger.json("audit", "--all", "--every-signature")
    assert (audit["levels"], len(audit["notices"])) == (LEVELS, 2)
    ledger("rebuild")
    columns = "model, gate_status, retracted, restarts, machine"
    assert [
        tuple(row.values()) for row in ledger.query(f"select {columns} from runs order by started")
    ] == [
        ("scripted/edits-tests", "fail", True, 0, 0),
        ("compat/scripted-server", "pass", False, 1, 0),
        ("scripted/reference", "pass", False, 0, 6),
    ]
    assert "shiftpay" in ledger("show", "latest", "--episode", 1).stdout
    ledger("audit", "--all")
