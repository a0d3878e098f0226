"""Runs a task's guards and checks on one attempt, and records what they find."""

import inspect
import traceback
from collections.abc import Awaitable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from evalledger.ledger.errors import MachineFault
from evalledger.ledger.format.events import CheckRecorded, ViolationRecorded
from evalledger.ledger.recorder import Stream
from evalledger.verifiers.checks import Check, Guard, Verdict
from evalledger.verifiers.submission import PATH, BadSubmission
from evalledger.verifiers.work import Work

T = TypeVar("T")
_MAX_EVIDENCE = 20_000


def code_digest() -> bytes:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return sha256(b"".join(sha256(path.read_bytes()).digest() for path in sources)).digest()


async def verify(
    work: Work, checks: Sequence[Check], guards: Sequence[Guard], stream: Stream
) -> dict[str, bool | None]:
    """Adds the events to the stream; the caller commits them together."""
    unguarded = await _run_guards(work, guards, stream)
    passed: dict[str, bool | None] = {}
    for check in checks:
        verdict: tuple[bool | None, str]
        if unguarded:
            verdict = None, unguarded
        elif check.requires and not passed[check.requires]:
            verdict = passed[check.requires], f"it counts only if {check.requires} passes"
        else:
            verdict = await _decide(check, work)
        passed[check.id], evidence = verdict
        stream.add(CheckRecorded(check.id, passed[check.id], stream.text(evidence[:_MAX_EVIDENCE])))
    return passed


async def _run_guards(work: Work, guards: Sequence[Guard], stream: Stream) -> str | None:
    """Returns why a guard broke, if one did. Without it, no verdict can be relied on."""
    broken = None
    for guard in guards:
        try:
            forgery = await _result(guard.inspect(work))
        except BadSubmission:
            continue
        except MachineFault:
            raise
        except (Exception, SystemExit) as error:
            broken = _describe("a guard", error)
        else:
            if forgery:
                evidence = stream.text(str(forgery)[:_MAX_EVIDENCE])
                stream.add(ViolationRecorded("forged_result", evidence))
    return broken


async def _decide(check: Check, work: Work) -> tuple[bool | None, str]:
    try:
        verdict = await _result(check.decide(work))
        if not isinstance(verdict, Verdict) or not isinstance(verdict.passed, bool):
            raise TypeError(f"a check returns Verdict(True or False, evidence), not {verdict!r}")
    except BadSubmission as bad:
        return False, f"{PATH}: {bad}"
    except MachineFault:
        raise  # The machine failed, not the check. The attempt is checked again on resume.
    except (Exception, SystemExit) as error:
        return None, _describe("the check", error)
    return verdict.passed, str(verdict.evidence)


async def _result(value: T | Awaitable[T]) -> T:
    return await value if inspect.isawaitable(value) else value


def _describe(what: str, error: BaseException) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}, line {place.lineno}"
    return f"not measured: {what} broke with {type(error).__name__}: {error} ({where})"
