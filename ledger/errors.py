"""Errors meant for users: each says what happened and what to do, and has an exit code."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    VERDICT_AGAINST = 1
    UNMEASURED = 2
    INCONCLUSIVE = 3
    BAD_INPUT = 64
    FAULT = 70


class LedgerError(Exception):
    exit_code = Exit.FAULT

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause} {fix}".strip())
        self.cause = cause
        self.fix = fix


class BadInput(LedgerError):
    """Bad usage, or a bad file."""

    exit_code = Exit.BAD_INPUT


class NotFound(BadInput):
    """It does not exist, or is not for this caller to see."""


class Forbidden(BadInput):
    """This caller may not do that."""


class Unmeasurable(LedgerError):
    """The candidate cannot be measured: its server is down, or refuses us."""

    exit_code = Exit.UNMEASURED


class MachineFault(LedgerError):
    """This machine cannot do the job: no sandbox, a full disk."""


class Tampered(LedgerError):
    """The evidence contradicts itself."""

    exit_code = Exit.VERDICT_AGAINST


class Inconclusive(LedgerError):
    exit_code = Exit.INCONCLUSIVE


class Interrupted(Inconclusive):
    """By a signal."""


class Conflict(LedgerError):
    """An event does not continue its stream."""
