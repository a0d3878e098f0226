"""The agent's terminal: one shell in one sandbox, kept for the whole episode."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Literal, NamedTuple

from evalledger.ledger.format.workspace import Workspace
from evalledger.runner.sandbox.channel import collecting
from evalledger.runner.sandbox.jail import Jail
from evalledger.runner.sandbox.layout import Layout
from evalledger.runner.sandbox.output import Output

KEEP_BYTES = 8 << 10
_SAVE_SECONDS = 0.3
_RESPOND_SECONDS = 30
_FIRST_FREE_INSIDE = 4

# On one line, so that bash's messages count lines from the command's first. The report is made
# in the loop's condition, where a command's `continue` cannot skip it.
_SHELL = (
    '. /run/shell.bash; while __next; do builtin eval "$__command" '
    "</dev/null >&63 2>&1 62<&- 63>&-; done"
)


class Result(NamedTuple):
    output: Output
    exit: int | None = None
    error: Literal["timeout", "terminal_lost"] | None = None


def _shared_file(name: str) -> int:
    """Its number is the same inside, where process 1 puts the lowest ones to uses of its own."""
    import fcntl  # Windows has none.

    with open(os.memfd_create(name), "rb") as low:
        return fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, _FIRST_FREE_INSIDE)


class Terminal:
    def __init__(self, jail: Jail, command_file: int) -> None:
        self.jail = jail
        self._command_file = command_file
        self._shell: int | None = None
        self._commands = 0

    @classmethod
    @asynccontextmanager
    async def open(
        cls, layout: Layout, workspace: Workspace, files: Mapping[str, bytes]
    ) -> AsyncIterator["Terminal"]:
        # In memory, so that they work when the disk is full and no `rm` can take them away.
        shared = _shared_file("command"), _shared_file("state")
        try:
            shell = ["/bin/bash", "--norc", "-c", _SHELL, "bash", *map(str, shared)]
            async with Jail.start(layout, shell, workspace, files, shared) as jail:
                yield cls(jail, shared[0])
        finally:
            for descriptor in shared:
                os.close(descriptor)

    async def run(self, command: str, timeout: float) -> Result:
        output = Output(KEEP_BYTES)
        with collecting({self.jail.stdout: output}):
            try:
                exit_status = await self._execute(command, timeout)
            except (EOFError, TimeoutError, PermissionError):
                return Result(output, error="terminal_lost")
        return Result(output, exit_status, "timeout" if exit_status is None else None)

    async def _execute(self, command: str, timeout: float) -> int | None:
        control = self.jail.control
        shell = await self._live_shell()
        before = self.jail.processes.ids()
        os.pwrite(self._command_file, command.encode() + b"\0", 0)
        self._commands += 1
        control.send(number := str(self._commands))
        try:
            async with asyncio.timeout(timeout):
                word, exit_status = await control.receive(number, "exit")
        except TimeoutError:
            await self._interrupt(before, shell)
            return None
        if word == "exit":
            self._shell = None
        return exit_status

    async def _live_shell(self) -> int:
        """After `exit`, a timeout or a kill, a new shell takes over the folder and variables."""
        control = self.jail.control
        if self._shell is None or control.poll("exit"):
            async with asyncio.timeout(_RESPOND_SECONDS):
                word = "exit"
                while word == "exit":
                    control.send("start")
                    word, self._shell = await control.receive("shell", "exit")
        assert self._shell is not None
        return self._shell

    async def _interrupt(self, before: set[int], shell: int) -> None:
        processes, control = self.jail.processes, self.jail.control
        self._shell = None
        processes.send(shell, signal.SIGTERM)  # It saves its state on the way out.
        processes.kill_started_since(before, shell)
        with suppress(TimeoutError):
            async with asyncio.timeout(_SAVE_SECONDS):
                await control.receive("exit")
                return
        processes.send(shell, signal.SIGKILL)
        processes.kill_started_since(before, shell)
        async with asyncio.timeout(_RESPOND_SECONDS):
            await control.receive("exit")
