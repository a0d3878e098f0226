"""Expressions, in a small subset of Python's syntax. They reach JSON values and nothing else."""

import ast
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cache
from typing import Any

from evalledger.ledger.user_files import nearest

Scope = dict[str, Any]
MAX_ITEMS = 100_000

_SYNTAX = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Slice, ast.Call),
    *(ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.DictComp, ast.GeneratorExp, ast.Starred),
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.JoinedStr),
    *(ast.FormattedValue, ast.comprehension, ast.keyword, ast.expr_context, ast.boolop, ast.cmpop),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.BitOr, ast.Not, ast.USub),
)
_METHODS: dict[type, tuple[str, ...]] = {
    str: ("lower", "upper", "title", "strip", "split", "join", "replace", "startswith", "endswith"),
    list: ("index", "count"),
    dict: ("get", "keys", "values", "items"),
}


class ScenarioError(Exception):
    """The scenario's own fault, and never the candidate's."""


def _field(owner: Any, name: str) -> Any:
    if isinstance(owner, dict) and name in owner:
        return owner[name]
    known = owner if isinstance(owner, dict) else ()
    raise ValueError(f"{owner!r:.60} has no field `{name}` ({nearest(name, known)})")


def _method(owner: Any, name: str) -> Any:
    if name not in (known := _METHODS.get(type(owner), ())):
        raise ValueError(f"{owner!r:.60} has no method `{name}` ({nearest(name, known)})")
    method = getattr(owner, name)
    # A view can be made a set, whose order differs from process to process.
    return (lambda: list(method())) if name in ("keys", "items") else method


def _range(*bounds: int) -> list[int]:
    if len(numbers := range(*bounds)) > MAX_ITEMS:
        raise ValueError(f"a range holds at most {MAX_ITEMS:,} numbers")
    return list(numbers)


def _times(one: Any, other: Any) -> Any:
    for sequence, count in (one, other), (other, one):
        if isinstance(sequence, str | list | tuple) and len(sequence) * count > MAX_ITEMS:
            raise ValueError(f"repeating gives at most {MAX_ITEMS:,} items")
    return one * other


def _sort_by(rows: Iterable[Any], *fields: str) -> list[Any]:
    return sorted(rows, key=lambda row: [row[field] for field in fields])


_BUILT_INS: tuple[Callable[..., Any], ...] = (
    *(abs, all, any, bool, enumerate, float, int, len, list, max, min, reversed, round, sorted),
    *(str, sum, zip),
)
NAMES: Scope = {
    **{function.__name__: function for function in _BUILT_INS},
    "true": True,
    "false": False,
    "null": None,
    "range": _range,
    "sort_by": _sort_by,
    "first": lambda items: next(iter(items), None),
    "unique": lambda items: list(dict.fromkeys(items)),
    "add_days": lambda day, days: (date.fromisoformat(day) + timedelta(days)).isoformat(),
    "_field": _field,
    "_method": _method,
    "_times": _times,
    "__builtins__": {},
}


def _calling(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class _Confined(ast.NodeTransformer):
    """No attribute of a Python object is ever read, so there is no way out to one."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return _calling("_field", self.visit(node.value), ast.Constant(node.attr))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Attribute):
            node.func = _calling("_method", node.func.value, ast.Constant(node.func.attr))
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return _calling("_times", node.left, node.right) if isinstance(node.op, ast.Mult) else node


@cache
def expression(text: str) -> Callable[[Scope], Any]:
    """The scope that it is given must extend NAMES."""
    try:
        tree = ast.parse(f"({text}\n)", mode="eval")
        for node in ast.walk(tree):
            if not isinstance(node, _SYNTAX):
                raise SyntaxError(f"{type(node).__name__} is not allowed")
            if isinstance(node, ast.Name) and node.id.startswith("_") and node.id != "_":
                raise SyntaxError("a name may not start with _")
        code = compile(ast.fix_missing_locations(_Confined().visit(tree)), "", "eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        why = getattr(error, "msg", error)
        raise ScenarioError(f"`{text.strip():.200}` is not an expression: {why}") from None

    def evaluate(scope: Scope) -> Any:
        try:
            return eval(code, scope)
        except NameError as error:
            hint = nearest(error.name, (name for name in scope if not name.startswith("_")))
            why = f"there is no `{error.name}` ({hint})"
        except Exception as error:
            why = f"{type(error).__name__}: {error}".removeprefix("ValueError: ")
        raise ScenarioError(f"`{text.strip():.200}` fails: {why}")

    return evaluate
