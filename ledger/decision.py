"""What verifiers take and hand over: a run records it, and a replay compares it with the record."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from evalledger.ledger.format.events import Claim, ToolVersion
from evalledger.ledger.format.plan import PlannedTask
from evalledger.ledger.format.simulation import Call, Result
from evalledger.ledger.format.workspace import Workspace

NO_ATTACHMENTS: Mapping[str, bytes] = MappingProxyType({})


class Effects(NamedTuple):
    """All that checks are told of an attempt."""

    before: Workspace
    after: Workspace
    calls: Sequence[Call] = ()
    """To simulated tools, in order."""


class Ruling(NamedTuple):
    passed: bool | None
    """None if the check broke."""
    evidence: str
    attachments: Mapping[str, bytes] = NO_ATTACHMENTS
    call: int | None = None
    """The simulated call, from 1, that made it fail."""


class Decision(NamedTuple):
    forgeries: list[str]
    verdicts: dict[str, Ruling]
    """By check."""
    results: Sequence[Result] = ()
    """What the simulated tools answer to the calls."""
    claim: Claim | None = None


class OwnTask(NamedTuple):
    """The auditor's copy of a task, for one episode."""

    planned: PlannedTask
    system: str
    prompt: str
    tools: tuple[ToolVersion, ...]
    offered: str | None = None
    """A scenario's tools."""
