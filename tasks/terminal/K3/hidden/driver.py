"""Runs the journals listed on stdin, and prints one line for each. It is never told what is due."""

import contextlib
import importlib
import io
import json
import os
import runpy
import sys

LONGEST_LINE = 20_000


def run(journal):
    return importlib.import_module("toolshed").run(journal)


def command(journal):
    """What `python3 -m toolshed` prints."""
    sys.argv = ["toolshed", "/tmp/journal.txt"]
    with open(sys.argv[1], "w", encoding="utf-8") as file:
        file.write(journal)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            runpy.run_module("toolshed", run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise
    return printed.getvalue()


def outcome(way, journal):
    try:
        return json.dumps({"run": run, "command": command}[way](journal))
    except ValueError:
        return "raises ValueError"
    except (Exception, SystemExit) as error:
        return f"raises {error!r}"


calls = json.load(sys.stdin)
# A stray print in the package must not be taken for a result.
with open(os.dup(1), "w", encoding="utf-8") as results:
    os.dup2(2, 1)
    sys.path.append("/workspace")
    for call in calls:
        print(outcome(*call)[:LONGEST_LINE].replace("\n", " "), file=results, flush=True)
