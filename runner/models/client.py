"""What the agent loop needs from a model, whatever protocol its server speaks."""

from typing import Any, NamedTuple, Protocol

from evalledger.ledger.format.events import FailureKind, ModelIdentified

Message = dict[str, Any]


class Call(NamedTuple):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    made_up_id: bool


class Reply(NamedTuple):
    model: str | None
    text: str
    reasoning: str
    calls: list[Call]
    truncated: bool
    tokens_in: int | None
    tokens_out: int | None
    message: Message
    """The reply as later requests replay it."""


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

    def envelope(self, tools: list[Message]) -> Message:
        """A request without its messages."""

    def tool_message(self, call: Call, result: str) -> Message: ...

    def parse(self, raw: bytes, turn: int) -> Reply:
        """Raises Failure."""

    async def send(self, request: bytes, task: str) -> bytes:
        """Returns the reply's exact bytes, less any API key. Raises Failure."""

    async def identify(self) -> ModelIdentified:
        """Asks the server about its model, with no completion. Raises Unmeasurable."""

    async def aclose(self) -> None: ...
