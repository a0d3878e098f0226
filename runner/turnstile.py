"""Keeps the harness's own work out of the model's measured time, when many episodes run at once."""

import asyncio

_WIDTH = 2
_CROWD = 16


class Turnstile:
    """Lets only a few episodes go on in each pass of the event loop.

    Between passes the loop reads its sockets. So a reply is timed when it arrives, and not after a
    hundred others have been parsed, signed and stored.
    """

    def __init__(self, concurrency: int = 1) -> None:
        self._places = asyncio.Semaphore(_WIDTH) if concurrency > _CROWD else None

    async def passed(self) -> None:
        if self._places:
            async with self._places:
                await asyncio.sleep(0)
