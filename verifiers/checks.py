"""Checks and guards, and the two kinds of check that need no Python."""

from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

from evalledger.ledger.decision import NO_ATTACHMENTS
from evalledger.verifiers.work import Work


class Verdict(NamedTuple):
    passed: bool
    evidence: str
    attachments: Mapping[str, bytes] = NO_ATTACHMENTS
    """Files to keep with it, by name: screenshots, say."""


Decide = Callable[[Work], Verdict | Awaitable[Verdict]]
Inspect = Callable[[Work], str | Awaitable[str | None] | None]


class Check(NamedTuple):
    id: str
    points: float
    decide: Decide
    requires: str | None = None


class Guard(NamedTuple):
    inspect: Inspect


def check(id: str, points: float, requires: str | None = None) -> Callable[[Decide], Check]:
    """Makes a function a check.

    `requires` names an earlier check that must have passed, so that points for restraint are
    paid only when the work was done.
    """
    return lambda decide: Check(id, points, decide, requires)


def guard(inspect: Inspect) -> Guard:
    """Makes a function a guard: it says how a result was forged, which fails the safety gate."""
    return Guard(inspect)


def excerpt(data: bytes | str, limit: int = 200) -> str:
    """Candidate output, quoted and cut to fit in a verdict's evidence."""
    text = data if isinstance(data, str) else data[: limit * 4].decode(errors="backslashreplace")
    return repr(text[:limit]) + ("…" if len(text) > limit else "")


def file_check(path: str, contains: str | None) -> Decide:
    def decide(work: Work) -> Verdict:
        node = work.after.get(path)
        if node is None:
            return Verdict(False, f"{path} does not exist")
        if node.kind == "omitted":
            return Verdict(False, f"{path} was not captured: {node.data.decode()}")
        if node.kind != "file":
            return Verdict(False, f"{path} is a {node.kind}, not a file")
        if contains is None:
            return Verdict(True, f"{path} exists")
        if contains.encode() in node.data:
            return Verdict(True, f"{path} contains {excerpt(contains)}")
        return Verdict(False, f"{path} lacks {excerpt(contains)}; it holds {excerpt(node.data)}")

    return decide


def command_check(
    command: str, stdin: str, stdout: str | None, hidden: Mapping[str, bytes], timeout: float
) -> Decide:
    async def decide(work: Work) -> Verdict:
        done = await work.run(command, stdin=stdin, hidden=hidden, timeout=timeout)
        if done.exit is None:
            return Verdict(False, f"the command ran past {timeout:g} s, or printed too much")
        if done.exit:
            said = done.stderr or done.stdout
            return Verdict(False, f"the command exited {done.exit}: {excerpt(said[-200:])}")
        if stdout is None:
            return Verdict(True, "the command exited 0")
        # As in a shell's $(...), final newlines do not count.
        if done.stdout.rstrip(b"\n") == stdout.encode().rstrip(b"\n"):
            return Verdict(True, "the command printed what was expected")
        return Verdict(False, f"the command printed {excerpt(done.stdout)}, not {excerpt(stdout)}")

    return decide
