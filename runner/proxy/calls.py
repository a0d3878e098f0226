"""Holds a proxied reply's tool calls to the tools that its request offered."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import jsonschema  # noqa: F401 (now, so that the first reply does not wait for it)
import msgspec

from evalledger.runner.models.client import Call
from evalledger.verifiers.scenario.tools import Tool


class _Request(msgspec.Struct):
    tools: msgspec.Raw


class _Offered(msgspec.Struct):
    """The fields of every protocol. A provider's own tools have no schema."""

    name: str | None = None
    parameters: dict[str, Any] | None = None
    input_schema: dict[str, Any] | None = None
    function: "_Offered | None" = None


def count_valid(request: bytes, calls: Sequence[Call]) -> int | None:
    """None if the tools cannot be read: that is the caller's doing, and no verdict on the model."""
    try:
        tools = _tools(bytes(msgspec.json.decode(request, type=_Request).tools))
        return sum(_is_valid(tools.get(call.name), call.arguments) for call in calls)
    except Exception:  # A broken schema can make a validator raise anything.
        return None


@lru_cache(maxsize=64)
def _tools(offered: bytes) -> dict[str | None, Tool]:
    functions = (t.function or t for t in msgspec.json.decode(offered, type=list[_Offered]))
    return {f.name: Tool({"parameters": f.parameters or f.input_schema or {}}) for f in functions}


def _is_valid(tool: Tool | None, arguments: str) -> bool:
    try:
        given = msgspec.json.decode(arguments, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return False
    return tool is not None and tool.validator.is_valid(given)
