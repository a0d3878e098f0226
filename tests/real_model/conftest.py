import os
from collections.abc import Iterator
from typing import NoReturn

import pytest

from tests.real_model import ollama


def _missing(what: str) -> NoReturn:
    message = f"{what} is not in {ollama.HOME}; `make test` installs it"
    if os.environ.get("CI"):
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


@pytest.fixture(scope="session")
def ollama_server() -> Iterator[ollama.Server]:
    """A real Ollama on loopback that serves `ollama.MODEL`."""
    if not ollama.BINARY.exists():
        _missing("Ollama")
    with ollama.serve() as server:
        if server.digest() is None:
            _missing(f"The model {ollama.MODEL}")
        yield server
