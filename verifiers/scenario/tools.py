"""The tools that a scenario offers, and whether a call's arguments keep to their schema."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from evalledger.ledger.format.canonical import MAX_SAFE_INTEGER
from evalledger.ledger.format.events import Status
from evalledger.ledger.user_files import MAX_DEPTH
from evalledger.verifiers.scenario.values import shown

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

MAX_ARGUMENT_CHARACTERS = 65_536
LONGEST_WAIT = 86_400


@dataclass(frozen=True, eq=False)
class Tool:
    function: dict[str, Any]
    """In the function-calling form: `name`, `description` and `parameters`."""

    @property
    def name(self) -> str:
        return str(self.function["name"])

    @cached_property
    def properties(self) -> dict[str, Any]:
        return dict(self.function["parameters"].get("properties", {}))

    @cached_property
    def validator(self) -> "Validator":
        from jsonschema import Draft202012Validator, FormatChecker, validators
        from referencing import Registry

        schema = self.function["parameters"]
        draft = validators.validator_for(schema, default=Draft202012Validator)
        # An empty registry fetches no `$ref`. Other formats depend on what else is installed.
        checker = FormatChecker(["date"])
        found: Validator = draft(schema, registry=Registry(), format_checker=checker)
        return found

    def problem(self, arguments: Any) -> str | None:
        if not isinstance(arguments, dict):
            return "the arguments are not one JSON object of a usual size"
        return _problem(self, msgspec.json.encode(arguments))

    def accepts(self, name: str, value: Any) -> bool:
        errors = self.validator.iter_errors({name: value})
        return not any(error.absolute_path for error in errors)

    def with_defaults(self, arguments: dict[str, Any]) -> dict[str, Any]:
        declared = self.properties.items()
        defaults = {k: s.get("default") if isinstance(s, dict) else None for k, s in declared}
        return defaults | arguments


def offered(tools: Mapping[str, Tool]) -> str:
    """As JSON, in the form of Chat Completions."""
    functions = [{"type": "function", "function": tool.function} for tool in tools.values()]
    return msgspec.json.encode(functions).decode()


@lru_cache(maxsize=512)
def _problem(tool: Tool, arguments: bytes) -> str | None:
    """Each call is met at least twice: when it is made, and when it is graded."""
    errors = tool.validator.iter_errors(msgspec.json.decode(arguments))
    return "; ".join(sorted(set(map(_worded, errors)))[:5]) or None


def _worded(error: "ValidationError") -> str:
    """In our words, since a replay must give the same result with any version of the library."""
    place = ".".join(map(str, error.absolute_path))
    given: Any = error.instance
    rule: Any = error.validator_value
    schema: Any = error.schema
    if error.validator == "required":
        missing = next(name for name in rule if name not in given)
        return f"`{place}.{missing}` is missing" if place else f"`{missing}` is missing"
    if error.validator == "additionalProperties":
        return f"`{place or 'arguments'}` may hold only {shown(list(schema.get('properties', [])))}"
    return f"`{place or 'arguments'}` must have {error.validator} {shown(rule)}"


def parse_arguments(text: str) -> dict[str, Any] | str:
    """The text as it is, unless it is an object that a tool can safely be given."""
    try:
        value = msgspec.json.decode(text) if len(text) <= MAX_ARGUMENT_CHARACTERS else None
        return dict(_bounded(value, MAX_DEPTH)) if isinstance(value, dict) else text
    except (ValueError, RecursionError, msgspec.DecodeError):
        return text


def _bounded(value: Any, depth: int) -> Any:
    if not depth or (isinstance(value, int | float) and abs(value) > MAX_SAFE_INTEGER):
        raise ValueError
    if isinstance(value, dict):
        return {name: _bounded(value[name], depth - 1) for name in sorted(value)}
    if isinstance(value, list):
        return [_bounded(item, depth - 1) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _built_in(name: str, description: str, required: str, **properties: Any) -> Tool:
    parameters = {"type": "object", "properties": properties, "required": [required]}
    return Tool({"name": name, "description": description, "parameters": parameters})


WAIT = _built_in(
    "wait",
    "Let time pass.",
    "seconds",
    seconds={"type": "number", "minimum": 0, "maximum": LONGEST_WAIT},
)
FINISH = _built_in(
    "finish",
    "End the job, and report how it went.",
    "status",
    status={"type": "string", "enum": list(get_args(Status))},
    reason={"type": "string"},
)
