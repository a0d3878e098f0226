import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import pytest

from tests.real_model import llamacpp, ollama, runs, servers


def _missing(what: str) -> NoReturn:
    message = f"{what} is not in {servers.TOOLS}; `make test` installs it"
    if os.environ.get("CI"):
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


@pytest.fixture
def task(tmp_path: Path) -> Path:
    return runs.two_turn_task(tmp_path / "task")


@pytest.fixture(scope="session")
def ollama_server() -> Iterator[ollama.Server]:
    """A real Ollama on loopback that serves `ollama.MODEL` and `ollama.Q4_MODEL`."""
    if not ollama.BINARY.exists():
        _missing("Ollama")
    with ollama.serve() as server:
        for name in ollama.MODEL, ollama.Q4_MODEL:
            if server.digest(name) is None:
                _missing(f"The model {name}")
        yield server


@pytest.fixture
def spare_name(ollama_server: ollama.Server) -> Iterator[str]:
    """A second name for `ollama.MODEL`, which a test may point at other weights."""
    name = f"spare-{secrets.token_hex(4)}"
    ollama_server.command("cp", ollama.MODEL, name)
    yield name
    ollama_server.command("rm", name)


@pytest.fixture(scope="session")
def llamacpp_installed() -> None:
    if not (llamacpp.BINARY.exists() and llamacpp.GGUF.exists()):
        _missing("llama.cpp, or its model,")


@pytest.fixture(scope="session")
def llamacpp_url(llamacpp_installed: None) -> Iterator[str]:
    """A real llama.cpp on loopback that serves `llamacpp.MODEL`, with tools."""
    with llamacpp.serve() as url:
        yield url
