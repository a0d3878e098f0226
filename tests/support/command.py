"""Drives the real `ledger` command, in its own process."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

LEDGER = [sys.executable, "-m", "evalledger.api.cli"]


class Ledger:
    def __init__(self, home):
        self.home = home
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("LEDGER_", "COMPAT_"))
        }
        self.env = {**inherited, "LEDGER_HOME": str(home)}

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
