"""Stops a run at its cap on tokens or cost."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evalledger.ledger.errors import Inconclusive
from evalledger.ledger.format.events import ModelResponded
from evalledger.ledger.format.plan import MICRO, Caps, Prices
from evalledger.ledger.format.usage import Usage


class Spending:
    def __init__(self, caps: Caps, prices: Prices | None, earlier: Usage) -> None:
        self._caps, self._prices, self._usage = caps, prices, earlier
        self._in_flight = 0
        self._idle = asyncio.Event()

    @property
    def has_replies(self) -> bool:
        return bool(self._usage.ms)

    def add(self, reply: ModelResponded) -> None:
        self._usage.add(reply)

    @asynccontextmanager
    async def request(self) -> AsyncIterator[None]:
        """At the cap, those in flight are awaited, so that all that was paid for is recorded."""
        if reached := self._reached():
            while self._in_flight:
                self._idle.clear()
                await self._idle.wait()
            raise Inconclusive(reached, "To go on, resume with a higher one or --no-caps.")
        self._in_flight += 1
        try:
            yield
        finally:
            self._in_flight -= 1
            self._idle.set()

    def _reached(self) -> str | None:
        tokens, cost, usage = self._caps.tokens, self._caps.cost, self._usage
        if (tokens or cost) and usage.unreported:
            return "The server does not report its tokens, so no cap can be kept."
        if tokens and (used := usage.tokens_in + usage.tokens_out) >= tokens:
            return f"The run has used {used:,} tokens, and its cap is {tokens:,}."
        if cost and (spent := usage.cost(self._prices) or 0) >= cost:
            return f"The run has cost {spent / MICRO:g}, and its cap is {cost / MICRO:g}."
        return None
