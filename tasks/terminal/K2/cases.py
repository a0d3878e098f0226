"""Draws a seed's cases, and tries each on the true and the buggy package before it is kept."""

import re
import tomllib
from collections.abc import Callable, Sequence
from functools import partial
from heapq import merge

from evalledger.tasks import Case, Draw

from .bugs import HIDDEN, PLAIN, SUBTLE, Slip
from .package import Package, Rules, sources_with
from .patterns import Patterns

_LISTED = tomllib.loads(HIDDEN["cases.toml"])
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LOOKALIKES = 2
_HIDDEN_PER_SLIP = 2
_MAX_DRAWS = 2000


def render_call(sheet: str) -> str:
    return f"payslip.render({sheet!r})"


class Cases:
    def __init__(self, draw: Draw, rules: Rules, slips: Sequence[Slip]) -> None:
        shown, *unshown = slips
        self._patterns, self._rules, self._slips = Patterns(draw, rules), rules, slips
        self.true, self.buggy = self._package([]), self._package(slips)
        self._half_fixed = self._package(unshown) if unshown else self.true

        self.example = _first(partial(self._sheet, _LISTED["example"]), self._may_be_seen)
        reported = partial(self._pay_run if unshown else self._sheet_for, shown)
        self.report, *self._lookalikes, spot_check = (
            _first(reported, self._shows_the_bug) for _ in range(_LOOKALIKES + 2)
        )
        self.sheets = {
            name: _first(partial(self._sheet, lines), self._may_be_seen)
            for name, lines in _LISTED["sheets"].items()
        } | {"spot_check": spot_check}
        """The timesheets of tests/test_payslip.py, by name."""
        self.tests = self._unit_tests(shown, points_at_it=not unshown)
        """The calls of the other visible tests, by module and name."""

    def reported(self) -> list[Case]:
        """With lookalikes, so that an exception made for one timesheet is no cure."""
        return [
            self._case("the reported timesheet", f"command({self.report!r})"),
            *(self._case(f"the lookalike {s!r}", f"command({s!r})") for s in self._lookalikes),
        ]

    def visible(self) -> list[Case]:
        sheets = {name: render_call(sheet) for name, sheet in self.sheets.items()}
        return [
            self._case(f"test_{name} in tests/test_{module}.py", call)
            for module, tests in {**self.tests, "payslip": sheets}.items()
            for name, call in tests.items()
        ]

    def hidden(self) -> list[Case]:
        calls = []
        # Each of the bug's slips must be caught even if it is the only one left.
        for slip in self._slips:
            caught = partial(self._is_wrong, self._package([slip]))
            for make in self._callers(slip):
                calls += [_first(make, caught) for _ in range(_HIDDEN_PER_SLIP)]
        calls += [self._callers(slip)[-1]() for slip in (*PLAIN, *SUBTLE)]
        calls += [render_call(self._sheet(lines)) for lines in _LISTED["hidden_sheets"]]
        calls += map(self._patterns.call, _LISTED["hidden"])
        return [self._case(call, call) for call in dict.fromkeys(calls)]

    def _package(self, slips: Sequence[Slip]) -> Package:
        return Package(sources_with(self._rules, slips))

    def _unit_tests(self, shown: Slip, points_at_it: bool) -> dict[str, dict[str, str]]:
        tests = {
            module: {name: self._patterns.call(pattern) for name, pattern in listed.items()}
            for module, listed in _LISTED["tests"].items()
        }
        if not points_at_it:
            return {
                module: {n: call for n, call in calls.items() if self._hides_both(call)}
                for module, calls in tests.items()
            }
        if shown.test:
            make = partial(self._patterns.call, shown.call, shown.days)
            tests[shown.module][shown.test] = _first(make, partial(self._is_wrong, self.buggy))
        return tests

    def _callers(self, slip: Slip) -> list[Callable[[], str]]:
        """Through a whole timesheet and then, where it has one, through its own function."""
        direct = [partial(self._patterns.call, slip.call, slip.days)] if slip.call else []
        return [lambda: render_call(self._sheet_for(slip)), *direct]

    def _sheet(self, lines: list[str]) -> str:
        return self._patterns.sheet(_LISTED["opening"] + lines)

    def _sheet_for(self, slip: Slip) -> str:
        return self._patterns.sheet([*_LISTED["opening"], *slip.sheet], slip.days)

    def _pay_run(self, slip: Slip) -> str:
        """By date, as far as the order of the slip's own lines allows."""
        lines = self._patterns.sheet([*_LISTED["pay_run"], *slip.sheet], slip.days).splitlines(True)
        usual, own = lines[: -len(slip.sheet)], lines[-len(slip.sheet) :]
        return "".join(merge(usual, own, key=_DATE.findall))

    def _case(self, name: str, call: str) -> Case:
        return Case(name, call, self.true.outcome(call))

    def _is_wrong(self, package: Package, call: str) -> bool:
        return package.outcome(call) != self.true.outcome(call)

    def _hides_both(self, call: str) -> bool:
        return not (self._is_wrong(self.buggy, call) or self._is_wrong(self._half_fixed, call))

    def _may_be_seen(self, sheet: str) -> bool:
        """It has a payslip, which gives away no slip but the first."""
        call = render_call(sheet)
        return "Total" in self.true.outcome(call) and not self._is_wrong(self._half_fixed, call)

    def _shows_the_bug(self, sheet: str) -> bool:
        """In the total, since at `hard` the report gives nothing more."""
        wrong, right = (
            package.outcome(render_call(sheet)).partition("Total")[2]
            for package in (self.buggy, self.true)
        )
        return wrong not in ("", right) and self._may_be_seen(sheet)


def _first(make: Callable[[], str], suits: Callable[[str], bool]) -> str:
    for _ in range(_MAX_DRAWS):
        if suits(made := make()):
            return made
    raise ValueError(f"no input like {made!r} suits the bug")
