"""Tries candidate code on cases. Only the calls go in; the comparison is made out here."""

import json
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from evalledger.ledger.format.workspace import Workspace
from evalledger.verifiers.checks import Verdict, excerpt
from evalledger.verifiers.work import Completed, Work

# Processor time stops an endless loop early, and without failing sound code on a busy machine.
PROCESSOR_SECONDS, _SECONDS = 3, 30
_KILLED = 128 + 9


class Case(NamedTuple):
    name: str
    call: Any
    """JSON, for the driver."""
    expected: str
    """The driver's line for it."""


class Results:
    def __init__(self, cases: Sequence[Case], done: Completed) -> None:
        # Never parsed, so no output can be too odd or too deep. An unfinished line is dropped.
        lines = done.stdout.split(b"\n", len(cases))[:-1]
        self._lines = dict(zip(map(repr, cases), lines, strict=False))
        self._done = done

    def answered(self, case: Case) -> bool:
        return repr(case) in self._lines

    def fault(self, case: Case) -> str | None:
        if not self.answered(case):
            return f"{case.name} gave no result, as {self._ending()}"
        line, expected = self._lines[repr(case)], case.expected.encode()
        if line == expected:
            return None
        gave, due = _first_difference(line, expected)
        return f"{case.name} gave {gave}, not {due}"

    def faults(self, cases: Sequence[Case]) -> list[str]:
        return [fault for case in cases if (fault := self.fault(case))]

    def verdict(self, cases: Sequence[Case], what: str) -> Verdict:
        faults = self.faults(cases)
        tally = f"{len(cases) - len(faults)} of {len(cases)} {what} pass"
        return Verdict(not faults, f"{tally}; {faults[0]}" if faults else tally)

    def _ending(self) -> str:
        if self._done.exit is None:
            return f"the run took over {_SECONDS} s or printed too much"
        if self._done.exit == _KILLED:
            return f"the run was killed (it may use {PROCESSOR_SECONDS} s of processor time)"
        said = f" after printing {excerpt(self._done.stderr[-200:])}" if self._done.stderr else ""
        return f"the run exited {self._done.exit}{said}"


async def run_cases(
    work: Work,
    cases: Sequence[Case],
    command: str,
    workspace: Workspace,
    hidden: Mapping[str, bytes],
) -> Results:
    """`command` reads the calls from stdin as a JSON list, and prints one line for each."""
    done = await work.run(
        f"ulimit -t {PROCESSOR_SECONDS}; {command}",
        stdin=json.dumps([case.call for case in cases]),
        workspace=workspace,
        hidden=hidden,
        timeout=_SECONDS,
    )
    return Results(cases, done)


def _first_difference(one: bytes, other: bytes) -> tuple[str, str]:
    """Of two texts that a driver wrote on one line each, only the rows that differ."""
    rows = zip_longest(one.split(b"\\n"), other.split(b"\\n"), fillvalue=b"")
    gave, due = next((pair for pair in rows if pair[0] != pair[1]), (one, other))
    return excerpt(gave), excerpt(due)
