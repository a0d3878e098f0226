"""Loads a scenario, and refuses what can be found wrong before any value is drawn."""

import re
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from evalledger.ledger.errors import BadInput
from evalledger.ledger.user_files import nearest, read_text
from evalledger.tasks.loader import run_code
from evalledger.tasks.manifest import NAME_PATTERN
from evalledger.tasks.scenario.file import ScenarioFile
from evalledger.tasks.scenario.scenario import Scenario
from evalledger.verifiers.scenario import shapes
from evalledger.verifiers.scenario.behaviour import Behaviour, Context, behaviour
from evalledger.verifiers.scenario.expressions import ScenarioError
from evalledger.verifiers.scenario.templates import Template, template, within
from evalledger.verifiers.scenario.tools import FINISH, WAIT, Tool

_RESERVED_VALUES = "state", "args", "now", "row"


def scenario_id(path: Path, file: ScenarioFile) -> str:
    if not (file.id or re.fullmatch(NAME_PATTERN, path.stem)):
        raise BadInput(f"{path}: its name cannot be an id.", "Add `id`.")
    return file.id or path.stem


def load_scenario(path: Path, written: dict[str, Any], file: ScenarioFile) -> Scenario:
    # Of what it says, so that a comment or a line ending makes no other scenario.
    digest = sha256(msgspec.json.encode(written))
    try:
        tools, own_class = _tools(file), None
        if file.world:
            code, _, name = file.world.rpartition(":")
            if not code.endswith(".py"):
                raise ScenarioError("`world` must read like `bank.py:Bank`")
            digest.update(read_text(path.parent / code).encode())
            own_class = _world_class(path.parent / code, name, digest.digest())
        _require_sound_names(file)
        parts = {
            **{name: written.get(name, []) for name in ("faults", "rules", "solution", "prompt")},
            "instructions": file.instructions,
            **{f"alternatives.{k}": v for k, v in written.get("alternatives", {}).items()},
            **{
                f"bad_solutions.{k}": v["calls"]
                for k, v in written.get("bad_solutions", {}).items()
            },
        }
        return Scenario(
            scenario_id(path, file),
            path,
            digest.digest(),
            file,
            tools,
            _behaviours(file, tools, own_class),
            _templates(file.values, "values."),
            _templates(file.state, "state."),
            _templates(parts),
        )
    except ScenarioError as error:
        raise BadInput(f"{path}: {error}.") from None


def _templates(sources: Mapping[str, Any], prefix: str = "") -> dict[str, Template]:
    made = {}
    for name, source in sources.items():
        with within(prefix + name):
            made[name] = template(source)
    return made


def _require_sound_names(file: ScenarioFile) -> None:
    for name in file.values:
        if not name.isidentifier() or name.startswith("_") or name in _RESERVED_VALUES:
            raise ScenarioError(f"`{name}` cannot be a value's name")
    if taken := _repeated(["noop", "reference", *file.alternatives, *file.bad_solutions]):
        raise ScenarioError(f"the solution's name `{taken}` is taken")
    if file.rules.end_state == "solution" and not file.solution:
        raise ScenarioError("`rules.end_state` is `solution`, and there is none")


def _repeated(names: Iterable[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def _tools(file: ScenarioFile) -> dict[str, Tool]:
    names = [function.name for function in file.tools]
    if taken := _repeated([WAIT.name, FINISH.name, *names]):
        raise ScenarioError(f"there are two tools `{taken}`; `wait` and `finish` are built in")
    for place, named in ("offer", file.offer or ()), ("behaviour", file.behaviour):
        for name in (name for name in named if name not in names):
            raise ScenarioError(f"in `{place}`, `{name}` is not a tool ({nearest(name, names)})")
    offered = [f for f in file.tools if file.offer is None or f.name in file.offer]
    tools = [Tool(function.model_dump(exclude_none=True)) for function in offered]
    for tool in tools:
        if fault := _schema_fault(msgspec.json.encode(tool.function)):
            raise ScenarioError(f"the `parameters` of {tool.name} are not a JSON Schema: {fault}")
    return {tool.name: tool for tool in (*tools, WAIT, FINISH)}


@cache
def _schema_fault(function: bytes) -> str | None:
    """Scenarios share tools, and checking a schema is slow."""
    from jsonschema import SchemaError
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable

    tool = Tool(msgspec.json.decode(function))
    schema = tool.function["parameters"]
    try:
        tool.validator.check_schema(schema)
    except SchemaError as error:
        return f"at `{'.'.join(map(str, error.absolute_path))}`, {error.message:.200}"
    within_it = Registry().with_resource("", Resource.opaque(schema)).resolver()
    for reference in re.findall(r'"\$ref":"([^"]*)"', function.decode()):
        try:
            within_it.lookup(reference)
        except Unresolvable:
            return f"a `$ref` may point only within the schema, and {reference:.100} does not"
    return None if schema.get("type", "object") == "object" else "their `type` must be `object`"


def _world_class(path: Path, name: str, digest: bytes) -> Any:
    defined = run_code(path, digest)
    if not isinstance(defined.get(name), type):
        classes = (name for name, value in defined.items() if isinstance(value, type))
        raise ScenarioError(f"{path.name} has no class `{name}` ({nearest(name, classes)})")
    return defined[name]


def _behaviours(
    file: ScenarioFile, tools: Mapping[str, Tool], own_class: Any
) -> Callable[[Context], Mapping[str, Behaviour]]:
    never_run = {
        rule.call
        for rule in file.rules.forbidden
        if isinstance(rule, shapes.Forbidden) and not (rule.arguments or rule.when)
    }
    declared, methods = {}, []
    for name in tools.keys() - {WAIT.name, FINISH.name}:
        if name in file.behaviour:
            with within(f"behaviour.{name}"):
                declared[name] = behaviour(file.behaviour[name])
        elif callable(getattr(own_class, name, None)):
            methods.append(name)
        elif name not in never_run:
            raise ScenarioError(f"the tool `{name}` has no `behaviour`, and is not forbidden")

    def for_one_world(context: Context) -> Mapping[str, Behaviour]:
        own = own_class(context) if own_class else None
        return declared | {n: partial(_call, getattr(own, n), tools[n]) for n in methods}

    return for_one_world


def _call(method: Callable[..., Any], tool: Tool, _: Context, arguments: dict[str, Any]) -> Any:
    """With a copy, since the arguments are also the record of the call."""
    required = tool.function["parameters"].get("required", ())
    given = (name for name in tool.properties if arguments[name] is not None or name in required)
    return method(**{name: deepcopy(arguments[name]) for name in given})
