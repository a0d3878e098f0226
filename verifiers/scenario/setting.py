"""One trial of a scenario, with its seeded values filled in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalledger.ledger.format.events import Status
from evalledger.verifiers.scenario.behaviour import Behaviour, Context
from evalledger.verifiers.scenario.rows import Ignored
from evalledger.verifiers.scenario.shapes import Fault, FaultKind, Forbidden, Move, Pattern
from evalledger.verifiers.scenario.tools import Tool


@dataclass(frozen=True, eq=False)
class Setting:
    seed: str
    trial: int
    instructions: str
    prompt: str
    tools: Mapping[str, Tool]
    behaviours: Callable[[Context], Mapping[str, Behaviour]]
    values: dict[str, Any]
    state: bytes
    """JSON, so that each world starts from a copy of its own."""
    faults: Sequence[Fault]
    on_first_change: FaultKind | None
    """What becomes of the result of the first call that changes the state."""
    required: Sequence[Pattern]
    in_order: Sequence[Sequence[Pattern]]
    forbidden: Sequence[Forbidden]
    end_state: dict[str, Any] | None
    """None: as the solution leaves it."""
    ignore: Sequence[Ignored]
    statuses: Sequence[Status]
    solution: Sequence[Move]
