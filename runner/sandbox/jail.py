"""One bubblewrap sandbox, from its start to the snapshot of its workspace.

The workspace is a tmpfs of a fixed size that exists only inside. We hold it open, so it outlives
the sandbox's processes and vanishes with us: there is no host folder to fill, leak or clean up.
"""

import asyncio
import ctypes
import json
import os
import signal
import socket
import subprocess
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from evalledger.ledger.errors import MachineFault
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.runner.cancellation import in_thread
from evalledger.runner.sandbox.channel import Control
from evalledger.runner.sandbox.layout import NOBODY, WRITABLE, Layout
from evalledger.runner.sandbox.processes import Processes
from evalledger.runner.sandbox.refusal import refusal
from evalledger.verifiers import snapshot

T = TypeVar("T")

MAX_FILES = 200_000
_WATCH_SECONDS = 0.2
_START_SECONDS = 60


class Jail:
    """Use `Jail.start`. Its command runs each time that `start` is sent to `control`."""

    control: Control
    processes: Processes
    stdout: int
    stderr: int
    root: Path
    """The sandbox's /, as the host sees it."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._held = ExitStack()
        self._bwrap: subprocess.Popen[bytes] | None = None
        self._init: int | None = None
        self._watch: asyncio.TimerHandle | None = None
        self._writable: list[int] = []

    @classmethod
    @asynccontextmanager
    async def start(
        cls,
        layout: Layout,
        command: Sequence[str],
        workspace: Workspace,
        files: Mapping[str, bytes],
        inherit: Sequence[int] = (),
    ) -> AsyncIterator["Jail"]:
        """`files` appear read-only at their absolute paths."""
        jail = cls(layout)
        with jail._held:
            try:
                try:
                    # --die-with-parent fires when the spawning *thread* ends. The loop's own
                    # worker threads last as long as it does.
                    info = await in_thread(partial(jail._launch, command, files, inherit))
                    await jail._enter(info)
                    await jail._fill(workspace)
                except OSError as error:
                    raise MachineFault(
                        f"The sandbox cannot be set up: {error}.",
                        "Try a lower --concurrency; `ledger doctor` checks this machine.",
                    ) from error
                yield jail
            finally:
                await jail.stop()

    def _hold(self, descriptor: int) -> int:
        self._held.callback(os.close, descriptor)
        return descriptor

    def _launch(
        self, command: Sequence[str], files: Mapping[str, bytes], inherit: Sequence[int]
    ) -> int:
        """Returns the file in which bwrap reports the id of process 1."""
        layout, info = self._layout, self._hold(os.memfd_create("info"))
        with ExitStack() as theirs:

            def hand_over(descriptor: int) -> int:
                theirs.callback(os.close, descriptor)
                return descriptor

            def memory_file(data: bytes) -> int:
                passed.append(descriptor := hand_over(os.memfd_create("data")))
                os.pwrite(descriptor, data, 0)
                return descriptor

            def pipe() -> tuple[int, int]:
                ours, its = os.pipe()
                os.set_blocking(self._hold(ours), False)
                os.fchmod(hand_over(its), 0o666)  # So that /dev/stdout opens under another uid.
                return ours, its

            passed = [info, *inherit]
            arguments = [*layout.arguments, "--info-fd", str(info)]
            for path, data in {**layout.files, **files}.items():
                arguments += ["--perms", "0555", "--file", str(memory_file(data)), path]
            arguments += ["--remount-ro", "/dev", "--remount-ro", "/"]
            # In a file, since any process may read bwrap's command line.
            packed = memory_file(b"".join(os.fsencode(word) + b"\0" for word in arguments))

            control, its_control = (end.detach() for end in socket.socketpair())
            os.set_blocking(self._hold(control), False)
            hand_over(its_control)
            self.control = Control(control)
            (self.stdout, stdout), (self.stderr, stderr) = pipe(), pipe()
            caps = str(layout.profile.processes), str(layout.profile.memory_mb << 10)
            init = ["/bin/sh", "/run/init.sh", *caps, *command]
            self._bwrap = subprocess.Popen(
                [*layout.launcher, "--args", str(packed), *init],
                stdin=its_control,
                stdout=stdout,
                stderr=stderr,
                pass_fds=passed,
                env={},
                cwd="/",
                start_new_session=True,  # Ctrl-C is ours to handle.
            )
        return info

    async def _enter(self, info: int) -> None:
        """Takes hold of the sandbox while nothing but our own script has run in it."""
        try:
            async with asyncio.timeout(_START_SECONDS):
                await self.control.receive("up")
        except (EOFError, TimeoutError):
            said = b""
            with suppress(BlockingIOError):
                said = os.read(self.stderr, 2000)
            raise refusal(said.decode(errors="replace").strip()) from None
        pid = json.loads(os.pread(info, 4096, 0))["child-pid"]
        self._init = self._hold(os.pidfd_open(pid))
        # A woken shell then runs beside the runner, and not in its place.
        with suppress(PermissionError):
            os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))
        self.root = Path(f"/proc/{pid}/root")
        proc, *self._writable = (
            self._hold(os.open(self.root / name, os.O_RDONLY | os.O_DIRECTORY))
            for name in ("proc", *WRITABLE)
        )
        self.processes = Processes(proc)
        self._enforce_caps()

    def _enforce_caps(self) -> None:
        """The kernel caps each process's memory and each folder's bytes. These are the sums."""
        self._watch = asyncio.get_running_loop().call_later(_WATCH_SECONDS, self._enforce_caps)
        self.processes.keep_memory_under(self._layout.profile.memory_mb << 10)
        # Empty files take no space in a tmpfs, but they do take the kernel's memory.
        if sum(fs.f_files - fs.f_ffree for fs in map(os.fstatvfs, self._writable)) > MAX_FILES:
            self.kill()

    async def _fill(self, workspace: Workspace) -> None:
        def write() -> None:
            with _as_sandbox_user():
                snapshot.write_folder(self._writable[0], workspace)

        await self._file_work(write, len(workspace), sum(len(n.data) for n in workspace.values()))

    async def _file_work(self, work: Callable[[], T], files: int, size: int) -> T:
        """A handful of files take less time than the trip to a thread."""
        return work() if files < 50 and size < 1 << 20 else await in_thread(work)

    def listen(self, name: str) -> socket.socket:
        """A socket in the sandbox's /dev/shm. Only before any command of an agent has run."""
        listener = socket.socket(socket.AF_UNIX)
        with _as_sandbox_user():
            listener.bind(f"/proc/self/fd/{self._writable[WRITABLE.index('dev/shm')]}/{name}")
        listener.listen(self._layout.profile.processes)
        listener.setblocking(False)
        return listener

    def peek(self, name: str, limit: int) -> Node | None:
        """One file at the top of the live workspace."""
        try:
            return snapshot.read_file(self._writable[0], name, limit)
        except FileNotFoundError:
            return None
        except OSError as error:
            return snapshot.omitted(f"it cannot be read: {error.strerror}")

    async def capture(self, first: Iterable[str] = ()) -> Workspace:
        """Kills every process first, so that nothing changes under the snapshot."""
        await self.stop()
        read = partial(snapshot.read_folder, self._writable[0], unlock=True, first=first)
        used = os.fstatvfs(self._writable[0])
        size = (used.f_blocks - used.f_bfree) * used.f_frsize
        return await self._file_work(read, used.f_files - used.f_ffree, size)

    def kill(self) -> None:
        if self._init is not None:
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._init, signal.SIGKILL)
        elif self._bwrap and self._bwrap.returncode is None:
            # The whole group: this early, bwrap's child would wait for its dead parent for ever.
            os.killpg(self._bwrap.pid, signal.SIGKILL)

    async def stop(self) -> None:
        """The kernel ends every other process before process 1, and bwrap ends after that."""
        if self._watch:
            self._watch.cancel()
        self.kill()
        if self._init is not None:
            await _ended(self._init)
        if self._bwrap and self._bwrap.poll() is None:
            await _ended(self._hold(os.pidfd_open(self._bwrap.pid)))
            self._bwrap.wait()


async def _ended(process: int) -> None:
    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(process, ended.set)
    try:
        await ended.wait()
    finally:
        loop.remove_reader(process)


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None)


@contextmanager
def _as_sandbox_user() -> Iterator[None]:
    """Root has no id inside the sandbox, so cannot create files there. Affects this thread only."""
    if os.geteuid() != 0:
        yield
        return
    libc = _libc()
    libc.setfsgid(NOBODY)
    libc.setfsuid(NOBODY)
    try:
        yield
    finally:
        libc.setfsuid(0)
        libc.setfsgid(os.getegid())
