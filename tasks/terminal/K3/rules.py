"""What a seed decides: the library's figures, and which variant of each rule on holds applies."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import fill as wrap
from typing import Any

from evalledger.tasks import Draw, Level, fill, texts

Rules = Mapping[str, Any]

HIDDEN = texts(Path(__file__).with_name("hidden"))
WORDINGS = tomllib.loads(HIDDEN["rules.toml"])
_CLOSED = (("Sunday", "Monday"), ("Monday", "Thursday"), ("Tuesday", "Wednesday"))
_FIGURES: dict[str, Sequence[int]] = {
    "plus_limit": (3, 4),
    "loan_days": (10, 11, 12, 14, 15, 16, 18),
    "reminder_days": (2, 3, 4),
    "lost_days": (18, 20, 21, 24),
    "idle_days": (9, 10, 12, 13),
    "fine_cents": (25, 30, 40, 50, 60, 75),
    "lost_fee": (20, 25, 30, 40),
    "block": (8, 10, 12, 15),
    "hold_limit": (2, 3),
    "pickup_days": (2, 3, 4, 5),
    "short_days": (3, 4, 5),
    "lapse_fee": (2, 3, 4),
}


def draw_rules(draw: Draw, level: Level) -> Rules:
    one, two = draw.choice(_CLOSED)
    return {
        "closed_one": one,
        "closed_two": two,
        **{name: draw.choice(options) for name, options in _FIGURES.items()},
        **{rule: draw.choice(list(variants(rule, level))) for rule in WORDINGS},
    }


def variants(rule: str, level: Level) -> dict[str, str]:
    return {**WORDINGS[rule].get("both", {}), **WORDINGS[rule].get(level, {})}


def specification(rules: Rules, level: Level) -> str:
    said = {rule: fill(variants(rule, level)[rules[rule]], **rules) for rule in WORDINGS}
    entries = "\n\n".join(filter(None, (said["workshop"], said["twice"], said["leaving"])))
    text = fill(HIDDEN["holds.txt"], **{**rules, **said}, entries=entries)
    return "\n\n".join(map(_wrapped, text.strip().split("\n\n"))) + "\n"


def _wrapped(paragraph: str) -> str:
    if paragraph.startswith((" ", "1.")):
        return paragraph
    return wrap(" ".join(paragraph.split()), 100)
