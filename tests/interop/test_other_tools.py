"""Tools that we did not write accept our output, and refuse it once it is changed."""

import json
import os
import subprocess
from base64 import b64decode, b64encode
from pathlib import Path

import pytest
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

from evalledger.ledger.crypto import merkle, proof_file
from evalledger.ledger.format.events import FaultInjected
from tests.support.forge import Forge
from tests.support.service import lying, serving
from tests.support.witness import enlist, witness

GO_SOURCES = Path("/usr/share/gocode")


@pytest.fixture
def receipt(ledger, greeting, tmp_path):
    """Of a run that is not the log's last, under a checkpoint that carries a cosignature."""
    with witness(tmp_path / "w", ledger.trust_file()) as served:
        enlist(ledger, served["trust_line"], "quorum w")
        run = ledger.json("run", greeting, "--model", "scripted/reference")["run_id"]
        ledger("run", greeting, "--model", "scripted/noop")
        ledger("export", run, "--format", "receipt", "-o", tmp_path / "receipt.json")
    return tmp_path / "receipt.json"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    if not (GO_SOURCES / "src/golang.org/x/mod").exists() and not os.environ.get("CI"):
        pytest.skip("Go and its x/mod are not installed; `make test` installs them")
    folder = tmp_path_factory.mktemp("go")
    offline = {"GO111MODULE": "off", "GOPATH": str(GO_SOURCES), "GOCACHE": str(folder / "cache")}

    def build(name):
        sources = (Path(__file__).with_name(f"{part}.go") for part in (name, "notes"))
        command = "/usr/bin/go", "build", "-o", folder / name, *sources
        subprocess.run(command, env={**offline, "CGO_ENABLED": "0"}, check=True)
        return folder / name

    return build


def test_gos_sumdb_verifies_the_served_log_from_its_tiles(build, ledger, home):
    program, vkey, forge = build("tiles"), home.keys.trust().logs[0].vkey, Forge(home)
    earlier, stream = home.writer.checkpoint.decode(), forge.start()
    forge.commit(stream, *[FaultInjected("timeout")] * 66_000)  # Enough for a third level of tiles.

    def check(url):
        return subprocess.run(
            [program, vkey, f"{url}/log", earlier], capture_output=True, text=True
        )

    def flipped(tile):
        return tile[:-1] + bytes([tile[-1] ^ 1])

    with serving(ledger) as server:
        assert check(server.url).stdout == "66010 entries\n"
        for path, complaint in ("tile/1/000", "inconsistent tile"), ("entries/001", "entry 511"):
            with lying(server, {path: flipped}) as url:
                assert complaint in check(url).stderr


def test_gos_sumdb_accepts_our_checkpoints_and_proofs(build, ledger, home, receipt):
    program = build("check")
    file = json.loads(receipt.read_text())
    earlier = json.loads(b64decode(file["payload"]))["predicate"]["checkpoint"]
    with home.reader() as log:
        proof = merkle.prove_consistency(int(earlier.split("\n")[1]), log.size(), log.hashes)

    def check(proof):
        vkey = ledger.json("keys", "trust")["logs"][0]
        command = program, vkey, receipt, earlier, proof_file.to_lines(proof)
        return subprocess.run(command, capture_output=True, text=True)

    assert check(proof).stdout == "7 entries\n"
    assert "invalid transparency proof" in check(proof[::-1]).stderr
    file["log"]["receipt"]["entry"] = b64encode(b"another entry").decode()
    receipt.write_text(json.dumps(file))
    assert "invalid transparency proof" in check(proof).stderr


def test_securesystemslib_accepts_our_receipts(ledger, receipt):
    (issuer,) = [key for key in ledger.json("keys", "list") if key["role"] == "issuer"]
    public = b64decode(issuer["vkey"].split("+", 2)[2])[1:].hex()
    key = SSlibKey(issuer["id"], "ed25519", "ed25519", {"public": public})
    for document in (
        json.loads(receipt.read_text()),
        *ledger.json("show", "latest")["receipts"].values(),
    ):
        envelope = Envelope.from_dict(document)
        assert list(envelope.verify([key], threshold=1)) == [issuer["id"]]
        assert json.loads(envelope.payload)["_type"] == "https://in-toto.io/Statement/v1"
        envelope.payload += b" "
        with pytest.raises(VerificationError):
            envelope.verify([key], threshold=1)
