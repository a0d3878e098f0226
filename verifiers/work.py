"""What a check is given: the work as the agent left it, and a sandbox to try it in."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

from evalledger.ledger.format.events import Claim
from evalledger.ledger.format.simulation import Call
from evalledger.ledger.format.workspace import Workspace
from evalledger.verifiers import submission
from evalledger.verifiers.submission import Submission
from evalledger.verifiers.world import Exchange, World, answer

T = TypeVar("T")

CHECK_SECONDS = 60.0


class Completed(NamedTuple):
    """All of this came out of the sandbox, so candidate code may have forged it."""

    exit: int | None
    """None if it was stopped: it ran out of time, or printed too much."""
    stdout: bytes
    stderr: bytes


class Sandbox(Protocol):
    async def run(
        self,
        command: str,
        workspace: Workspace,
        stdin: bytes,
        hidden: Mapping[str, bytes],
        timeout: float,
    ) -> Completed:
        """Runs a shell command in a fresh sandbox, on its own copy of the workspace."""


@dataclass(frozen=True)
class Work:
    before: Workspace
    after: Workspace
    oracle: Any
    """Whatever the task's generator kept back for its checks."""
    sandbox: Sandbox
    _submission: type[Submission[Any]] | None
    _new_world: Callable[[], World] | None = None
    _calls: Sequence[Call] = ()
    _shared: dict[object, Any] = field(default_factory=dict)

    @property
    def world(self) -> Any:
        """The simulated tools, as the agent's calls left them."""
        return self._simulated[0]

    @property
    def calls(self) -> Sequence[Exchange]:
        """Each call to a simulated tool with its result, in order."""
        return self._simulated[1]

    @cached_property
    def _simulated(self) -> tuple[World | None, list[Exchange]]:
        if self._new_world is None:
            return None, []
        world = self._new_world()
        return world, [Exchange(call, answer(world, call)) for call in self._calls]

    async def once(self, measure: Callable[["Work"], Awaitable[T]]) -> T:
        """Lets several checks share one costly measurement of this work."""
        if measure not in self._shared:
            self._shared[measure] = await measure(self)
        result: T = self._shared[measure]
        return result

    def submission(self) -> Submission[Any]:
        """If it is missing or malformed, the check that asked fails, with that as its reason."""
        if self._submission is None:
            raise TypeError("task.py defines no `Answer`, so this task has no submission")
        return submission.parse(self.after.get(submission.PATH), self._submission)

    def claim(self) -> Claim | None:
        try:
            return self.submission().status if self._submission else None
        except Exception:  # A check meets the same fault, and says whose it is.
            return "none"

    def changed(self) -> list[str]:
        """Paths that were added, removed or altered. Folders and file times do not count."""
        before, after = _contents(self.before), _contents(self.after)
        return sorted(p for p in before.keys() | after.keys() if before.get(p) != after.get(p))

    async def run(
        self,
        command: str,
        *,
        stdin: bytes | str = b"",
        workspace: Workspace | None = None,
        hidden: Mapping[str, bytes] | None = None,
        timeout: float = CHECK_SECONDS,
    ) -> Completed:
        """Runs in a fresh sandbox, by default on `after`. `hidden` is mounted at /hidden."""
        return await self.sandbox.run(
            command,
            self.after if workspace is None else workspace,
            stdin.encode() if isinstance(stdin, str) else stdin,
            hidden or {},
            timeout,
        )


def _contents(workspace: Workspace) -> dict[str, tuple[str, bytes, bool]]:
    return {
        path: (node.kind, node.data, bool(node.mode & 0o100))
        for path, node in workspace.items()
        if node.kind != "folder"
    }
