"""The package under one seed's rules, with or without slips.

Only the task's own sources are ever run here. What a candidate wrote goes to a sandbox.
"""

import builtins
import json
import re
from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from types import CodeType, SimpleNamespace
from typing import Any

from evalledger.tasks import Draw

from .bugs import HIDDEN, Slip

Rules = Mapping[str, int | str]

# Constants that the README states. Every module has some, so one seed's fixed module is wrong
# for most other seeds.
_RULES: dict[str, Sequence[int | str]] = {
    "ROUNDING_MINUTES": (6, 10, 12, 20, 30),
    "CURRENCY": ("$", "€", "A$", "C$", "NZ$", "S$", "HK$"),
    "WEEK_STARTS_ON": ("Monday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "ALLOWANCE_CENTS": (20, 30, 40, 50, 60, 70, 80, 90),
    "LONG_SHIFT_HOURS": (5, 6, 7),
    "MINIMUM_BREAK_MINUTES": (20, 30, 40, 45),
    "NIGHT_STARTS_HOUR": (20, 21, 22),
    "NIGHT_ENDS_HOUR": (5, 6, 7),
    "DAILY_HOURS": (7, 8, 9),
    "WEEKLY_HOURS": (35, 36, 37, 38, 40),
    "COMMENT_MARK": ("#", ";", "//", "%", "!"),
    "OVERTIME_PERCENT": (125, 150, 175),
    "NIGHT_PERCENT": (15, 20, 25, 30),
    "HOLIDAY_PERCENT": (50, 75, 100),
    "EARLY_PERCENT": (25, 40, 50),
    "RUN_DAYS": (4, 5, 6),
    "REST_HOURS": (9, 10, 11, 12),
    "GUARANTEED_HOURS": (2, 3, 4),
    "AVERAGE_WEEKS": (2, 3, 4),
}
# Each imports only those before it.
_MODULES = (
    *("clock", "money", "dates", "rates", "shifts", "timeline", "overtime", "roster"),
    *("rest", "leave", "average", "guarantee", "earnings", "sheet", "payslip"),
)

DRIVER = HIDDEN["driver.py"].encode()
_driver: dict[str, Any] = {"__name__": "driver"}
exec(DRIVER, _driver)


def draw_rules(draw: Draw) -> Rules:
    return {name: draw.choice(options) for name, options in _RULES.items()}


def sources_with(rules: Rules, slips: Sequence[Slip] = ()) -> dict[str, str]:
    sources = {name: _with_rules(HIDDEN[f"shiftpay/{name}.py"], rules) for name in _MODULES}
    for slip in slips:
        before, after = sources[slip.module].split(slip.right)
        sources[slip.module] = before + slip.wrong + after
    return sources


class Package:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self.sources, modules = sources, _load(sources)
        self._names = {**vars(modules), "command": modules.payslip.render, "date": date}
        self._outcomes: dict[str, str] = {}

    def value(self, call: str) -> Any:
        return eval(call, {}, self._names)

    def outcome(self, call: str) -> str:
        """The line that the driver prints for this call."""
        if call not in self._outcomes:
            self._outcomes[call] = _driver["outcome"](call, self._names)
        return self._outcomes[call]


def _with_rules(source: str, rules: Rules) -> str:
    def assignment(line: re.Match[str]) -> str:
        if line[1] not in rules:
            return line[0]
        return f"{line[1]} = {json.dumps(rules[line[1]], ensure_ascii=False)}"

    return re.sub(r"^([A-Z_]+) = .*", assignment, source, flags=re.MULTILINE)


def _load(sources: Mapping[str, str]) -> SimpleNamespace:
    """Past `sys.modules`, because several versions of the package are loaded at once."""
    package = SimpleNamespace()

    def import_(name: str, _globals: Any, _locals: Any, names: Sequence[str], level: int) -> Any:
        return package if level else __import__(name, fromlist=names)

    for name, source in sources.items():
        scope = {"__name__": name, "__builtins__": {**vars(builtins), "__import__": import_}}
        exec(_compiled(source), scope)
        setattr(package, name, SimpleNamespace(**scope))
    return package


@lru_cache(maxsize=256)
def _compiled(source: str) -> CodeType:
    return compile(source, "<shiftpay>", "exec")
