"""Reads the files that people write: tasks, scenarios, policies and matrices."""

import difflib
import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from evalledger.ledger.errors import BadInput

MAX_BYTES = 1 << 20
MAX_VALUES = 200_000
MAX_DEPTH = 40
_BARE_BRACES = re.compile(r"^[\w\s-]*[:-] +\{\{|\w: \{\{")
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')


class Table(BaseModel):
    """A part of such a file."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _has_no_stray_field(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for name in given if isinstance(given, dict) else ():
            if name not in known:
                found = {"name": name, "hint": nearest(name, known)}
                raise PydanticCustomError("stray_field", "it is not a field", found)
        return given


ONE_OR_MORE = BeforeValidator(lambda given: given if isinstance(given, list) else [given])
"""For a list whose one item may stand alone."""
T = TypeVar("T", bound=BaseModel)


def nearest(name: object, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(str(name)[:100].lower(), names, n=1)
    return f"did you mean `{close[0]}`?" if close else f"known: {', '.join(names[:30]) or 'none'}"


def decode_text(data: bytes, path: Path) -> str:
    """Drops a byte-order mark and Windows line endings."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise BadInput(
            f"{path} is not UTF-8 (at byte {error.start}).", "Save it as UTF-8."
        ) from None


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise BadInput(f"{path} is over 1 MiB.")
    return decode_text(data, path)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None


def read_yaml_or_json(path: Path) -> Any:
    """As JSON's values: a date stays text, and every key is text."""
    form, parse = ("JSON", _json) if path.suffix.lower() == ".json" else ("YAML", _yaml)
    try:
        return _plain(parse(read_text(path)), MAX_DEPTH, iter(range(MAX_VALUES, -1, -1)))
    except RecursionError:
        raise BadInput(f"{path} is nested more than {MAX_DEPTH} deep.") from None
    except ValueError as error:
        raise BadInput(f"{path} is not valid {form}: {error}.") from None


def _json(text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = {}
        for key, value in pairs:
            if key in found:
                raise ValueError(f"the key `{key}` stands twice")
            found[key] = value
        return found

    # Editors allow comments. Their line breaks stay, so that errors name the right line.
    bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return json.loads(bare, object_pairs_hook=unique)


def _yaml(text: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    reader = YAML(typ="safe", pure=True)  # The compiled parser crashes on deep nesting.
    reader.constructor.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    try:
        return reader.load(text)
    except (YAMLError, TypeError) as error:
        problem, mark = getattr(error, "problem", error), getattr(error, "problem_mark", None)
        line = "".join(text.split("\n")[mark.line : mark.line + 1]) if mark else ""
        if _BARE_BRACES.search(line):
            problem = 'a value that starts with {{ needs quotes, as in "{{ name }}"'
        where = f"line {mark.line + 1}, {line.strip()!r:.60}: " if mark else ""
        raise ValueError(f"{where}{' '.join(str(problem).split()):.200}") from None


def _plain(value: Any, depth: int, room: Any) -> Any:
    """Counts as it copies, since a few YAML aliases can stand for billions of values."""
    if not depth:
        raise RecursionError
    if not next(room):
        raise ValueError(f"it holds more than {MAX_VALUES:,} values")
    if isinstance(value, list):
        return [_plain(item, depth - 1, room) for item in value]
    if isinstance(value, dict):
        names = (key if isinstance(key, str) else json.dumps(key, default=str) for key in value)
        return {
            _plain(name, depth, room): _plain(item, depth - 1, room)
            for name, item in zip(names, value.values(), strict=True)
        }
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError):
        raise ValueError(f"{value!a:.60} is not text, a finite number, a boolean or null") from None
    return value


def validated(shape: type[T], data: object, path: Path) -> T:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        raise BadInput(f"{path}: {explained(error)}.") from None


def explained(error: ValidationError) -> str:
    return "; ".join(map(_explain, error.errors()[:5]))


def _explain(problem: ErrorDetails) -> str:
    # A union's choice stands in the location as `<tag>`, which the file does not have.
    place = [part for part in problem["loc"] if not str(part).startswith("<")]
    name = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place).lstrip(".")
    context = problem.get("ctx", {})
    match problem["type"]:
        case "missing":
            return f"`{name}` is missing"
        case "stray_field":
            stray = f"{name}.{context['name']:.100}".lstrip(".")
            return f"`{stray}` is not a field ({context['hint']})"
        case "literal_error":
            hint = nearest(problem["input"], re.findall(r"'([^']*)'", context["expected"]))
            return f"`{name}` cannot be {problem['input']!r:.60} ({hint})"
        case "string_pattern_mismatch":
            return f"`{name}` must be up to 64 letters, digits, dots, dashes or underscores"
        case "model_type":
            return f"`{name}` must be a table" if name else "it must hold a table of fields"
        case "list_type" if isinstance(problem["input"], dict):
            return f"`{name}` must be a list (in TOML, `[[{name}]]`, in double brackets)"
    said = problem["msg"].removeprefix("Value error, ")
    return f"`{name}`: {said}" if name else said
