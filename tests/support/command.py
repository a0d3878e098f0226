"""Drives the real `ledger` command, in its own process."""

import json
import os
import re
import secrets
import subprocess
import sys
import time
from pathlib import Path

LEDGER = [sys.executable, "-m", "evalledger.api.cli"]


class Ledger:
    def __init__(self, home, own_machine=False):
        self.home = home
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("LEDGER_", "COMPAT_"))
        }
        state = f"{home}-state" if own_machine else os.environ["LEDGER_STATE"]
        self.env = {**inherited, "LEDGER_HOME": str(home), "LEDGER_STATE": state}

    def start(self, *arguments):
        return subprocess.Popen(
            [*LEDGER, *map(str, arguments)],
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, exits=0):
        process = self.start(*arguments)
        stdout, stderr = process.communicate("the harness's own stdin\n")
        assert "Traceback" not in stderr, stderr
        assert process.returncode == exits, f"exit {process.returncode}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(arguments, exits, stdout, stderr)

    def json(self, *arguments, exits=0):
        return json.loads(self(*arguments, "--json", exits=exits).stdout)

    def error(self, *arguments, exits=64):
        """The one message of a command that fails."""
        stderr = self(*arguments, exits=exits).stderr
        assert len(re.findall("^error:", stderr, re.I | re.M)) == 1, stderr
        return stderr

    def trust_file(self, *extra_lines):
        path = self.home.with_suffix(".trust")
        path.write_text("\n".join([self("keys", "trust").stdout, *extra_lines]))
        return path

    def export(self, run="latest", *options):
        path = self.home.with_suffix(f".{secrets.token_hex(4)}.zip")
        self("export", run, "-o", path, *options)
        return path

    def query(self, sql):
        return self.json("query", sql)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def on_host(marker):
    """The processes whose command line holds the marker."""

    def command_line(process):
        try:
            return (process / "cmdline").read_bytes()
        except OSError:
            return b""

    return [p for p in Path("/proc").glob("[0-9]*") if marker.encode() in command_line(p)]


def peak_megabytes(ledger, *arguments, exits=0):
    """Through a small process, since a child starts with its parent's peak."""
    measure = (
        f"import resource, subprocess, sys; assert subprocess.call(sys.argv[1:]) == {exits};"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, *LEDGER, *arguments]
    return int(subprocess.check_output(command, env=ledger.env).split()[-1]) / 1024
