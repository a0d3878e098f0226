"""Adds up what replies used. The runner keeps its caps by it, and reports derive from it."""

from dataclasses import dataclass, field

from evalledger.ledger.format.events import ModelResponded
from evalledger.ledger.format.plan import Prices


@dataclass
class Usage:
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_cached: int = 0
    unreported: int = 0
    """Replies that did not give their tokens."""
    ms: list[int] = field(default_factory=list)
    first_token_ms: list[int] = field(default_factory=list)

    def add(self, reply: ModelResponded) -> "Usage":
        self.unreported += reply.tokens_in is None or reply.tokens_out is None
        self.tokens_in += reply.tokens_in or 0
        self.tokens_out += reply.tokens_out or 0
        self.tokens_cached += min(reply.tokens_cached or 0, reply.tokens_in or 0)
        self.ms.append(reply.ms)
        if reply.first_token_ms is not None:
            self.first_token_ms.append(reply.first_token_ms)
        return self

    def cost(self, prices: Prices | None) -> float | None:
        """In millionths. None without prices, or if any reply's tokens are unknown."""
        if prices is None or self.unreported:
            return None
        fresh = (self.tokens_in - self.tokens_cached) * prices.input
        return (fresh + self.tokens_cached * prices.cached + self.tokens_out * prices.output) / 1e6
