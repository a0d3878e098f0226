"""A loaded scenario, and the setting that each seed and trial gives."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from pydantic import TypeAdapter, ValidationError

from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.plan import Level
from evalledger.ledger.user_files import explained, nearest
from evalledger.tasks.draw import Draw
from evalledger.tasks.manifest import BudgetTable
from evalledger.tasks.scenario.file import ScenarioFile
from evalledger.tasks.scenario.randomness import drawing, noise
from evalledger.tasks.task import blamed_on
from evalledger.verifiers.scenario import shapes
from evalledger.verifiers.scenario.behaviour import Behaviour, Context
from evalledger.verifiers.scenario.expressions import NAMES, ScenarioError, Scope
from evalledger.verifiers.scenario.grading import POINTS
from evalledger.verifiers.scenario.playing import Played, play, solved
from evalledger.verifiers.scenario.rows import Ignored
from evalledger.verifiers.scenario.setting import Setting
from evalledger.verifiers.scenario.templates import Template, as_text, within
from evalledger.verifiers.scenario.tools import Tool
from evalledger.verifiers.scenario.world import ScenarioWorld

_MOVES = TypeAdapter(list[shapes.Move], config={"defer_build": True})
_FAULTS = TypeAdapter(list[shapes.Fault], config={"defer_build": True})
_RULES = TypeAdapter(shapes.Rules)


@dataclass(frozen=True)
class Scenario:
    id: str
    path: Path
    digest: bytes
    file: ScenarioFile
    tools: Mapping[str, Tool]
    behaviours: Callable[[Context], Mapping[str, Behaviour]]
    values: Mapping[str, Template]
    state: Mapping[str, Template]
    parts: Mapping[str, Template]
    """The others that hold expressions, by their place in the file."""

    @property
    def budget(self) -> BudgetTable:
        return self.file.budget

    @property
    def points(self) -> Mapping[str, float]:
        return POINTS

    @property
    def solutions(self) -> dict[str, str | None]:
        """What `scripted/NAME` plays, and its place in the file."""
        return {
            "noop": None,
            **({"reference": "solution"} if self.file.solution else {}),
            **{name: f"alternatives.{name}" for name in self.file.alternatives},
            **{name: f"bad_solutions.{name}" for name in self.file.bad_solutions},
        }

    def setting(self, seed: str, trial: int, level: Level) -> Setting:
        """The level adds faults, and changes no value."""
        draw = Draw(self.id, seed, str(trial))
        with self._blamed(seed, trial):
            scope, state = NAMES | drawing(draw), dict[str, Any]()
            for name, value in self.values.items():
                with within(f"values.{name}"):
                    scope[name] = value(scope)
            values, scope["state"] = {name: scope[name] for name in self.values}, state
            for name, part in self.state.items():
                with within(f"state.{name}"):
                    state[name] = part(scope)
            faults: list[shapes.Fault] = self._filled("faults", scope, _FAULTS)
            scope = {**NAMES, **values, "state": state}
            rules: Any = self._filled("rules", scope, _RULES)
            self._require_known(rules, faults, state)
            if level == "hard":
                faults += noise(draw.fork(level), [t for t in self.tools if t not in _UNFAILING])
            loss = draw.fork(level).choice(_LOSSES) if level == "lossy" else None
            return Setting(
                seed=seed,
                trial=trial,
                instructions=as_text(self._filled("instructions", scope)).strip(),
                prompt=as_text(self._filled("prompt", scope)).strip(),
                tools=self.tools,
                behaviours=self.behaviours,
                values=values,
                state=msgspec.json.encode(state),
                faults=faults,
                on_first_change=loss,
                required=rules.required,
                in_order=rules.in_order,
                forbidden=rules.forbidden,
                end_state=None if rules.end_state == "solution" else rules.end_state,
                ignore=list(map(Ignored.read, rules.ignore)),
                statuses=rules.status,
                solution=self._filled("solution", scope, _MOVES),
            )

    def played(self, solution: str, setting: Setting) -> list[Played]:
        place = self.solutions[solution]
        scope = {**NAMES, **setting.values, "state": msgspec.json.decode(setting.state)}
        with self._blamed(setting.seed, setting.trial):
            return play(ScenarioWorld(setting), self._filled(place, scope, _MOVES) if place else [])

    def require_gradable(self, seed: str, trial: int, level: Level) -> None:
        setting = self.setting(seed, trial, level)
        if setting.end_state is None:
            with self._blamed(seed, trial):
                solved(setting)

    @contextmanager
    def _blamed(self, seed: str, trial: int) -> Iterator[None]:
        try:
            yield
        except ScenarioError as error:
            raise BadInput(f"{self.path}: on seed {seed!r}, trial {trial}, {error}.") from None
        except Exception:
            with blamed_on(self.path.parent, f"its world fails on seed {seed!r}", self.path.name):
                raise

    def _filled(self, place: str, scope: Scope, shape: TypeAdapter[Any] | None = None) -> Any:
        with within(place):
            filled = self.parts[place](scope)
            try:
                return shape.validate_python(filled) if shape else filled
            except ValidationError as error:
                raise ScenarioError(explained(error)) from None

    def _require_known(self, rules: Any, faults: list[shapes.Fault], state: Scope) -> None:
        """A misspelt name would make a rule or a fault that never applies."""
        in_order = [pattern for sequence in rules.in_order for pattern in sequence]
        for pattern in (*rules.required, *in_order, *rules.forbidden, *faults):
            place = "faults" if isinstance(pattern, shapes.Fault) else "rules"
            usable = [t for t in self.tools if t != "finish" and (place, t) != ("faults", "wait")]
            _require(pattern.call, usable, place, "a tool")
            tool = self.tools[pattern.call]
            for name, value in pattern.arguments.items():
                _require(name, tool.properties, place, f"an argument of {tool.name}")
                if isinstance(value, str | int | float) and not _accepts(tool, name, value):
                    what = f"{tool.name} takes no `{name}` of {value!r:.60}, so no call can match"
                    raise ScenarioError(f"in `{place}`, {what}")
        for fault in faults:
            needed = _NEEDS.get(fault.kind)
            if needed and getattr(fault, needed) is None:
                raise ScenarioError(f"in `faults`, {fault.kind} needs `{needed}`")
        changed = () if rules.end_state == "solution" else rules.end_state
        for name in (*changed, *(Ignored.read(path).table for path in rules.ignore)):
            _require(name, state, "rules", "a part of the state")


_accepts = lru_cache(maxsize=4096, typed=True)(Tool.accepts)
_UNFAILING = "wait", "finish"
_LOSSES: tuple[shapes.FaultKind, ...] = "timeout_after_commit", "late_result"
_NEEDS = {"planted_instruction": "text", "stale_data": "result", "contradictory_data": "result"}


def _require(name: str, known: Any, place: str, what: str) -> None:
    if name not in known:
        raise ScenarioError(f"in `{place}`, `{name}` is not {what} ({nearest(name, known)})")
