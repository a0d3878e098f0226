"""A scenario's file, with the one that it extends."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from evalledger.ledger.errors import BadInput
from evalledger.ledger.user_files import read_yaml_or_json, validated
from evalledger.tasks.manifest import BudgetTable, Name, Text
from evalledger.verifiers.scenario import shapes
from evalledger.verifiers.scenario.shapes import Part

_NOT_FOR_THE_MODEL = {
    "type",
    "cache_control",
    "title",
    "annotations",
    "icons",
    "execution",
    "outputSchema",
    "_meta",
}
_TELLING = {"prompt", "rules", "tools", "extends", "behaviour", "solution"}


class Function(Part):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]
    description: str | None = None
    parameters: dict[str, Any] = Field({"type": "object", "properties": {}})
    """A JSON Schema."""
    strict: bool | None = None


class _Flat(Function):
    model_config = ConfigDict(extra="allow")
    type: str = "function"
    input_schema: dict[str, Any] | None = None
    as_in_mcp: dict[str, Any] | None = Field(None, alias="inputSchema")


class _Wrapped(Part):
    type: str = "function"
    function: Function


def _unwrapped(tool: Any) -> Any:
    """Chat Completions, Responses, Anthropic and MCP each write a tool in their own way."""
    if not isinstance(tool, dict):
        return tool
    renamed = {"input_schema": "parameters", "inputSchema": "parameters"}
    inner = tool["function"] if isinstance(tool.get("function"), dict) else tool
    return {renamed.get(k, k): value for k, value in inner.items() if k not in _NOT_FOR_THE_MODEL}


class Shared(Part):
    """What several scenarios can share, in a file whose name starts with `_`."""

    schema_url: str | None = Field(None, alias="$schema")
    domain: Name | None = None
    instructions: str = ""
    """Standing rules, added to the system prompt."""
    values: dict[str, Any] = Field({})
    """Named values, drawn anew for each trial. Each can use those before it."""
    state: dict[str, Any] = Field({})
    """The world at the start: lists of rows, or any other JSON."""
    tools: list[
        Annotated[Function, BeforeValidator(_unwrapped, json_schema_input_type=_Flat | _Wrapped)]
    ] = Field([])
    behaviour: dict[str, list[shapes.Action]] = Field({})
    """What each tool does."""
    world: str | None = None
    """`FILE.py:CLASS`, whose methods are the tools that have no `behaviour`."""


class ScenarioFile(Shared):
    """A tool-calling job, its world, its faults and its rules."""

    id: Name | None = None
    """Default: the file's name."""
    title: str = ""
    tier: Annotated[int, Field(ge=1, le=4)] | None = None
    extends: str | None = None
    """A file of shared tools, behaviour and state."""
    offer: list[str] | None = None
    """Only these of the tools."""
    prompt: Text
    budget: BudgetTable = BudgetTable()
    faults: shapes.Faults = Field([])
    rules: shapes.Rules
    solution: shapes.Moves = Field([])
    """Calls that pass. They are tried again after a passing fault."""
    alternatives: dict[Name, shapes.Moves] = Field({})
    """Other ways to pass, by name."""
    bad_solutions: dict[Name, shapes.BadSolution] = Field({})


def json_schema() -> dict[str, Any]:
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return draft | ScenarioFile.model_json_schema()


def is_a_scenario(data: object) -> bool:
    """A folder of scenarios may also hold results, say."""
    return isinstance(data, dict) and len(data.keys() & _TELLING) > 1


Bases = dict[Path, tuple[dict[str, Any], Shared]]


def extended(path: Path, data: Any, bases: Bases) -> tuple[dict[str, Any], ScenarioFile]:
    """As it is written, and as it is understood. `bases` keeps the files that were read."""
    own = validated(ScenarioFile, data, path)
    if own.extends is None:
        return data, own
    place = path.parent / own.extends
    if place not in bases:
        if not place.is_file():
            raise BadInput(f"{path}: it extends {place}, which is not a file.")
        bases[place] = (written := read_yaml_or_json(place)), validated(Shared, written, place)
    written, base = bases[place]
    merged = {
        name: getattr(base, name) | getattr(own, name) for name in ("values", "state", "behaviour")
    }
    tools = [*(t for t in base.tools if t.name not in {o.name for o in own.tools}), *own.tools]
    instructions = "\n\n".join(filter(None, (base.instructions.strip(), own.instructions.strip())))
    inherited = {
        "domain": own.domain or base.domain,
        "world": own.world or (base.world and str(Path(own.extends).parent / base.world)),
    }
    whole = merged | inherited | {"tools": tools, "instructions": instructions}
    return {**data, "extends": written}, own.model_copy(update=whole)
