"""Watches forbidden files from the host. inotify sees an open however it is spelled."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager

from evalledger.ledger.errors import MachineFault
from evalledger.runner.sandbox.jail import Jail


@contextmanager
def watching(
    jail: Jail, paths: Collection[str], opened: Callable[[str], None]
) -> Iterator[Callable[[], None]]:
    """Calls `opened` once for each decoy that is opened. Yields a way to look at once."""
    if not paths:
        yield lambda: None
        return
    from inotify_simple import INotify, flags  # It exists on Linux alone.

    with ExitStack() as stack:
        try:
            inotify = stack.enter_context(INotify())
            mask = flags.OPEN | flags.ONESHOT
            watched = {inotify.add_watch(f"{jail.root}{path}", mask): path for path in paths}
        except OSError as error:
            raise MachineFault(
                f"The task's forbidden files cannot be watched: {error.strerror}.",
                "Lower --concurrency, or raise fs.inotify.max_user_instances.",
            ) from error

        def report() -> None:
            for event in inotify.read(timeout=0):
                if event.mask & flags.OPEN:
                    opened(watched[event.wd])

        loop = asyncio.get_running_loop()
        loop.add_reader(inotify.fileno(), report)
        stack.callback(report)
        stack.callback(loop.remove_reader, inotify.fileno())
        yield report
