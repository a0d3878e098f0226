"""What verifiers hand over: a run records it, and a replay compares it with the record."""

from typing import NamedTuple

from evalledger.ledger.format.events import ToolVersion
from evalledger.ledger.format.plan import PlannedTask
from evalledger.ledger.format.workspace import Workspace


class Decision(NamedTuple):
    forgeries: list[str]
    verdicts: dict[str, tuple[bool | None, str]]
    """By check: whether it passed, or None if it broke, and the evidence."""


class OwnTask(NamedTuple):
    """The auditor's copy of a task, on one seed."""

    planned: PlannedTask
    system: str
    prompt: str
    workspace: Workspace
    tools: tuple[ToolVersion, ...]
