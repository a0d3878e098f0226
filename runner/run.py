"""One sitting of a run: its episodes, and its close."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from evalledger.ledger.decision import Decision
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.plan import Episode
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.runner.budget import Meter
from evalledger.runner.cancellation import all_of
from evalledger.runner.episode import Frozen


class Job(NamedTuple):
    episode: Episode
    attempt: int
    load: Callable[[], Frozen] | None = None
    """For an attempt whose agent had ended. It is checked, and not played again."""


class Plays(Protocol):
    async def play(self, episode: Episode, attempt: int, meter: Meter) -> Frozen: ...
    async def check(self, episode: Episode, attempt: int, frozen: Frozen) -> Decision: ...


class Observer(Protocol):
    def began(self, run: str, episodes: int, done: int) -> None: ...
    def warn(self, what: str) -> None: ...
    def started(self, episode: Episode, meter: Meter) -> None: ...
    def finished(self, episode: Episode, end: ev.End, verdicts: dict[str, bool | None]) -> None: ...
    def judged(self, episode: Episode, judging: ev.Judging, done: int, episodes: int) -> None: ...


async def play_all(
    players: Mapping[str, Plays], jobs: Sequence[Job], concurrency: int, observer: Observer
) -> None:
    """`players` are by kind of task. The first error stops them all, and leaves the run open."""
    queue = iter(jobs)
    await all_of(
        _work_through(queue, players, observer) for _ in range(min(concurrency, len(jobs)))
    )


async def close_run(recorder: Recorder, planner: Stream, earlier: Sequence[ev.StreamHead]) -> None:
    """`earlier` are the streams of earlier sittings."""
    heads = sorted([*earlier, *recorder.heads()], key=lambda head: head.stream)
    planner.add(ev.RunClosed(tuple(heads)))
    await recorder.commit(planner)


async def _work_through(
    queue: Iterator[Job], players: Mapping[str, Plays], observer: Observer
) -> None:
    for episode, attempt, load in queue:
        player, meter = players[episode.task.kind], Meter(episode.task.budget)
        observer.started(episode, meter)
        frozen = load() if load else await player.play(episode, attempt, meter)
        verdicts = {}
        if frozen.end not in ev.UNMEASURED_ENDS:
            decision = await player.check(episode, attempt, frozen)
            verdicts = {check: ruling.passed for check, ruling in decision.verdicts.items()}
        observer.finished(episode, frozen.end, verdicts)
