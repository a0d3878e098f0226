"""What all of a server's requests share."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

import anyio

from evalledger.api.figures import Document
from evalledger.ledger.catalogue import Catalogue
from evalledger.ledger.errors import LedgerError
from evalledger.ledger.home import Home
from evalledger.ledger.ingest import Ingest
from evalledger.ledger.keeper import Here
from evalledger.ledger.projections.objectives import Objective

T = TypeVar("T")

MOST_WAITING = 16


class Busy(LedgerError):
    pass


class Service:
    def __init__(
        self,
        home: Home,
        url: str,
        warn: Callable[[str], None],
        objectives: Sequence[Objective] = (),
        owner_token: str | None = None,
    ) -> None:
        """`owner_token` reads everything, for as long as this process lives."""
        self.home, self.url, self.warn = home, url, warn
        self.objectives, self.owner_token = objectives, owner_token
        self.origin = home.keys.trust().origin
        self.writing = threading.Lock()
        self.catalogue, self.ingest = Catalogue(home), Ingest(home, self.writing)
        self.standing: Document | None = None
        """Of the objectives, when they were last evaluated."""
        self.surveyed = asyncio.Event()
        self.stopping = False
        self.followers = 0
        # Threads of their own, so that no crowd of readers holds up a producer.
        self._producing, self._heavy = anyio.CapacityLimiter(8), anyio.CapacityLimiter(1)

    async def for_producer(self, work: Callable[[], T]) -> T:
        return await anyio.to_thread.run_sync(work, limiter=self._producing)

    async def in_turn(self, work: Callable[[], T]) -> T:
        """Work that anyone may ask for, and that takes as long as a run is large."""
        if self._heavy.statistics().tasks_waiting >= MOST_WAITING:
            raise Busy("The server has too much of this to do.", "Try again in a moment.")
        return await anyio.to_thread.run_sync(work, limiter=self._heavy)

    def cosign(self) -> None:
        for problem in Here(self.home).cosign():
            self.warn(problem)
