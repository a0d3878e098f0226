"""A page as one HTML file, with its charts. It has no script, and loads nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from evalledger.api.inert import inert
from evalledger.api.reports.page import Bars, Lines, Link, Mark, Page, Point, Table
from evalledger.ledger.projections.failures import FailureClass

TEMPLATES = Path(__file__).with_name("templates")
WIDTH, HEIGHT = 560, 260
LEFT, RIGHT, TOP, BOTTOM = 58, 548, 10, 218
COLOURS = 10
_MOST_TICKS = 12
_MOST_BANDS = 2
_PHONE_CHARACTERS = 36


class Drawn(NamedTuple):
    name: str
    colour: int
    dots: list[tuple[float, float, Point]]
    line: str
    band: str


class Plot(NamedTuple):
    series: list[Drawn]
    across: list[tuple[float, str]]
    up: list[tuple[float, str]]


def plot(chart: Lines) -> Plot:
    """Values stand at equal steps, which suits k, a doubling concurrency and a run's number."""
    xs = sorted({point.x for points in chart.series.values() for point in points})
    step = (RIGHT - LEFT - 24) / max(1, len(xs) - 1)
    at = {x: round(LEFT + 12 + place * step, 1) for place, x in enumerate(xs)}

    def path(points: Sequence[tuple[float, float]]) -> str:
        return " ".join(f"{at[x]},{_height(y)}" for x, y in points)

    series = [
        Drawn(
            name,
            place % COLOURS,
            [(at[point.x], _height(point.y), point) for point in points],
            path([(point.x, point.y) for point in points]),
            path([*((p.x, p.high) for p in points), *((p.x, p.low) for p in points[::-1])])
            * (len(chart.series) <= _MOST_BANDS),
        )
        for place, (name, points) in enumerate(chart.series.items())
        if points
    ]
    ticks = [(at[x], f"{x:g}") for x in xs[:: -(-len(xs) // _MOST_TICKS) or 1]]
    return Plot(series, ticks, [(_height(n / 4), f"{n * 25}%") for n in range(5)])


def _height(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def colours(chart: Bars) -> dict[str, int]:
    names = {name for parts in chart.rows.values() for name in parts}
    ordered = [name for name in get_args(FailureClass) if name in names]
    return {name: place % COLOURS for place, name in enumerate(ordered)}


def is_wide(table: Table) -> bool:
    """Too wide for a phone."""
    columns = zip(table.header, *table.rows, strict=True)
    texts = ([cell.text if isinstance(cell, Mark) else cell for cell in own] for own in columns)
    return sum(max(map(len, own)) + 2 for own in texts) > _PHONE_CHARACTERS


def environment(*more_templates: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([TEMPLATES, *more_templates]),
        auto_reload=False,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else inert(value),
    )
    frame = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "bottom": BOTTOM}
    templates.globals.update(
        plot=plot, colours=colours, frame=frame, is_wide=is_wide, link=Link, path_to=None
    )
    templates.filters["kind"] = lambda block: type(block).__name__
    return templates


def render(page: Page) -> str:
    return environment().get_template("report.html").render(page=page)
