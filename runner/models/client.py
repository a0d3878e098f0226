"""What the agent loop needs from a model, whatever protocol its server speaks."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from evalledger.ledger.format.events import FailureKind, ModelIdentified
from evalledger.ledger.format.plan import Episode

Message = dict[str, Any]


class Call(NamedTuple):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    made_up_id: bool


class Tokens(NamedTuple):
    read: int | None = None
    written: int | None = None
    cached: int | None = None
    """Of those read."""


class Reply(NamedTuple):
    model: str | None
    text: str
    reasoning: str
    calls: list[Call]
    truncated: bool
    tokens: Tokens
    replay: list[Message]
    """The reply as later requests hold it."""
    fallback: bool = False
    served_by: str | None = None
    """What stands behind the name, where a runtime says: weights, a deployment, a provider."""


class Answer(NamedTuple):
    raw: bytes
    """The server's exact bytes, less any API key."""
    reply: Reply
    first_token: float | None = None
    """In seconds, if it was streamed."""


class Patience(NamedTuple):
    seconds: float = math.inf
    """What is left of the model's time."""
    scale: float = 1
    """Of the limit on a stream's silence, for slow hardware."""


class Failure(Exception):
    def __init__(
        self,
        kind: FailureKind,
        detail: bytes,
        status: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(kind)
        self.kind, self.detail, self.status, self.retry_after = kind, detail, status, retry_after

    def __str__(self) -> str:
        said = " ".join(self.detail[:300].decode(errors="replace").split())
        return f"HTTP {self.status}: {said}" if self.status else said


class Client(Protocol):
    address: str
    """Where requests go, for messages."""
    drops_history: bool
    """The server may cut a request that does not fit, and not say so."""

    def opening(self, system: str, prompt: str, tools: list[Message]) -> Message:
        """The first request. Its last field is the list that later ones add to."""

    def results(self, results: Sequence[tuple[Call, str]]) -> list[Message]: ...

    async def ask(
        self, request: bytes, episode: Episode | None, turn: int, patience: Patience
    ) -> Answer:
        """One attempt. Raises Failure."""

    async def identify(self) -> ModelIdentified:
        """Asks the server about its model, with no completion. Raises Unmeasurable."""

    async def aclose(self) -> None: ...
