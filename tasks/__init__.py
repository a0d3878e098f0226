"""What a task's `task.py` imports. The built-in tasks use exactly this interface."""

from evalledger.ledger.format.plan import Level
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.tasks.draw import Draw
from evalledger.tasks.task import Fixture
from evalledger.verifiers.checks import Verdict, check, excerpt, guard
from evalledger.verifiers.work import Completed, Work

__all__ = [
    "Completed",
    "Draw",
    "Fixture",
    "Level",
    "Node",
    "Verdict",
    "Work",
    "Workspace",
    "check",
    "excerpt",
    "guard",
]
