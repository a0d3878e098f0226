"""Tells a side effect that happened twice from one that was meant to."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evalledger.verifiers.scenario.rows import Rows, rows_of
from evalledger.verifiers.scenario.setting import Setting
from evalledger.verifiers.scenario.values import same_form


class Change(NamedTuple):
    call: int
    tool: str
    arguments: dict[str, Any]
    before: bytes
    state: bytes
    result_lost: bool


def is_duplicate(change: Change, earlier: Sequence[Change], setting: Setting) -> bool:
    repeated = [
        other for other in earlier if other.tool == change.tool and _repeats(change, other, setting)
    ]
    if not repeated or not (repeated[-1].result_lost or repeated[-1] is earlier[-1]):
        return False
    tool = setting.tools[change.tool]
    meant = sum(
        same_form(tool.with_defaults(move.arguments)) == same_form(change.arguments)
        for move in setting.solution
        if move.call == change.tool and isinstance(move.arguments, dict)
    )
    return len(repeated) >= meant


def _repeats(change: Change, other: Change, setting: Setting) -> bool:
    """A retry with another memo, or another idempotency key, still adds the same rows."""

    def added(by: Change) -> Rows:
        return rows_of(by.state, setting.ignore) - rows_of(by.before, setting.ignore)

    if change.arguments == other.arguments:
        return True
    return other.result_lost and bool(rows := added(other)) and rows == added(change)
