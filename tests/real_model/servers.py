"""What the tests' real model servers have in common."""

import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

TOOLS = Path(__file__).resolve().parents[2] / ".tools"

START_SECONDS = 60


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def get(url: str) -> Any:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=START_SECONDS) as response:
        return json.load(response)


@contextmanager
def running(
    command: Sequence[str | Path], environment: dict[str, str], log: Path, ready_url: str
) -> Iterator[None]:
    """Starts a server, waits until it answers at `ready_url`, and stops it afterwards."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        if not _becomes_ready(process, ready_url):
            raise RuntimeError(f"{command[0]} did not start:\n{log.read_text(errors='replace')}")
        yield
    finally:
        process.terminate()  # Ollama stops its model runners on SIGTERM, but not on SIGKILL.
        try:
            process.wait(timeout=30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _becomes_ready(process: subprocess.Popen[bytes], url: str) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            get(url)
        except OSError:
            time.sleep(0.05)
        else:
            return True
    return False
