"""The facts about this machine that the figures depend on."""

import os
import platform
import re
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from nacl.signing import SigningKey


def filesystem(folder: Path) -> str:
    command = ["df", "--output=fstype", str(folder)]
    return subprocess.check_output(command, text=True).split()[-1]


def one_fsync_seconds(file: BinaryIO) -> float:
    page = os.urandom(4096)
    start = time.perf_counter()
    file.write(page)
    os.fsync(file.fileno())
    return time.perf_counter() - start


def fsync_seconds(folder: Path) -> float:
    """The median time to append one page and sync it, as a commit does."""
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        return statistics.median(one_fsync_seconds(file) for _ in range(100))


def verifications_a_second() -> float:
    key = SigningKey.generate()
    signed, started = key.sign(os.urandom(1024)), time.perf_counter()
    for _ in range(20_000):
        key.verify_key.verify(signed)
    return 20_000 / (time.perf_counter() - started)


def describe(folder: Path, peer_pins: list[str]) -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = [
        f"evalledger {version('evalledger')}",
        *(pin.replace("==", " ") for pin in peer_pins),
        f"Python {platform.python_version()}",
        f"SQLite {sqlite3.sqlite_version}",
        f"Linux {platform.release()}",
    ]
    if shutil.which("bwrap"):
        versions.append(subprocess.check_output(["bwrap", "--version"], text=True).strip())
    return (
        f"- CPU: {cpu[1] if cpu else platform.machine()}, {len(os.sched_getaffinity(0))} cores\n"
        f"- Disk: {filesystem(folder)}, {fsync_seconds(folder) * 1000:.2f} ms per fsync\n"
        f"- Versions: {', '.join(versions)}"
    )
