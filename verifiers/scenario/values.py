"""How JSON values compare. 5.0 is 5, and true is not 1."""

from typing import Any

import msgspec

from evalledger.ledger.format.canonical import encode

_DECIMALS = 9


def same_form(value: Any) -> bytes:
    """Equal for equal values, in whatever order their sums were added up."""
    return encode(_rounded(value))


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return int(near) if (near := round(value, _DECIMALS)).is_integer() else near
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    return list(map(_rounded, value)) if isinstance(value, list) else value


def matches(pattern: Any, value: Any) -> bool:
    """An object may have more fields than the pattern."""
    if not isinstance(pattern, dict):
        return same_form(pattern) == same_form(value)
    if not isinstance(value, dict):
        return False
    for name, wanted in pattern.items():
        found = value.get(name)
        same = found == wanted if isinstance(wanted, str) else matches(wanted, found)
        if not same:
            return False
    return True


def shown(value: Any) -> str:
    return f"{msgspec.json.encode(value).decode():.300}"


def texts_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in texts_in(item)]
    return [value] if isinstance(value, str) else []
