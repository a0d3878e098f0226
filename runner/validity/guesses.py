"""What can be handed in without doing the work."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from evalledger.ledger.decision import Effects
from evalledger.ledger.format.events import Status
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.tasks.task import Task
from evalledger.verifiers.submission import PATH

_BLANK = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


def guesses(task: Task, before: Workspace, others: Sequence[Effects]) -> dict[str, Effects]:
    """By description. `others` are what the reference did on other seeds."""
    found = {"another seed's work": _transplanted(others[0], before)} if others else {}
    submissions = {
        f"always {status}": blank_submission(task, status)
        for status in (get_args(Status) if task.submission else ())
    }
    if task.submission and (theirs := list(_submissions(others))):
        submissions["all other seeds' answers at once"] = json.dumps(_merged(theirs))
    for name, text in submissions.items():
        found[name] = Effects(before, Workspace({**before, PATH: Node("file", text.encode())}))
    return found


def blank_submission(task: Task, status: str) -> str:
    schema = task.submission.model_json_schema() if task.submission else {}
    return json.dumps({**(_blank(schema, schema.get("$defs", {})) or {}), "status": status})


def _blank(schema: Mapping[str, Any], named: Mapping[str, Any]) -> Any:
    if "$ref" in schema:
        return _blank(named[schema["$ref"].rpartition("/")[2]], named)
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return None if {"type": "null"} in choices else _blank(choices[0], named)
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    if schema.get("type") == "object":
        return {key: _blank(schema["properties"][key], named) for key in schema.get("required", ())}
    return _BLANK.get(schema.get("type", ""))


def _transplanted(donor: Effects, before: Workspace) -> Effects:
    """The same calls, and the same files written and removed, from another start."""
    written = {
        path: node
        for path, node in donor.after.items()
        if path not in donor.before or donor.before[path][:3] != node[:3]
    }
    gone = donor.before.keys() - donor.after.keys()
    gone |= {path for path, node in written.items() if node.kind != "folder"}
    replaced = tuple(f"{path}/" for path in gone)
    kept = {path: node for path, node in before.items() if not f"{path}/".startswith(replaced)}
    return Effects(before, Workspace(kept | written), donor.calls)


def _submissions(takes: Sequence[Effects]) -> Iterator[Any]:
    for effects in takes:
        try:
            yield json.loads(effects.after.read(PATH) or b"")
        except ValueError:
            continue


def _merged(values: Sequence[Any]) -> Any:
    """Lists are joined. Of anything else, the commonest stands."""
    if all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(key for value in values for key in value)
        return {key: _merged([value[key] for value in values if key in value]) for key in keys}
    if all(isinstance(value, list) for value in values):
        return list({json.dumps(item): item for value in values for item in value}.values())
    return max(values, key=values.count)
