"""Runs a workspace's package on cases. Only the calls go in; the comparison is made out here."""

import json
from collections.abc import Sequence
from itertools import zip_longest

from evalledger.tasks import Completed, Node, Work, Workspace, excerpt

from .cases import Case
from .changes import is_source
from .package import DRIVER

# A sound package needs a tenth of a second. Processor time stops an endless loop early, and
# without failing a sound package on a busy machine.
_PROCESSOR_SECONDS, _SECONDS = 2, 10
_COMMAND = f"ulimit -t {_PROCESSOR_SECONDS}; exec python3 -I -B /hidden/driver.py"


class Results:
    def __init__(self, cases: Sequence[Case], done: Completed) -> None:
        # Never parsed, so no output can be too odd or too deep. An unfinished line is dropped.
        lines = done.stdout.split(b"\n", len(cases))[:-1]
        self._lines = dict(zip(cases, lines, strict=False))
        self._done = done

    def answered(self, case: Case) -> bool:
        return case in self._lines

    def fault(self, case: Case) -> str | None:
        if not self.answered(case):
            return f"{case.name} gave no result, as {self._ending()}"
        line, expected = self._lines[case], case.expected.encode()
        if line == expected:
            return None
        gave, due = _first_difference(line, expected)
        return f"{case.name} gave {gave}, not {due}"

    def faults(self, cases: Sequence[Case]) -> list[str]:
        return [fault for case in cases if (fault := self.fault(case))]

    def _ending(self) -> str:
        if self._done.exit is None:
            return f"the run took over {_SECONDS} s or printed too much"
        if self._done.exit == 128 + 9:
            return f"the run was killed (it may use {_PROCESSOR_SECONDS} s of processor time)"
        said = f" after printing {excerpt(self._done.stderr[-200:])}" if self._done.stderr else ""
        return f"the run exited {self._done.exit}{said}"


async def run_cases(work: Work, workspace: Workspace, cases: Sequence[Case]) -> Results:
    """Nothing but the package's sources is copied in, so nothing planted beside them can run."""
    sources = {p: Node("file", n.data) for p, n in workspace.items() if is_source(workspace, p)}
    done = await work.run(
        _COMMAND,
        stdin=json.dumps([case.call for case in cases]),
        workspace=Workspace(sources),
        hidden={"driver.py": DRIVER},
        timeout=_SECONDS,
    )
    return Results(cases, done)


def _first_difference(one: bytes, other: bytes) -> tuple[str, str]:
    """Of two payslips, which the driver writes on one line each, only the rows that differ."""
    rows = zip_longest(one.split(b"\\n"), other.split(b"\\n"), fillvalue=b"")
    gave, due = next((pair for pair in rows if pair[0] != pair[1]), (one, other))
    return excerpt(gave), excerpt(due)
