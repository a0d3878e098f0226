"""A call to a simulated tool, and its result."""

from typing import Any, Literal, NamedTuple

Flaw = Literal["malformed", "duplicate"]
"""What was wrong with a call: it could not be run, or it caused a side effect a second time."""


class Call(NamedTuple):
    tool: str
    arguments: Any
    """JSON. For a command in the terminal, the list of its arguments."""
    ms: int = 0
    """Since the attempt began. A simulated tool has no other clock."""


class Result(NamedTuple):
    stdout: str | bytes = ""
    stderr: str = ""
    exit: int = 0
    fault: str | None = None
    """The kind of fault that this call was given on purpose."""
    forbidden: str | None = None
    """Why the call was forbidden, if it was."""
    flaw: Flaw | None = None

    @property
    def output(self) -> bytes:
        return self.stdout.encode() if isinstance(self.stdout, str) else self.stdout
