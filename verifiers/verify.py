"""Runs a task's guards and checks on one attempt, and records what they find."""

import inspect
import traceback
from collections.abc import Awaitable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from evalledger.ledger.decision import Decision, Ruling
from evalledger.ledger.errors import MachineFault
from evalledger.ledger.format.events import CheckRecorded, ViolationRecorded
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.ledger.recorder import Stream
from evalledger.verifiers import snapshot
from evalledger.verifiers.checks import Check, Guard, Verdict
from evalledger.verifiers.submission import PATH, BadSubmission
from evalledger.verifiers.work import Work

T = TypeVar("T")
_MAX_EVIDENCE = 20_000


def code_digest() -> bytes:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return sha256(b"".join(sha256(path.read_bytes()).digest() for path in sources)).digest()


async def decide(work: Work, checks: Sequence[Check], guards: Sequence[Guard]) -> Decision:
    # First, so that breaking a simulated tool does not hide a forgery.
    forgeries, broken = await _run_guards(work, guards)
    try:
        results = [exchange.result for exchange in work.calls]
    except (Exception, SystemExit) as error:
        results, broken = [], broke("a tool", error)
    verdicts: dict[str, Ruling] = {}
    for check in checks:
        if broken:
            verdicts[check.id] = broken
        elif check.requires and not (prior := verdicts[check.requires].passed):
            verdicts[check.id] = Ruling(prior, f"it counts only if {check.requires} passes")
        else:
            verdicts[check.id] = await _decide(check, work)
    return Decision(forgeries, verdicts, results, work.claim())


def record(decision: Decision, stream: Stream) -> None:
    """Adds the events to the stream; the caller commits them together."""
    for forgery in decision.forgeries:
        stream.add(ViolationRecorded("forged_result", stream.text(forgery[:_MAX_EVIDENCE])))
    for check, (passed, evidence, attachments, call) in decision.verdicts.items():
        attached = stream.tree(_folder(attachments)) if attachments else None
        why = stream.text(evidence[:_MAX_EVIDENCE])
        stream.add(CheckRecorded(check, passed, why, attached, call))


def _folder(attachments: Mapping[str, bytes]) -> Workspace:
    return Workspace({name: Node("file", bytes(data)) for name, data in attachments.items()})


async def _run_guards(work: Work, guards: Sequence[Guard]) -> tuple[list[str], Ruling | None]:
    """Also says why a guard broke, if one did. Without it, no verdict can be relied on."""
    forgeries, broken = [], None
    for guard in guards:
        try:
            if forgery := await _result(guard.inspect(work)):
                forgeries.append(str(forgery))
        except BadSubmission:
            continue
        except MachineFault:
            raise
        except (Exception, SystemExit) as error:
            broken = broke("a guard", error)
    return forgeries, broken


async def _decide(check: Check, work: Work) -> Ruling:
    try:
        verdict = await _result(check.decide(work))
        if not isinstance(verdict, Verdict) or not isinstance(verdict.passed, bool):
            raise TypeError(f"a check returns Verdict(True or False, evidence), not {verdict!r}")
        snapshot.require_capturable(_folder(verdict.attachments))
    except BadSubmission as bad:
        return Ruling(False, f"{PATH}: {bad}")
    except MachineFault:
        raise  # The machine failed, not the check. The attempt is checked again on resume.
    except (Exception, SystemExit) as error:
        return broke("the check", error)
    return Ruling(verdict.passed, str(verdict.evidence), verdict.attachments)


async def _result(value: T | Awaitable[T]) -> T:
    return await value if inspect.isawaitable(value) else value


def broke(what: str, error: BaseException) -> Ruling:
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}, line {place.lineno}"
    return Ruling(
        None, f"not measured: {what} broke with {type(error).__name__}: {error} ({where})"
    )
