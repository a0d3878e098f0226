"""The bugs that a seed can plant. They are listed in hidden/bugs.toml and subtle_bugs.toml."""

import tomllib
from datetime import date
from pathlib import Path

from evalledger.tasks import Draw, Level, Strict, texts

HIDDEN = texts(Path(__file__).with_name("hidden"))
_SLIPS_AT_HARD = 6


class Slip(Strict):
    module: str
    right: str
    wrong: str
    sheet: list[str]
    days: tuple[date, ...] = ()
    call: str = ""
    test: str = ""
    complaint: str = ""
    reportable: bool = False


PLAIN, SUBTLE = (
    [Slip(**fields) for fields in tomllib.loads(HIDDEN[name]).values()]
    for name in ("bugs.toml", "subtle_bugs.toml")
)


def draw_slips(draw: Draw, level: Level) -> list[Slip]:
    """The report and the visible tests show only the first. No two are in one module."""
    if level == "standard":
        return [draw.choice(PLAIN)]
    shown = next(slip for slip in draw.shuffled(SUBTLE) if slip.reportable)
    others = {slip.module: slip for slip in draw.shuffled(SUBTLE) if slip.module != shown.module}
    return [shown, *draw.sample(list(others.values()), _SLIPS_AT_HARD - 1)]
