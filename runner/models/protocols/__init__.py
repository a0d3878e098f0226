"""The wire protocols. Each module has the same few functions, which `Api` names."""

from collections.abc import Sequence
from typing import Protocol

from evalledger.runner.models.client import Call, Message, Reply
from evalledger.runner.models.protocols import chat, messages, ollama, responses
from evalledger.runner.models.protocols.wire import Sampling


class Api(Protocol):
    PATH: str

    def parameters(self, sampling: Sampling) -> Message:
        """Under this protocol's names. Raises Unsupported for one that it has no name for."""

    def opening(
        self, settings: Message, stream: bool, system: str, prompt: str, tools: list[Message]
    ) -> Message:
        """`settings` are the model and its parameters; `tools` are in Chat Completions' form."""

    def results(self, results: Sequence[tuple[Call, str]]) -> list[Message]: ...

    def assemble(self, raw: bytes) -> bytes:
        """A stream as the one reply that it adds up to; anything else as it is. Raises Failure."""

    def read(self, whole: bytes, turn: int) -> Reply:
        """Raises Failure."""


APIS: dict[str, Api] = {
    "chat": chat,
    "responses": responses,
    "messages": messages,
    "ollama": ollama,
}
