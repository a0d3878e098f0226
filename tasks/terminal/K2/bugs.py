"""The bugs that a seed can plant. They are listed in hidden/bugs.toml."""

import tomllib
from datetime import date
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from evalledger.tasks import Draw, Level

HIDDEN = Path(__file__).with_name("hidden")


class Slip(BaseModel):
    model_config = ConfigDict(extra="forbid")

    module: str
    right: str
    wrong: str
    sheet: list[str]
    days: list[date] = []
    call: str = ""
    test: str = ""
    complaint: str = ""


class Bug(NamedTuple):
    name: str
    slips: list[Slip]
    """The report and the visible tests show only the first."""


_listed = tomllib.loads((HIDDEN / "bugs.toml").read_text("utf-8"))
SLIPS = {name: Slip(**fields) for name, fields in _listed["slips"].items()}
_BUGS = {
    "standard": [Bug(name, [slip]) for name, slip in SLIPS.items() if slip.complaint],
    "hard": [Bug(name, [SLIPS[s] for s in pair]) for name, pair in _listed["pairs"].items()],
}


def draw_bug(draw: Draw, level: Level) -> Bug:
    return draw.choice(_BUGS[level])
