"""The carrier's circulars, which decide the cells of data/ that are in doubt."""

import tomllib
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from evalledger.tasks import Draw, Level, fill

from .carrier import BANDS, HIDDEN, ZONES, Row, Tables

_TEXT = tomllib.loads(HIDDEN["circulars.toml"])
_COLUMNS = {"fuel": "permille", "zones": "zone", "tariff": "cents"}
# What successive circulars say of one cell. Each amends the one before.
_PLAIN, _CORRECTED, _RETRACTED = ("right",), ("wrong", "right"), ("right", "wrong", "retract")
_TWICE_CORRECTED, _RESTORED = ("other", "wrong", "right"), ("other", "right", "wrong", "retract")
_STORIES = {
    "standard": [_CORRECTED, _PLAIN],
    "hard": [_CORRECTED, _RETRACTED, _TWICE_CORRECTED, _RESTORED],
}


class Change(NamedTuple):
    """One cell that circulars speak of."""

    table: str
    row: Row
    wrong: Any
    other: Any
    story: Sequence[str]

    @property
    def wrong_row(self) -> Row:
        return {**self.row, _COLUMNS[self.table]: self.wrong}

    @property
    def is_amended(self) -> bool:
        return len(self.story) > 1

    def shown(self, which: str) -> str:
        right = self.row[_COLUMNS[self.table]]
        value = right if which in ("right", "retract") else getattr(self, which)
        return f"{value / 10:.1f}" if self.table == "fuel" else str(value)

    def announced(self) -> str:
        key = {
            "fuel": "{from}",
            "zones": "{prefix}",
            "tariff": "{service} parcels of up to {grams} g to zone {zone}",
        }[self.table].format(**self.row)
        return fill(_TEXT["announce"][self.table], key=key, value=self.shown(self.story[0]))


def draw_changes(draw: Draw, level: Level, tables: Tables) -> list[Change]:
    """None touches what the tests rely on: the first fuel rate, short prefixes, the outer bands."""
    count = 4 if level == "hard" else 2
    candidates = {
        "fuel": tables["fuel"][1:],
        "zones": [row for row in tables["zones"] if len(row["prefix"]) == 3],
        "tariff": [row for row in tables["tariff"] if row["grams"] == BANDS[2]],
    }
    changes = []
    for table, rows in candidates.items():
        for row, story in zip(draw.sample(rows, count), _STORIES[level], strict=True):
            right = row[_COLUMNS[table]]
            if table == "zones":
                near = [zone for zone in ZONES if zone != right]
            else:
                near = [right + step for step in (-30, -20, -10, 10, 20, 30)]
            wrong, other = draw.sample(near, 2)
            changes.append(Change(table, row, wrong, other, story))
    return changes


def circulars(draw: Draw, level: Level, changes: Sequence[Change]) -> dict[str, str]:
    count, first = 16 if level == "hard" else 6, draw.integer(11, 60)
    pages: list[list[tuple[Change, int] | None]] = [[None] for _ in range(count)]
    for change in changes:
        for step, page in enumerate(sorted(draw.sample(range(count), len(change.story)))):
            pages[page].append((change, step))

    files, last_said = {}, dict[str, str]()
    fillers = draw.sample(_TEXT["filler"]["items"], count)
    for page, contents in enumerate(pages):
        items = []
        for place, content in enumerate(draw.shuffled(contents), 1):
            if content is None:
                items.append(f"{place}. {_filler(draw, fillers[page])}")
                continue
            change, step = content
            items.append(f"{place}. {_item(draw, change, step, last_said.get(repr(change)))}")
            last_said[repr(change)] = f"item {place} of circular {first + page}"
        files[f"docs/circulars/{first + page}.md"] = fill(
            _TEXT["page"],
            number=first + page,
            day=date(2024, 1, 8) + timedelta(page * (160 // count)),
            items="\n".join(items),
        )
    return files


def _item(draw: Draw, change: Change, step: int, earlier: str | None) -> str:
    if not step:
        return change.announced()
    was, now = change.story[step - 1 : step + 1]
    wording = draw.choice(_TEXT["amend"]["retractions" if now == "retract" else "corrections"])
    return fill(wording, earlier=earlier, was=change.shown(was), value=change.shown(now))


def _filler(draw: Draw, text: str) -> str:
    return fill(
        text,
        prefix=draw.integer(110, 499),
        small=draw.integer(2, 8),
        zone=draw.choice(ZONES[:-1]),
    )
