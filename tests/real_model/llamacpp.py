"""The tests' private llama.cpp: where it lives, and how to run it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.real_model import servers

MODEL = "smollm2-terminal"
CONTEXT_TOKENS = 1024

HOME = servers.TOOLS / "llamacpp"
PREFIX = HOME / "env"
BINARY = PREFIX / "bin" / "llama-server"
QUANTIZE = PREFIX / "bin" / "llama-quantize"
GGUF = HOME / "smollm2.gguf"

TOOLS_TEMPLATE = Path(__file__).with_name("tools.jinja")


@contextmanager
def serve(template: Path | None = TOOLS_TEMPLATE) -> Iterator[str]:
    """Runs `llama-server` on a free loopback port. With no template it uses the model's own."""
    port = servers.free_port()
    command = [
        *(BINARY, "--model", GGUF, "--alias", MODEL, "--host", "127.0.0.1", "--port", str(port)),
        # One slot, so that every test finds the prompt of the one before in its cache.
        *("--parallel", "1", "--ctx-size", str(CONTEXT_TOKENS), "--threads", "2"),
        *(("--chat-template-file", template) if template else ()),
    ]
    environment = {"PATH": os.defpath, "HOME": str(HOME)}
    log = HOME / f"{template.stem if template else 'stock'}.log"
    url = f"http://127.0.0.1:{port}"
    with servers.running(command, environment, log, f"{url}/health"):
        yield url
