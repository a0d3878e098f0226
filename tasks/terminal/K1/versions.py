"""The versions of the package for one seed. Only the task's own sources are ever run here."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from evalledger.tasks import Draw, Level

from .faults import HIDDEN, LESSER, REPORTED, Edit, LesserFault, ReportedFault

Rules = Mapping[str, int | str]
Sources = dict[str, str]

# Constants that the README states, so that one seed's test is wrong for most others.
_RULES: dict[str, Sequence[int | str]] = {
    "DAY_STARTS_HOUR": (1, 2, 3, 4, 5, 6),
    "WEEK_STARTS_ON": ("Monday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "INSPECTION_HOURS": (12, 18, 24, 30, 36, 48, 60, 72),
    "DRIFT_MINUTES": (3, 5, 10, 12, 15, 20, 30, 45),
    "DEFAULT_VOLUME": ("main", "root", "system", "data", "primary", "local", "pool", "store"),
}
# Each imports only those before it.
_MODULES = (
    *("times", "lines", "listings", "volumes", "policies"),
    *("periods", "safeguards", "rules", "chains", "planner"),
)
_REWORDED = [
    ("line {number}: {error}", "cannot read {line!r}"),
    ("the policy is empty", "nothing would be kept"),
    ("is not a time", "should look like 2023-04-12T21:30Z"),
]

_loader: dict[str, Any] = {}
exec(HIDDEN["loader.py"], _loader)
load: Callable[[Sources], Callable[[str, str, str], list[str]]] = _loader["load"]


class Plot(NamedTuple):
    rules: Rules
    fault: ReportedFault
    lesser: list[LesserFault]
    """At `hard`: one that the ticket covers, then two that it does not."""


class Versions(NamedTuple):
    buggy: Sources
    right: dict[str, Sources]
    half_fixed: dict[str, Sources]
    """These two go by a phrase that says what each does."""


def draw_plot(draw: Draw, level: Level) -> Plot:
    rules = {name: draw.choice(options) for name, options in _RULES.items()}
    return Plot(rules, draw.choice(REPORTED), draw.sample(LESSER, 3 if level == "hard" else 0))


def versions_of(plot: Plot, level: Level) -> Versions:
    true = {name: _with_rules(HIDDEN[f"thinout/{name}.py"], plot.rules) for name in _MODULES}
    covered, left = plot.lesser[:1], plot.lesser[1:]
    fixed = _edited(true, [edit for fault in left for edit in fault.edits])
    half_fixed = {
        half_fix.what: _edited(fixed, half_fix.edits)
        for fault in (plot.fault, *covered)
        for half_fix in fault.half_fixes
        if level == "hard" or not half_fix.hard
    }
    for fault in covered:
        half_fixed[f"leaves the fault about {fault.topic}"] = _edited(fixed, fault.edits)
    right = {
        "cures only what the ticket covers": fixed,
        "cures every known fault and rewords the error messages": _edited(true, _REWORDED),
    }
    buggy = _edited(fixed, [edit for fault in (plot.fault, *covered) for edit in fault.edits])
    return Versions(buggy, right, half_fixed)


def _with_rules(source: str, rules: Rules) -> str:
    def assignment(line: re.Match[str]) -> str:
        return f"{line[1]} = {json.dumps(rules[line[1]])}" if line[1] in rules else line[0]

    return re.sub(r"^([A-Z_]+) = .*", assignment, source, flags=re.MULTILINE)


def _edited(sources: Sources, edits: Sequence[Edit]) -> Sources:
    edited = dict(sources)
    for old, new in edits:
        (module,) = (name for name, source in edited.items() if old in source)
        before, after = edited[module].split(old)
        edited[module] = before + new + after
    return edited
