"""Witnesses, remembered checkpoints, backups and restores."""

import http.client
import shutil
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from evalledger.ledger.crypto import merkle, proof_file
from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.crypto.note import Checkpoint
from tests.support.bundles import codes
from tests.support.command import Ledger, wait_until
from tests.support.model_server import runs, says
from tests.support.trees import hash_reader
from tests.support.witness import enlist, witness

LOG = Signer("example/log", bytes(32))
read = hash_reader(40)


def request(old, size, root=None, signer=LOG, origin="example/log"):
    proof = merkle.prove_consistency(old, size, read) if 0 < old < size else []
    note = Checkpoint(origin, size, root or merkle.root_at(size, read)).sign(signer)
    return f"old {old}\n{proof_file.to_lines(proof)}\n".encode() + note


def send(served, body, path="/add-checkpoint"):
    with closing(http.client.HTTPConnection(served["url"].removeprefix("http://"))) as connection:
        connection.request("POST" if body else "GET", path, body)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers["Content-Type"]


@pytest.fixture
def log_trust(tmp_path):
    root = Signer("example/log/root", bytes(32))
    (tmp_path / "trust").write_text(f"log {LOG.verifier.vkey}\nroot {root.verifier.vkey}\n")
    return tmp_path / "trust"


@pytest.fixture
def run(ledger, greeting):
    return lambda on=ledger, **options: on(
        "run", greeting, "--model", "scripted/reference", **options
    )


def test_the_witness_keeps_to_the_protocol_across_a_restart(tmp_path, log_trust):
    latest = f"/{sha256(b'example/log').hexdigest()}/checkpoint"
    with witness(tmp_path / "w", log_trust) as served:
        assert send(served, None, latest)[0] == 404
        assert send(served, request(0, 0, root=bytes(32)))[0] == 422
        status, line, _ = send(served, request(0, 5))
    assert status == 200

    # Checked from the specification's words, with none of our own code.
    dash, name, encoded = line.split(" ")
    signature, typed_key = b64decode(encoded), b64decode(served["vkey"].split("+", 2)[2])
    assert (dash, name, typed_key[0]) == ("—", "w", 4)
    assert signature[:4] == sha256(b"w\n" + typed_key).digest()[:4]
    text = request(0, 5).split(b"\n\n")[1] + b"\n"
    message = b"cosignature/v1\ntime %d\n" % int.from_bytes(signature[4:12]) + text
    Ed25519PublicKey.from_public_bytes(typed_key[1:]).verify(signature[12:], message)

    with witness(tmp_path / "w", log_trust) as again:
        assert again["vkey"] == served["vkey"]
        assert (
            send(again, None, latest)[1] == request(0, 5).decode().removeprefix("old 0\n\n") + line
        )
        assert send(again, request(0, 9)) == (409, "5\n", "text/x.tlog.size")
        for body, status in [
            (request(5, 9, root=bytes(32)), 422),
            (request(5, 5, root=bytes(32)), 422),
            (request(5, 3), 400),
            (b"old 05\n\n", 400),
            (b"\xff", 400),
            (bytes(100_000), 413),
            (request(5, 9, signer=Signer("example/log", b"x" * 32)), 403),
            (request(5, 9, origin="other"), 404),
            (request(5, 5), 200),
            (request(5, 9), 200),
        ]:
            assert send(again, body)[0] == status, body[:40]


def test_of_many_requests_at_once_from_one_size_exactly_one_is_cosigned(tmp_path, log_trust):
    with witness(tmp_path / "w", log_trust) as served, ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda size: send(served, request(0, size)), range(1, 33)))
    (winner,) = [size for size, answer in enumerate(answers, 1) if answer[0] == 200]
    assert {answer[1] for answer in answers if answer[0] != 200} == {f"{winner}\n"}


def test_a_quorum_in_the_auditors_trust_file_decides(ledger, stranger, run, tmp_path):
    plain = ledger.trust_file().rename(tmp_path / "plain")
    with witness(tmp_path / "a", plain) as a, witness(tmp_path / "b", plain) as b:
        with witness(tmp_path / "c", plain) as c:
            pass
        lines = [w["trust_line"] for w in (a, b, c)]
        enlist(ledger, *lines, "group two 2 a b c", "quorum two")
        assert "witness c cannot be reached" in run().stderr
        assert ledger.json("audit", "latest")["levels"][-1] == "witnessed"
        bundle = ledger.export()
        ledger("export", "latest", "--format", "receipt", "-o", receipt := tmp_path / "receipt")
    strict = tmp_path / "strict"
    strict.write_text(
        "\n".join([plain.read_text(), *lines, "group every all a b c", "quorum every"])
    )
    for file in (bundle, receipt):
        assert (
            stranger.json("verify", file, "--trust", ledger.trust_file())["levels"][-1]
            == "witnessed"
        )
        assert "witnessed" not in stranger.json("verify", file, "--trust", plain)["asked"]
        assert "2 of your 3" in stranger("verify", file, "--trust", strict, exits=3).stdout

    run()
    assert codes(ledger.json("audit", "latest", exits=3)) == {("witnessed", "no_quorum")}
    ledger("cosign", exits=3)


def test_a_witness_has_the_plan_before_the_first_request(ledger, greeting, server, tmp_path):
    with witness(tmp_path / "w", ledger.trust_file()) as served:
        enlist(ledger, served["trust_line"], "quorum w")
        origin, sizes = ledger.json("keys", "trust")["origin"], []
        latest = f"/{sha256(origin.encode()).hexdigest()}/checkpoint"
        server.answer = lambda _: (
            sizes.append(send(served, None, latest)[1].split("\n")[1]) or says()
        )
        ledger("run", greeting, *server.options)
    assert (
        int(sizes[0]) > ledger.query("select idx from events where type = 'run.planned'")[0]["idx"]
    )


def test_an_auditor_follows_an_honest_log_in_any_order(ledger, stranger, run):
    bundles = [run() and ledger.export() for _ in range(3)]
    verify = "--trust", ledger.trust_file()
    stranger("verify", bundles[1], *verify)
    assert "older view" in stranger("verify", bundles[0], *verify).stdout
    stranger("verify", bundles[2], *verify)
    stranger("verify", bundles[2], *verify)


def test_a_publisher_can_prove_its_way_back_to_any_checkpoint(ledger, stranger, run, home):
    run()
    stranger("verify", ledger.export(), "--trust", ledger.trust_file())
    with home.database.transaction(write=True) as db:
        (size,) = db.execute("DELETE FROM checkpoints RETURNING size").fetchone()
    run()
    verify = "--trust", ledger.trust_file()
    assert f"--since {size}" in stranger("verify", ledger.export(), *verify, exits=3).stdout
    stranger("verify", ledger.export("latest", "--since", size), *verify)


def test_a_backup_made_while_a_run_goes_on_audits_and_takes_no_events(
    ledger, run, greeting, server, tmp_path
):
    server.script = [runs("true")] * 5
    process = ledger.start("run", greeting, *server.options, "-k", 300, "--concurrency", 4)
    wait_until(lambda: len(server.received) > 20)
    ledger("backup", tmp_path / "backup")
    assert process.poll() is None
    process.terminate()
    process.communicate()
    assert "exists" in ledger.error("backup", tmp_path / "backup")

    for copy in (Ledger(tmp_path / "backup"), Ledger(tmp_path / "backup", own_machine=True)):
        assert len(copy.json("audit", "--all", "--every-signature")["unfinished"]) == 1
        assert "it is a backup" in run(copy, exits=70).stderr


def test_a_ledger_put_back_from_an_old_copy_refuses_until_its_owner_explains(
    ledger, stranger, run, tmp_path
):
    run()
    shutil.copytree(ledger.home, tmp_path / "old")
    assert "not halted" in ledger.error("recover", "--reason", "nothing")
    run()
    shutil.rmtree(ledger.home)
    shutil.copytree(tmp_path / "old", ledger.home)
    assert codes(ledger.json("audit", "latest", exits=1)) == {("intact", "rolled_back")}
    assert "ledger recover" in run(exits=70).stderr
    assert len(ledger.json("runs")) == 1

    ledger("recover", "--reason", "the disk failed")
    run()
    assert "log restored: the disk failed" in ledger("audit", "--all").stdout
    ledger("export", "latest", "--format", "receipt", "-o", tmp_path / "receipt")
    assert "the disk failed" in stranger("verify", tmp_path / "receipt", exits=3).stdout
    assert (
        "the disk failed"
        in stranger("verify", ledger.export(), "--trust", ledger.trust_file()).stdout
    )


def test_on_a_new_machine_it_is_the_witness_that_halts_an_old_copy(ledger, run, tmp_path):
    with witness(tmp_path / "w", ledger.trust_file()) as served:
        enlist(ledger, served["trust_line"], "quorum w")
        restored = Ledger(tmp_path / "restored", own_machine=True)
        shutil.copytree(ledger.home, restored.home)
        run()
        assert "witness w has seen" in restored.error("keys", "rotate", "runner", exits=70)
        assert "witness w has seen" in run(restored, exits=70).stderr
        assert restored.json("runs") == []
        restored("recover", "--reason", "moved without the last run")
        assert "warning: witness w has seen" in run(restored).stderr


def test_a_restore_that_lost_nothing_does_not_excuse_a_later_one(ledger, run, tmp_path):
    with witness(tmp_path / "w", ledger.trust_file()) as served:
        enlist(ledger, served["trust_line"], "quorum w")
        (ledger.home / "HALTED").write_text("it is a backup")
        ledger("recover", "--reason", "moved")
        old = Ledger(tmp_path / "old", own_machine=True)
        shutil.copytree(ledger.home, old.home)
        run()
        assert "witness w has seen" in run(old, exits=70).stderr
