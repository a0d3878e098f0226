"""What a report is made of. All of its text is plain, and each format escapes it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self


class Mark(NamedTuple):
    """A word or a sentence that is good news, bad news, or with None neither."""

    text: str
    good: bool | None


class Link(str):
    """Text that, on the site, leads to a run, or to an episode and an event of it."""

    run: str
    episode: int | None
    event: int | None
    within: str
    """The rest of the path, for another page of the run."""

    def __new__(
        cls,
        text: object,
        run: str,
        episode: int | None = None,
        event: int | None = None,
        within: str = "",
    ) -> Self:
        link = super().__new__(cls, text)
        link.run, link.episode, link.event, link.within = run, episode, event, within
        return link


Cell = str | Mark


class Heading(NamedTuple):
    text: str


class Note(NamedTuple):
    text: str


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float


class Lines(NamedTuple):
    """Shares, with their intervals. A chart only repeats a table, so a format may leave it out."""

    title: str
    across: str
    series: Mapping[str, Sequence[Point]]


class Bars(NamedTuple):
    title: str
    rows: Mapping[str, Mapping[str, int]]
    """Each bar's parts, by name."""


class Square(NamedTuple):
    share: float | None
    note: Cell
    run: str | None = None


class Grid(NamedTuple):
    title: str
    squares: Mapping[tuple[str, str], Square]
    """By row and column."""


Block = Mark | Heading | Note | Table | Lines | Bars | Grid


class Case(NamedTuple):
    """A test, for JUnit."""

    group: str
    name: str
    passed: bool | None
    message: str
    seconds: float = 0


class Page(NamedTuple):
    title: str
    blocks: Sequence[Block]
    records: Sequence[Mapping[str, object]]
    """Its main figures, for CSV."""
    cases: Sequence[Case] = ()
