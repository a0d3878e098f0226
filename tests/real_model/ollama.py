"""The tests' private Ollama: where it lives, and how to run it."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MODEL = "smollm2-terminal"

HOME = Path(__file__).resolve().parents[2] / ".tools" / "ollama"
PREFIX = HOME / "env"
BINARY = PREFIX / "bin" / "ollama"
LOG = HOME / "serve.log"

START_SECONDS = 60


@dataclass(frozen=True)
class Server:
    url: str

    @property
    def environment(self) -> dict[str, str]:
        """Keeps the server and its client away from the user's own Ollama and its settings."""
        return {
            "PATH": os.defpath,
            "HOME": str(HOME),
            "OLLAMA_MODELS": str(HOME / "models"),
            "OLLAMA_HOST": self.url,
            "OLLAMA_NO_CLOUD": "1",
        }

    def get(self, path: str) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.url + path, timeout=START_SECONDS) as response:
            return json.load(response)

    def digest(self) -> str | None:
        """The digest of the test model, or None if it has not been created."""
        digests = {model["name"]: model["digest"] for model in self.get("/api/tags")["models"]}
        return digests.get(f"{MODEL}:latest")


@contextmanager
def serve() -> Iterator[Server]:
    """Runs `ollama serve` on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Server(f"http://127.0.0.1:{probe.getsockname()[1]}")
    with LOG.open("wb") as log:
        process = subprocess.Popen(
            [BINARY, "serve"], env=server.environment, stdout=log, stderr=subprocess.STDOUT
        )
    try:
        _wait_until_ready(server, process)
        yield server
    finally:
        process.terminate()  # Ollama stops its model runners on SIGTERM, but not on SIGKILL.
        try:
            process.wait(timeout=30)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _wait_until_ready(server: Server, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            server.get("/api/version")
        except OSError:
            time.sleep(0.05)
        else:
            return
    raise RuntimeError(f"Ollama did not start:\n{LOG.read_text(errors='replace')}")
