"""Runs one command in a sandbox of its own: for checks, set-up scripts and probes."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager

from evalledger.ledger.format.events import MAX_NAME
from evalledger.ledger.format.workspace import Workspace
from evalledger.runner.sandbox.channel import collecting
from evalledger.runner.sandbox.jail import Jail
from evalledger.runner.sandbox.layout import Layout
from evalledger.runner.sandbox.output import Output
from evalledger.verifiers.work import CHECK_SECONDS, Completed

MAX_OUTPUT_BYTES = 16 << 20
_COMMAND = ["/bin/bash", "--norc", "-c", 'exec </run/stdin; eval "$(</run/command)"', "bash"]


class FreshSandbox:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    async def run(
        self,
        command: str,
        workspace: Workspace,
        stdin: bytes = b"",
        hidden: Mapping[str, bytes] | None = None,
        timeout: float = CHECK_SECONDS,
    ) -> Completed:
        async with self._ran(command, workspace, stdin, hidden or {}, timeout) as (_, done):
            return done

    async def build(self, script: str, workspace: Workspace) -> tuple[Completed, Workspace]:
        """Also returns the workspace as the script left it."""
        async with self._ran(f"set -e; {script}", workspace, b"", {}, CHECK_SECONDS) as (
            jail,
            done,
        ):
            return done, await jail.capture()

    async def versions(self, tools: Collection[str]) -> dict[str, str | None]:
        """The first line of each tool's `--version`, or None if the sandbox lacks the tool."""
        probe = 'while read -r tool; do if type -P "$tool" >/dev/null; then\n'
        probe += '  echo "$tool $("$tool" --version 2>&1 </dev/null | head -n 1)"\nfi; done'
        done = await self.run(probe, Workspace({}), "".join(f"{t}\n" for t in tools).encode())
        lines = (line.partition(" ") for line in done.stdout.decode(errors="replace").split("\n"))
        found = {tool: version[:MAX_NAME] for tool, _, version in lines}
        return {tool: found.get(tool) for tool in tools}

    @asynccontextmanager
    async def _ran(
        self,
        command: str,
        workspace: Workspace,
        stdin: bytes,
        hidden: Mapping[str, bytes],
        timeout: float,
    ) -> AsyncIterator[tuple[Jail, Completed]]:
        files = {f"/hidden/{path}": data for path, data in hidden.items()}
        files |= {"/run/command": command.encode(), "/run/stdin": stdin}
        stdout, stderr = Output(MAX_OUTPUT_BYTES // 2), Output(32 << 10)
        async with Jail.start(self.layout, _COMMAND, workspace, files) as jail:

            def stop_a_flood() -> None:
                if stdout.cut_at is not None:
                    jail.kill()

            exit_status = None
            with collecting({jail.stdout: stdout, jail.stderr: stderr}, stop_a_flood):
                try:
                    jail.control.send("start")
                    async with asyncio.timeout(timeout):
                        _, exit_status = await jail.control.receive("exit")
                except (TimeoutError, EOFError):
                    pass
            whole = stdout.cut_at is None
            yield jail, Completed(exit_status if whole else None, stdout.data, stderr.data)
