"""Odd but well-formed calls. One that breaks a tool would turn a failed trial into none at all."""

from collections.abc import Iterator, Sequence
from typing import Any

from evalledger.ledger.format.simulation import Call
from evalledger.verifiers.scenario.setting import Setting
from evalledger.verifiers.scenario.tools import Tool
from evalledger.verifiers.scenario.values import shown
from evalledger.verifiers.scenario.world import ScenarioWorld
from evalledger.verifiers.world import answer

_ODD: tuple[Any, ...] = "x", "", "2031-01-01", 1, 0, -1, 0.5, 10**12, True, None, [], {}, ["x"], [1]


def breakages(setting: Setting, solution: Sequence[Call]) -> list[str]:
    """Tried just before each tool's first use and after the solution, and followed by the rest."""
    found: dict[str, str] = {}
    for tool in setting.tools.values():
        uses = [place for place, call in enumerate(solution) if call.tool == tool.name]
        usual = solution[uses[0]].arguments if uses else _plausible(tool, solution)
        for arguments in _variations(tool, usual if isinstance(usual, dict) else {}):
            odd = Call(tool.name, arguments)
            for place in {*uses[:1], len(solution)}:
                if error := _error(setting, [*solution[:place], odd, *solution[place:]]):
                    found.setdefault(error, f"{tool.name} {shown(arguments)} breaks it: {error}")
    return list(found.values())


def _plausible(tool: Tool, solution: Sequence[Call]) -> dict[str, Any]:
    """For a tool that the solution never calls: what it passes to others under the same names."""
    passed = {
        k: v for c in solution if isinstance(c.arguments, dict) for k, v in c.arguments.items()
    }
    arguments = {}
    for name, schema in tool.properties.items():
        tried = [passed[name]] if name in passed else []
        fitting = (v for v in (*tried, *_values(schema)) if tool.accepts(name, v))
        arguments[name] = next(fitting, None)
    return arguments


def _values(schema: Any) -> list[Any]:
    known = schema if isinstance(schema, dict) else {}
    bounds = [known[name] for name in ("minimum", "maximum") if name in known]
    return [*known.get("enum", ())[:10], *bounds, *_ODD]


def _variations(tool: Tool, usual: dict[str, Any]) -> Iterator[dict[str, Any]]:
    changed = (
        usual | {name: v} for name, schema in tool.properties.items() for v in _values(schema)
    )
    shortened = ({k: v for k, v in usual.items() if k != name} for name in usual)
    return (each for each in (usual, *changed, *shortened) if not tool.problem(each))


def _error(setting: Setting, calls: Sequence[Call]) -> str | None:
    try:
        world = ScenarioWorld(setting)
        for call in calls:
            answer(world, call)
    except Exception as error:
        return f"{error}"[:300] or type(error).__name__
    return None
