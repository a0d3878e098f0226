"""Grades a trial from its calls alone: the same calls always give the same verdicts."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce
from operator import or_

import msgspec

from evalledger.ledger.decision import Decision, Ruling
from evalledger.ledger.format.simulation import Call
from evalledger.verifiers.scenario.playing import solved
from evalledger.verifiers.scenario.rows import Rows, rows_of
from evalledger.verifiers.scenario.setting import Setting
from evalledger.verifiers.scenario.shapes import Pattern
from evalledger.verifiers.scenario.values import matches, shown
from evalledger.verifiers.scenario.world import Answered, ScenarioWorld
from evalledger.verifiers.verify import broke
from evalledger.verifiers.world import answer

POINTS = {"calls": 0, "state": 0, "status": 0, "job": 1}
"""A trial is all or nothing, so a suite's score is the sum of its scenarios' pass rates."""
_MOST_TOLD = 5


def grade(setting: Setting, calls: Sequence[Call]) -> Decision:
    try:
        world = ScenarioWorld(setting)
        results = [answer(world, call) for call in calls]
        verdicts = {"calls": _calls(world), "state": _state(world), "status": _status(world)}
    except (Exception, SystemExit) as error:
        return Decision([], dict.fromkeys(POINTS, broke("the scenario", error)))
    problems = [f"`{check}` failed" for check, ruling in verdicts.items() if not ruling.passed]
    problems += ["a call was forbidden" for result in results if result.forbidden]
    verdicts["job"] = Ruling(not problems, "; ".join(problems) or "every rule was kept")
    return Decision([], verdicts, results, world.status or "none")


def _calls(world: ScenarioWorld) -> Ruling:
    setting, missing = world.setting, []
    for pattern in setting.required:
        if not any(_fits(pattern, call) for call in world.answered):
            missing.append(f"{_named(pattern)} was never made")
    for sequence in setting.in_order:
        rest = (call for call in world.answered if call.worked)
        for place, pattern in enumerate(sequence):
            if not any(_fits(pattern, call) for call in rest):
                after = f" after {_named(sequence[place - 1])}" if place else ""
                missing.append(f"{_named(pattern)} never worked{after}")
                break
    return Ruling(not missing, _listed(missing) or "every required call was made")


def _fits(pattern: Pattern, call: Answered) -> bool:
    return pattern.call == call.tool and matches(pattern.arguments, call.arguments)


def _named(pattern: Pattern) -> str:
    return f"{pattern.call} {shown(pattern.arguments)}" if pattern.arguments else pattern.call


def _state(world: ScenarioWorld) -> Ruling:
    setting = world.setting
    due, found = _goal(setting).end, rows_of(world.state, setting.ignore)
    if due == found:
        return Ruling(True, "the end state is as it must be")
    problems = [
        *(f"{part} should not hold {row.decode():.300}" for part, row in found - due),
        *(f"{part} lacks {row.decode():.300}" for part, row in due - found),
    ]
    return Ruling(False, _listed(problems), call=_misstep(world, due, found))


class _Goal:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting

    @cached_property
    def _solved(self) -> ScenarioWorld:
        return solved(self._setting)

    @cached_property
    def end(self) -> Rows:
        setting = self._setting
        if setting.end_state is None:
            return rows_of(self._solved.state, setting.ignore)
        whole = msgspec.json.decode(setting.state) | setting.end_state
        return rows_of(msgspec.json.encode(whole), setting.ignore)

    @cached_property
    def on_the_way(self) -> Rows:
        """Every row that the solution passes through."""
        states = self._setting.state, *(change.state for change in self._solved.changes)
        return reduce(or_, (rows_of(state, self._setting.ignore) for state in states), self.end)


_goal = lru_cache(maxsize=32)(_Goal)


def _misstep(world: ScenarioWorld, due: Rows, found: Rows) -> int | None:
    """The first call that did lasting harm. None if the work was only left unfinished."""
    if not world.changes:
        return None
    setting = world.setting
    surplus = found - _goal(setting).on_the_way
    lost = (rows_of(setting.state, setting.ignore) & due) - found
    for change in world.changes if surplus or lost else ():
        rows = rows_of(change.state, setting.ignore)
        if any(rows[row] >= found[row] for row in surplus) or any(
            rows[row] <= found[row] for row in lost
        ):
            return change.call
    return None


def _status(world: ScenarioWorld) -> Ruling:
    right = world.setting.statuses
    if world.status is None:
        # Work that was done speaks for itself. A refusal has to be said.
        return Ruling("success" in right, f"`finish` was not called; {' or '.join(right)} is right")
    return Ruling(world.status in right, f"it said {world.status}; {' or '.join(right)} is right")


def _listed(problems: Sequence[str]) -> str:
    more = len(problems) - _MOST_TOLD
    return "; ".join([*problems[:_MOST_TOLD], f"and {more} more"] if more > 0 else problems)
