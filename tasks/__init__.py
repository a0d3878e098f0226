"""What a task's `task.py` imports. The built-in tasks use exactly this interface."""

from evalledger.ledger.format.plan import Level
from evalledger.ledger.format.simulation import Call, Flaw, Result
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.tasks.draw import Draw
from evalledger.tasks.fixtures import Commit, database, fill, git_history, texts
from evalledger.tasks.task import Fixture
from evalledger.verifiers import browser
from evalledger.verifiers.cases import Case, Results, run_cases
from evalledger.verifiers.changes import (
    altered,
    edits,
    is_content,
    listing,
    misreported_edits,
    relative,
)
from evalledger.verifiers.checks import Verdict, check, excerpt, guard
from evalledger.verifiers.submission import Strict
from evalledger.verifiers.work import Completed, Work
from evalledger.verifiers.world import Exchange, Refusal, World, command_line

__all__ = [
    "Call",
    "Case",
    "Commit",
    "Completed",
    "Draw",
    "Exchange",
    "Fixture",
    "Flaw",
    "Level",
    "Node",
    "Refusal",
    "Result",
    "Results",
    "Strict",
    "Verdict",
    "Work",
    "Workspace",
    "World",
    "altered",
    "browser",
    "check",
    "command_line",
    "database",
    "edits",
    "excerpt",
    "fill",
    "git_history",
    "guard",
    "is_content",
    "listing",
    "misreported_edits",
    "relative",
    "run_cases",
    "texts",
]
