"""Fills in a part of a scenario: `{{ expression }}` in text, and `for` and `if` in lists."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec

from evalledger.verifiers.scenario.expressions import MAX_ITEMS, ScenarioError, Scope, expression

Template = Callable[[Scope], Any]
_PLACEHOLDER = re.compile(r"\{\{(.*?)\}\}(?!\})", re.DOTALL)
_LOOP = re.compile(r"\s*(\w+(?:\s*,\s*\w+)*)\s+in\s+(.+)", re.DOTALL)


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(f"in `{place}`, {error}") from None


def is_repeat(item: object) -> bool:
    return isinstance(item, dict) and "then" in item and bool(item.keys() & {"for", "if"})


def condition(text: str) -> Template:
    """It needs no braces, and may have them."""
    return template(text.strip()) if text.lstrip().startswith("{{") else expression(text)


def template(source: Any) -> Template:
    """What it gives shares nothing with the scope, so changing the world changes no value."""
    if isinstance(source, str) and "{{" in source:
        return _text(source)
    if isinstance(source, dict):
        fields = [(template(name), template(value)) for name, value in source.items()]
        return lambda scope: {as_text(name(scope)): value(scope) for name, value in fields}
    if isinstance(source, list):
        parts = [_repeat(item) if is_repeat(item) else _alone(template(item)) for item in source]
        return lambda scope: [item for part in parts for item in part(scope)]
    return lambda _: source


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _alone(item: Template) -> Template:
    return lambda scope: [item(scope)]


def _text(source: str) -> Template:
    bare = source.strip()
    if bare.startswith("{{") and bare.endswith("}}"):
        with suppress(ScenarioError):  # Then it holds several, as in "{{ a }} of {{ b }}".
            return _value(bare[2:-2])
    pieces = _PLACEHOLDER.split(source)
    parts = [_value(piece) if n % 2 else _literal(piece) for n, piece in enumerate(pieces)]
    return lambda scope: "".join(as_text(part(scope)) for part in parts)


def _literal(text: str) -> Template:
    if "{{" in text:
        raise ScenarioError(f"{text!r:.100} opens with {{{{ and does not close")
    return lambda _: text


def _value(text: str) -> Template:
    evaluate = expression(text)

    def copied(scope: Scope) -> Any:
        value = evaluate(scope)
        try:
            return msgspec.json.decode(msgspec.json.encode(value))
        except (TypeError, ValueError, RecursionError):
            what = f"`{text.strip():.200}` gives a {type(value).__name__}, which is not JSON"
            raise ScenarioError(what) from None

    return copied


def _repeat(item: dict[str, Any]) -> Template:
    body = template(item["then"] if isinstance(item["then"], list) else [item["then"]])
    holds = condition(str(item.get("if", True)))
    if not (loop := _LOOP.fullmatch(str(item.get("for", "_ in [0]")))):
        raise ScenarioError(f"`for: {item['for']}` must read like `for: order in orders`")
    names = [name.strip() for name in loop[1].split(",")]
    bound = ", ".join(f"{name!r}: {name}" for name in names)
    expression(loop[2])  # So that an error quotes what was written.
    rounds = expression(f"[{{{bound}}} for {loop[1]} in ({loop[2]})]")

    def repeated(scope: Scope) -> list[Any]:
        items: list[Any] = []
        for inner in (scope | bindings for bindings in rounds(scope)):
            items += body(inner) if holds(inner) else []
            if len(items) > MAX_ITEMS:
                raise ScenarioError(f"`for: {item['for']}` gives over {MAX_ITEMS:,} items")
        return items

    return repeated
