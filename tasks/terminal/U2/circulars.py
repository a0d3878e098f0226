"""The carrier's circulars. Each story changes one cell of the contract's tables, or seems to."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from evalledger.tasks import Draw, Level, fill

from .carrier import HIDDEN, ZONES, Cell, Tables, alternatives, open_cells

TEXT = tomllib.loads(HIDDEN["circulars.toml"])
_PAGES = {"standard": 6, "hard": 44}
# `foreign` is `say` in a circular to another plan. circulars.toml words the other steps.
_PLAIN = ["say correct", "say"]
_COMMON = [*_PLAIN, "say foreign", "say moot drop", "say moot adopt"]
_STORIES = {
    "standard": {"permille": _PLAIN, "zone": _PLAIN, "cents": _PLAIN},
    "hard": {
        "permille": ["say correct", "say say withdraw", "say foreign", "say moot adopt"],
        "zone": [*_COMMON, "say say", "foreign", "moot"]
        + ["like", "moot adopt", "depot area", "depot area correct"] * 2,
        "cents": [*_COMMON, "say say withdraw", "foreign", "moot drop", "moot adopt"]
        + ["say adjust", "say adjust foreign"] * 2,
        "remote": ["say", "say", "moot adopt", "moot drop", "foreign"] * 2,
        "discount": [*_COMMON, "say say", "moot"],
    },
}


@dataclass
class Story:
    cell: Cell
    steps: list[str]
    unused: list[Any]
    depot: str
    values: list[Any] = field(default_factory=list)
    """Those that have been in force, before the present one."""
    named: Any = None
    """The last value that an item gave, in force or not."""
    earlier: str = ""

    @property
    def mistake(self) -> Cell | None:
        """The cell as left by someone who missed or misread the last item."""
        if not self.values or self.values[-1] == self.named == self.cell.value:
            return None
        wrong = self.values[-1] if self.named == self.cell.value else self.named
        return self.cell._replace(wrong=wrong)


class Circulars:
    """Changes `tables` from the contract's to today's."""

    def __init__(self, draw: Draw, level: Level, tables: Tables, plan: str, mistyped: list[Cell]):
        self._draw, self._plan = draw, plan
        self._depots = draw.shuffled(TEXT["depots"])
        self._models = [cell.row for cell in mistyped if cell.column == "zone"]
        self.stories = list(self._stories(level, tables, mistyped))

        count = _PAGES[level]
        foreign = draw.sample(range(count // 2, count - 1), 4) if level == "hard" else []
        pages: list[list[tuple[Story, str] | None]] = [
            [None] * draw.integer(1, 3) for _ in range(count)
        ]
        for story in self.stories:
            ours = [step for step in story.steps if step != "foreign"]
            last = draw.choice(foreign) if "foreign" in story.steps else count
            free = [page for page in range(last) if page not in foreign]
            places = [*sorted(draw.sample(free, len(ours))), last]
            for page, step in zip(places, story.steps, strict=False):
                pages[page].append((story, step))

        self.files: dict[str, str] = {}
        first, days = draw.integer(11, 50), sorted(draw.sample(range(145), count))
        for page, contents in enumerate(pages):
            day = date(2024, 2, 1) + timedelta(days[page])
            self._write(first + page, day, self._audience(page in foreign), contents)

    def _stories(self, level: Level, tables: Tables, taken: list[Cell]) -> Iterator[Story]:
        rows = [cell.row for cell in taken]
        for column, plots in _STORIES[level].items():
            cells = [cell for cell in open_cells(tables, column) if cell.row not in rows]
            for cell, plot in zip(self._draw.sample(cells, len(plots)), plots, strict=True):
                rows.append(cell.row)
                unused = self._draw.shuffled(alternatives(cell))
                depot = self._depots.pop() if "depot" in plot else ""
                yield Story(cell, plot.split(), unused, depot)

    def _audience(self, is_foreign: bool) -> str:
        others = [plan for plan in TEXT["plans"] if plan != self._plan]
        other = self._draw.choice(others)
        if is_foreign:
            plans = self._draw.choice((f"{other} plan", f"{' and '.join(others)} plans"))
        else:
            both = " and ".join(sorted((other, self._plan)))
            plans = self._draw.choice((f"{self._plan} plan", f"{both} plans", "", ""))
        return f"To customers on the {plans}" if plans else self._draw.choice(TEXT["everyone"])

    def _write(
        self, number: int, day: date, audience: str, contents: list[tuple[Story, str] | None]
    ) -> None:
        draw, items = self._draw, []
        fillers = draw.sample(TEXT["filler"]["items"], contents.count(None))
        for place, content in enumerate(draw.shuffled(contents), 1):
            text = self._tell(*content) if content else self._filler(fillers.pop())
            items.append(f"{place}. {text}")
            if content:
                reference = draw.choice(TEXT["references"])
                content[0].earlier = fill(reference, place=place, number=number, day=day)
        self.files[f"docs/circulars/{number}.md"] = fill(
            TEXT["page"],
            number=number,
            audience=audience,
            day=day,
            items="\n".join(items),
            desk=draw.choice(TEXT["desks"]),
        )

    def _tell(self, story: Story, step: str) -> str:
        cell, was, words = story.cell, story.cell.value, dict(story.cell.row)
        if step == "like":
            model = self._models.pop()
            story.named, words["model"] = model["zone"], model["prefix"]
        elif step not in ("adopt", "drop", "withdraw", "depot"):
            story.named = story.unused.pop()

        if step == "withdraw":
            cell.row[cell.column] = story.values.pop()
        elif step not in ("moot", "drop", "foreign", "depot"):
            story.values.append(was)
            cell.row[cell.column] = story.named

        value = story.named
        words |= {"earlier": story.earlier, "depot": story.depot, "was": was, "value": value}
        if cell.column == "permille":
            words |= {"was": f"{was / 10:.1f}", "value": f"{value / 10:.1f}"}
        elif cell.column == "cents":
            way = "up" if value > was else "down"
            words |= {"kg": words["grams"] // 1000, "way": way, "step": abs(value - was)}
        elif cell.column == "discount":
            words["rest"] = 100 - value
        wordings = TEXT["say"][value if cell.column == "remote" else cell.column]
        # A correction quotes the figure, so that must be the one that was printed.
        said = fill(
            wordings[0] if "correct" in story.steps else self._draw.choice(wordings), **words
        )
        if step in ("say", "foreign"):
            return said
        return fill(self._draw.choice(TEXT["steps"][step]), **words, said=said)

    def _filler(self, text: str) -> str:
        draw = self._draw
        return fill(
            text,
            prefix=draw.integer(110, 499),
            small=draw.integer(2, 8),
            zone=draw.choice(ZONES[:-1]),
            depot=draw.choice(self._depots),
        )
