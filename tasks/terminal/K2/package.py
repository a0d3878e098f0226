"""The package under one seed's rules, with or without slips.

Only the task's own sources are ever run here. What a candidate wrote goes to sandboxed.py.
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
}
# Each imports only those before it.
_MODULES = ("clock", "money", "dates", "rates", "shifts", "overtime", "sheet", "payslip")
_SOURCES = {name: (HIDDEN / f"shiftpay/{name}.py").read_text("utf-8") for name in _MODULES}

DRIVER = (HIDDEN / "driver.py").read_bytes()
_driver: dict[str, Any] = {"__name__": "driver"}
exec(DRIVER, _driver)


def draw_rules(draw: Draw) -> Rules:
    return {name: draw.choice(options) for name, options in _RULES.items()}


class Package:
    def __init__(self, rules: Rules, slips: Sequence[Slip] = ()) -> None:
        self.sources = {name: _with_rules(source, rules) for name, source in _SOURCES.items()}
        for slip in slips:
            before, after = self.sources[slip.module].split(slip.right)
            self.sources[slip.module] = before + slip.wrong + after
        modules = _load(self.sources)
        self._names = {**vars(modules), "command": modules.payslip.render, "date": date}

    def value(self, call: str) -> Any:
        return eval(call, {}, self._names)

    def outcome(self, call: str) -> str:
        """The line that the driver prints for this call."""
        return str(_driver["outcome"](call, self._names))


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
