"""The tests' private Ollama: where it lives, and how to run it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.real_model import servers

MODEL = "smollm2-terminal"
Q4_MODEL = "smollm2-terminal-q4"

HOME = servers.TOOLS / "ollama"
PREFIX = HOME / "env"
BINARY = PREFIX / "bin" / "ollama"
LOG = HOME / "serve.log"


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
        return servers.get(self.url + path)

    def command(self, *arguments: str, cwd: Path | None = None) -> str:
        """Runs `ollama ARGUMENTS` against this server, and returns what it prints."""
        done = subprocess.run(
            [BINARY, *arguments], cwd=cwd, env=self.environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"ollama {arguments[0]} failed; see {LOG}\n{done.stderr[-2000:]}")
        return done.stdout

    def digest(self, name: str = MODEL) -> str | None:
        """The digest of a model, or None if it has not been created."""
        digests = {model["name"]: model["digest"] for model in self.get("/api/tags")["models"]}
        return digests.get(f"{name}:latest")


@contextmanager
def serve() -> Iterator[Server]:
    """Runs `ollama serve` on a free loopback port."""
    server = Server(f"http://127.0.0.1:{servers.free_port()}")
    with servers.running([BINARY, "serve"], server.environment, LOG, f"{server.url}/api/version"):
        yield server
