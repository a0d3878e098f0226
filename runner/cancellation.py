"""Work that Ctrl-C must not cut in half."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """A cancellation waits for the work, and is raised afterwards."""
    task, cancelled = asyncio.create_task(work), False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            cancelled = True
    result = task.result()
    if cancelled:
        raise asyncio.CancelledError
    return result


async def in_thread(work: Callable[[], T]) -> T:
    """A thread cannot be cancelled, so its descriptors must not be closed under it."""
    return await to_the_end(asyncio.to_thread(work))
