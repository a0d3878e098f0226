"""What the relay needs from whoever keeps the record."""

from typing import NamedTuple, Protocol

from evalledger.runner.models.client import Answer, Failure, Reply


class Asked(NamedTuple):
    """A request, less the caller's keys."""

    method: str
    path: str
    body: bytes
    api: str | None
    model: str | None
    stream: bool


class Broken(Failure):
    """A reply that was cut or cannot be read. `signs` is what it showed of who wrote it."""

    def __init__(self, failure: Failure, signs: Reply) -> None:
        super().__init__(failure.kind, failure.detail, failure.status)
        self.signs = signs


class Entry(Protocol):
    """One exchange in the record. Both methods raise LedgerError if it cannot be written."""

    async def durable(self) -> None:
        """Returns once the request is."""

    async def end(self, outcome: Answer | Failure, seconds: float) -> None:
        """Called once, whatever happened."""


class Journal(Protocol):
    def begin(self, asked: Asked) -> Entry:
        """Raises LedgerError or OSError."""
