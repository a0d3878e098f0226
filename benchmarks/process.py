"""Times one whole process."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"


class BenchmarkError(Exception):
    """Something failed or skipped its work, so there is no timing."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int  # resident, in the process or its largest child
    stdout: bytes


def timed(command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Timing:
    # Files, not pipes: nothing here wakes up to read while the clock runs.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            tail = (out.read()[-2000:] + err.read()[-2000:]).decode(errors="replace").rstrip()
            raise BenchmarkError(f"`{shlex.join(command)}` exited {process.returncode}:\n{tail}")
        return Timing(seconds, usage.ru_maxrss * 1024, out.read())
