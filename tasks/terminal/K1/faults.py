"""The faults that a seed can plant, and their half-fixes, as edits to the true package."""

import tomllib
from pathlib import Path

from evalledger.tasks import Strict, texts

HIDDEN = texts(Path(__file__).with_name("hidden"))

Edit = tuple[str, str]
"""Text that stands once in the package, and what takes its place."""


class HalfFix(Strict):
    what: str
    edits: list[Edit]
    hard: bool = False


class Fault(Strict):
    title: str
    story: str
    edits: list[Edit]
    half_fixes: list[HalfFix]


class ReportedFault(Fault):
    listing: str
    policy: str
    scope: str
    hunch: str


class LesserFault(Fault):
    topic: str
    live: str
    cured: str


REPORTED = [
    ReportedFault(**tomllib.loads(text))
    for path, text in HIDDEN.items()
    if path.startswith("faults/")
]
LESSER = [LesserFault(**fields) for fields in tomllib.loads(HIDDEN["lesser_faults.toml"]).values()]
