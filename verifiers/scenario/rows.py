"""A state as rows that can be compared, less what its scenario ignores."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from evalledger.verifiers.scenario.values import same_form

Rows = Counter[tuple[str, bytes]]


class Ignored(NamedTuple):
    table: str
    field: str
    """Empty for all of it."""

    @classmethod
    def read(cls, path: str) -> "Ignored":
        return cls(*path.partition(".")[::2])


def tables(state: bytes) -> dict[str, list[Any]]:
    """A part of the state that is no list is one row."""
    parts = msgspec.json.decode(state).items()
    return {name: part if isinstance(part, list) else [part] for name, part in parts}


def rows_of(state: bytes, ignore: Sequence[Ignored]) -> Rows:
    """They count in any order."""
    rows: Rows = Counter()
    for name, own in tables(state).items():
        if Ignored(name, "") not in ignore:
            free = {field for table, field in ignore if table == name}
            rows.update((name, same_form(_without(free, row))) for row in own)
    return rows


def _without(fields: set[str], row: Any) -> Any:
    return {k: v for k, v in row.items() if k not in fields} if isinstance(row, dict) else row
