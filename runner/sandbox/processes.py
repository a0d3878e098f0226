"""A sandbox's processes, seen from outside through its own /proc."""

import os
import signal
from collections.abc import Collection
from contextlib import suppress

_INIT = 1


class Processes:
    def __init__(self, proc: int) -> None:
        self._proc = proc

    def ids(self) -> set[int]:
        return {int(name) for name in os.listdir(self._proc) if name.isdigit()}

    def send(self, pid: int, number: signal.Signals) -> None:
        # The id is one of the sandbox's own, so this can reach no process outside it.
        with suppress(OSError):
            handle = os.open(str(pid), os.O_RDONLY | os.O_DIRECTORY, dir_fd=self._proc)
            try:
                signal.pidfd_send_signal(handle, number)
            finally:
                os.close(handle)

    def kill_started_since(self, before: Collection[int], shell: int) -> None:
        """Spares the background jobs of earlier commands, and whatever those have started."""
        jobs = set(before) - {_INIT, shell}
        # All are stopped before any is killed, so that none forks its way out.
        stopped: set[int] = set()
        while fresh := self._outside(jobs) - stopped - {_INIT, shell}:
            for pid in fresh:
                self.send(pid, signal.SIGSTOP)
            stopped |= fresh
            if len(stopped) > 10_000:
                break
        for pid in stopped:
            self.send(pid, signal.SIGKILL)

    def _outside(self, jobs: set[int]) -> set[int]:
        parents = {pid: self._status(pid).get(b"PPid", 0) for pid in self.ids()}
        family = set(jobs)
        while children := {pid for pid, parent in parents.items() if parent in family} - family:
            family |= children
        return parents.keys() - family

    def keep_memory_under(self, limit_kib: int) -> None:
        """Kills the largest processes until the rest fit."""
        used = []
        for pid in self.ids() - {_INIT}:
            status = self._status(pid)
            used.append((sum(status.get(k, 0) for k in (b"RssAnon", b"RssShmem", b"VmSwap")), pid))
        used.sort()
        while sum(size for size, _ in used) > limit_kib:
            self.send(used.pop()[1], signal.SIGKILL)

    def _status(self, pid: int) -> dict[bytes, int]:
        """The numbers in a process's status. Empty if it has just ended."""
        try:
            with open(os.open(f"{pid}/status", os.O_RDONLY, dir_fd=self._proc), "rb") as file:
                lines = [line.split() for line in file]
        except OSError:
            return {}
        return {f[0][:-1]: int(f[1]) for f in lines if len(f) > 1 and f[1].isdigit()}
