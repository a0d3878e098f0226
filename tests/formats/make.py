"""Writes the fixtures of format 1: `python -m tests.formats.make`.

Once a version is released, its fixtures are never written again.
"""

import os
import shutil
import tempfile
import threading
from pathlib import Path

from tests.support.command import Ledger
from tests.support.model_server import ModelServer, Response, runs
from tests.support.witness import enlist, witness

FOLDER = Path(__file__).parent / "1"


def make(scratch):
    os.environ["LEDGER_STATE"] = str(scratch / "state")
    ledger = Ledger(scratch / "home")
    with (
        witness(scratch / "witness.example", ledger.trust_file()) as served,
        ModelServer() as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        enlist(ledger, served["trust_line"], "quorum witness.example")
        ledger("run", "terminal", "--task", "K2", "--model", "scripted/edits-tests", exits=1)
        ledger("retract", "latest", "--reason", "It shows a retraction.")
        ledger("keys", "rotate", "runner", "issuer")

        # The server is a script too, and its model's name says so.
        server.script = [runs("printf '\\377'; echo erase-$((6*7))", model="scripted-server")]
        options = "--model", "compat/scripted-server", *server.options[2:]
        server.answer = lambda request: Response("no key", 401)
        ledger("run", "terminal", "--task", "K2", *options, exits=2)
        server.answer = lambda request: server.script[0]
        ledger("resume", "latest")
        ledger("redact", "latest", "--text", "erase-42", "--reason", "It shows a redaction.")

        ledger("run", "terminal", "--task", "K2", "--model", "scripted/reference")
        ledger("export", "latest", "-o", FOLDER / "bundle.zip")
        ledger("export", "latest", "--format", "receipt", "-o", FOLDER / "receipt.json")
    trust = ledger("keys", "trust").stdout.replace(f" {served['url']}", "")
    (FOLDER / "ledger/keys").mkdir(parents=True)
    (FOLDER / "ledger/keys/trust").write_text(trust)  # Reading needs no private key.
    shutil.copy(ledger.home / "ledger.sqlite", FOLDER / "ledger")


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as name:
        make(Path(name))
