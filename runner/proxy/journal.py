"""What the relay needs from whoever keeps the record."""

from typing import NamedTuple, Protocol

from evalledger.runner.models.client import Answer, Failure


class Asked(NamedTuple):
    """A request, less the caller's keys."""

    method: str
    path: str
    body: bytes
    api: str | None
    model: str | None
    stream: bool


class Entry(Protocol):
    """One exchange in the record. Both methods raise LedgerError if it cannot be written."""

    async def durable(self) -> None:
        """Returns once the request is."""

    async def end(self, outcome: Answer | Failure, seconds: float) -> None:
        """Called once, whatever happened."""


class Journal(Protocol):
    def begin(self, asked: Asked) -> Entry:
        """Raises LedgerError or OSError."""
