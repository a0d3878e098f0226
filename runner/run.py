"""One sitting of a run: from its plan, or from where it was left, to its close."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.plan import Episode
from evalledger.ledger.recorder import Stream
from evalledger.runner.budget import Meter
from evalledger.runner.episode import Frozen, Player


class Job(NamedTuple):
    episode: Episode
    attempt: int
    load: Callable[[], Frozen] | None = None
    """For an attempt whose agent had ended. It is checked, and not played again."""


class Observer(Protocol):
    def began(self, run: str, episodes: int, done: int) -> None: ...
    def warn(self, what: str) -> None: ...
    def started(self, episode: Episode, meter: Meter) -> None: ...
    def finished(self, episode: Episode, end: ev.End, verdicts: dict[str, bool | None]) -> None: ...


async def finish_run(
    player: Player,
    planner: Stream,
    jobs: Sequence[Job],
    concurrency: int,
    earlier: Sequence[ev.StreamHead],
    observer: Observer,
) -> None:
    """Does the jobs and closes the run. `earlier` are the streams of earlier sittings.

    The first error stops every episode and leaves the run open, to be resumed.
    """
    recorder = player.recorder
    queue = iter(jobs)
    try:
        async with asyncio.TaskGroup() as slots:
            for _ in range(min(concurrency, len(jobs))):
                slots.create_task(_work_through(queue, player, observer))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    planner.add(await player.client.identify())
    heads = sorted([*earlier, *recorder.heads()], key=lambda head: head.stream)
    planner.add(ev.RunClosed(tuple(heads)))
    await recorder.commit(planner)


async def _work_through(queue: Iterator[Job], player: Player, observer: Observer) -> None:
    for episode, attempt, load in queue:
        meter = Meter(episode.task.budget)
        observer.started(episode, meter)
        frozen = load() if load else await player.play(episode, attempt, meter)
        verdicts = {}
        if frozen.end not in ev.UNMEASURED_ENDS:
            decision = await player.check(episode, attempt, frozen)
            verdicts = {check: ruling.passed for check, ruling in decision.verdicts.items()}
        observer.finished(episode, frozen.end, verdicts)
