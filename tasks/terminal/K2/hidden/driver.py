"""Makes the calls listed on stdin, and prints one line for each. It is never told what to expect.

The task works out the expected lines with this same `outcome`, outside the sandbox.
"""

import contextlib
import importlib
import io
import json
import numbers
import os
import runpy
import sys
from datetime import date

LONGEST_LINE = 4000


def outcome(call, names):
    try:
        return repr(plain(eval(call, {"date": date}, names)))
    except ValueError:
        return "raises ValueError"
    except (Exception, SystemExit) as error:
        return f"raises {error!r}"


def plain(value):
    """Values that a test would find equal are written the same."""
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, numbers.Number) and value == int(value):
        return value if isinstance(value, bool) else int(value)
    return value


def command(timesheet):
    """What `python3 -m shiftpay` prints."""
    sys.argv = ["shiftpay", "/tmp/timesheet.txt"]
    with open(sys.argv[1], "w", encoding="utf-8") as file:
        file.write(timesheet)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            runpy.run_module("shiftpay", run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise
    return printed.getvalue()


class Names(dict):
    def __missing__(self, name):
        return importlib.import_module(f"shiftpay.{name}")


def main():
    calls = json.load(sys.stdin)
    # A stray print in the package must not be taken for a result.
    with open(os.dup(1), "w", encoding="utf-8") as results:
        os.dup2(2, 1)
        sys.path.append("/workspace")
        names = Names(command=command, date=date)
        for call in calls:
            line = outcome(call, names)[:LONGEST_LINE].replace("\n", " ")
            print(line, file=results, flush=True)


if __name__ == "__main__":
    main()
