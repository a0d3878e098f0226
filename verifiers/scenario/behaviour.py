"""What a tool does: a list of actions on the state, or a method of the scenario's own class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from evalledger.ledger.user_files import nearest
from evalledger.verifiers.scenario import shapes
from evalledger.verifiers.scenario.expressions import NAMES, ScenarioError, Scope
from evalledger.verifiers.scenario.templates import Template, as_text, condition, template
from evalledger.verifiers.scenario.values import matches
from evalledger.verifiers.world import Refusal

_GO_ON = object()


@dataclass
class Context:
    """All that a tool may depend on, besides its arguments."""

    values: dict[str, Any]
    state: dict[str, Any]
    now: float = 0
    """Simulated seconds since the trial began. Only `wait` moves it."""

    def scope(self, arguments: dict[str, Any]) -> Scope:
        return {**NAMES, **self.values, "state": self.state, "now": self.now, "args": arguments}


Behaviour = Callable[[Context, dict[str, Any]], Any]
"""Returns the result, or raises Refusal."""


def behaviour(actions: Sequence[shapes.Action]) -> Behaviour:
    steps = [(condition(action.when or "true"), _step(action)) for action in actions]

    def run(context: Context, arguments: dict[str, Any]) -> Any:
        scope = context.scope(arguments)
        for applies, step in steps:
            if applies(scope) and (result := step(scope)) is not _GO_ON:
                return result
        return {"ok": True}

    return run


def _step(action: shapes.Action) -> Template:
    match action:
        case shapes.Return():
            return template(action.result)
        case shapes.Error():
            return _refusing(action.error)
        case shapes.Let():
            change = _let(action)
        case shapes.Find():
            change = _find(action)
        case shapes.Insert():
            change = _insert(action)
        case shapes.Update():
            change = _update(action)
        case shapes.Delete():
            change = _delete(action)
    return lambda scope: change(scope) or _GO_ON


def _refusing(message: str) -> Template:
    said = template(message)

    def refuse(scope: Scope) -> None:
        raise Refusal(as_text(said(scope)))

    return refuse


def _let(action: shapes.Let) -> Template:
    values = [(name, template(value)) for name, value in action.let.items()]

    def let(scope: Scope) -> None:
        for name, value in values:
            scope[name] = value(scope)

    return let


def _find(action: shapes.Find) -> Template:
    rows, missing = (
        _rows(action.find, action.where),
        action.otherwise and _refusing(action.otherwise),
    )

    def find(scope: Scope) -> None:
        found = rows(scope)
        if not found and missing:
            missing(scope)
        scope[action.name] = found[0] if found else None

    return find


def _insert(action: shapes.Insert) -> Template:
    new_rows = template([action.row])
    return lambda scope: _table(scope, action.insert).extend(new_rows(scope))


def _update(action: shapes.Update) -> Template:
    rows, fields = _rows(action.update, action.where), template(action.fields)

    def update(scope: Scope) -> None:
        whole = scope["state"].get(action.update)
        for row in [whole] if isinstance(whole, dict) else rows(scope):
            row.update(fields(scope | {"row": row}))

    return update


def _delete(action: shapes.Delete) -> Template:
    rows = _rows(action.delete, action.where)

    def delete(scope: Scope) -> None:
        gone, table = set(map(id, rows(scope))), _table(scope, action.delete)
        table[:] = [row for row in table if id(row) not in gone]

    return delete


def _rows(name: str, where: dict[str, Any] | str) -> Callable[[Scope], list[Any]]:
    if isinstance(where, str):
        holds = condition(where)
        return lambda scope: [row for row in _table(scope, name) if holds(scope | {"row": row})]
    fields = template(where)

    def matching(scope: Scope) -> list[Any]:
        pattern = fields(scope)
        return [row for row in _table(scope, name) if matches(pattern, row)]

    return matching


def _table(scope: Scope, name: str) -> list[Any]:
    if not isinstance(table := scope["state"].get(name), list):
        lists = (name for name, part in scope["state"].items() if isinstance(part, list))
        raise ScenarioError(f"the state has no list `{name}` ({nearest(name, lists)})")
    return table
