"""A circuit breaker that all of a run's episodes share, so that they do not amplify one outage."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.events import OUTAGES
from evalledger.runner.models.client import Failure

MAX_RETRY_AFTER_SECONDS = 300
FAILURES_TO_OPEN = 4
PAUSES = (2.0, 4.0, 8.0, 16.0, 30.0, 60.0)
"""Before each trial request while it is open. If the last fails too, the run stops."""


class Breaker:
    def __init__(self) -> None:
        self._failures = self._trials = 0
        self._quiet_until = 0.0
        self._last: Failure | None = None
        self._turnstile = asyncio.Lock()

    @property
    def is_open(self) -> bool:
        return self._failures >= FAILURES_TO_OPEN

    @asynccontextmanager
    async def passage(self) -> AsyncIterator[None]:
        """Waits until a request may be sent. While the breaker is open, one goes at a time."""
        await self._turnstile.acquire()
        trial = False
        try:
            while (wait := self._quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            if self._trials == len(PAUSES):
                raise Unmeasurable(
                    f"The model server failed {self._failures} times in a row, "
                    f"so nothing more is sent. Its last answer: {self._last}."
                )
            trial = self.is_open
        finally:
            if not trial:
                self._turnstile.release()
        try:
            yield
        except Failure as failure:
            if failure.kind != "deadline":  # That says nothing of the server, either way.
                self._note(failure if failure.kind in OUTAGES else None, trial)
            raise
        else:
            self._note(None, trial)
        finally:
            if trial:
                self._turnstile.release()

    def _note(self, outage: Failure | None, trial: bool) -> None:
        if outage is None:
            self._failures = self._trials = 0
            return
        self._failures, self._trials, self._last = self._failures + 1, self._trials + trial, outage
        pause = PAUSES[self._trials] if self.is_open and self._trials < len(PAUSES) else 0
        # What the server asks of one episode, it asks of all.
        if outage.retry_after is not None and self._trials < len(PAUSES):
            pause = min(outage.retry_after, MAX_RETRY_AFTER_SECONDS)
        self._quiet_until = max(self._quiet_until, time.monotonic() + pause)
