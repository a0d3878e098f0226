"""Work that Ctrl-C must not cut in half, and work that stops together."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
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


async def all_of(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """The first error cancels the rest, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(one) for one in work]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]
