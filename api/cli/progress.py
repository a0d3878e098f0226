"""Shows a run's progress on stderr: live in a terminal, and a line an episode elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import TYPE_CHECKING

import click

from evalledger.api.inert import one_line
from evalledger.ledger.format.events import End, JudgeFailed, Judging
from evalledger.ledger.format.plan import Episode
from evalledger.runner.budget import Meter

if TYPE_CHECKING:
    from rich.console import RenderableType

_MOST_SHOWN = 10


def _name(episode: Episode) -> str:
    return one_line(f"{episode.task.id} {episode.seed} trial {episode.trial}")


class Lines:
    """It counts checks, not points: scores come only from the ledger."""

    def __init__(self) -> None:
        self.episodes = self.done = 0
        self.playing: dict[int, tuple[Episode, Meter]] = {}

    def say(self, line: str) -> None:
        click.echo(line, err=True)

    def warn(self, what: str) -> None:
        self.say(f"warning: {one_line(what)}")

    def began(self, run: str, episodes: int, done: int) -> None:
        self.episodes, self.done = episodes, done
        left = episodes - done
        self.say(f"run {run}: {left} episode{'s' * (left != 1)} to go")

    def started(self, episode: Episode, meter: Meter) -> None:
        self.playing[episode.number] = episode, meter

    def finished(self, episode: Episode, end: End, verdicts: dict[str, bool | None]) -> None:
        del self.playing[episode.number]
        self.done += 1
        passed = list(verdicts.values())
        measured = passed and None not in passed
        result = f"{passed.count(True)} of {len(passed)} checks" if measured else "not measured"
        self.say(f"[{self.done}/{self.episodes}] {_name(episode)}: {end}, {result}")

    def judged(self, episode: Episode, judging: Judging, done: int, episodes: int) -> None:
        result = "not graded" if isinstance(judging, JudgeFailed) else "graded"
        self.say(f"[judge {done}/{episodes}] {_name(episode)}: {result}")


class _Live(Lines):
    def __init__(self, stack: ExitStack) -> None:
        from rich.console import Console
        from rich.live import Live

        super().__init__()
        self._since = time.monotonic()
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        stack.enter_context(Live(console=self._console, get_renderable=self._draw, transient=True))

    def say(self, line: str) -> None:
        self._console.out(line)

    def _draw(self) -> "RenderableType":
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        minutes, seconds = divmod(int(time.monotonic() - self._since), 60)
        bar = Table.grid(padding=(0, 1))
        bar.add_row(
            ProgressBar(self.episodes or None, self.done, width=30),
            f"{self.done}/{self.episodes} episodes" if self.episodes else "getting ready",
            f"{minutes}:{seconds:02}",
        )
        playing = [
            Text(
                f"  {_name(episode)}: turn {meter.turns}/{meter.budget.turns}, "
                f"{meter.calls}/{meter.budget.calls} calls",
                style="dim",
            )
            for episode, meter in list(self.playing.values())[:_MOST_SHOWN]
        ]
        return Group(bar, *playing)


@contextmanager
def progress(label: str | None = None) -> Iterator[Lines]:
    if label:
        click.secho(one_line(label), bold=True, err=True)
    # What a task's own code prints must not get into our results.
    with redirect_stdout(sys.stderr), ExitStack() as stack:
        yield _Live(stack) if sys.stderr.isatty() else Lines()
