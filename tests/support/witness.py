"""Runs the real `ledger witness` on loopback."""

import json
from contextlib import contextmanager

from tests.support.command import Ledger


@contextmanager
def witness(folder, trust_file, port=0):
    options = "--name", folder.name, "--trust", trust_file, "--port", port, "--json"
    process = Ledger(folder, own_machine=True).start("witness", *options)
    try:
        line = process.stdout.readline()
        assert line, process.stderr.read()
        yield json.loads(line)
    finally:
        process.terminate()
        assert "Traceback" not in process.communicate()[1]


def enlist(ledger, *lines):
    with (ledger.home / "keys/trust").open("a") as file:
        file.write("".join(f"{line}\n" for line in lines))
