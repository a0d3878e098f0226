"""The four in-toto statements of a closed run. Each names the digest of the one before.

An audit derives them again and compares bytes, so they hold no prose and can never change.
"""

from dataclasses import replace
from hashlib import sha256
from typing import get_args

import msgspec

from evalledger.ledger.format import canonical
from evalledger.ledger.format.blobs import Blob, Tree
from evalledger.ledger.format.events import JudgeResponded, JudgeSkipped, ReceiptKind
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.score import Outcome
from evalledger.ledger.projections.scorecard import Scorecard, scorecard

PAYLOAD_TYPE = "application/vnd.in-toto+json"
KINDS: tuple[ReceiptKind, ...] = get_args(ReceiptKind)


def statements(history: History, checkpoint: str) -> dict[ReceiptKind, bytes]:
    """`checkpoint` is a signed note that covers `run.closed`."""
    if history.closed is None:
        raise ValueError("only a closed run has receipts")
    card = scorecard(replace(history, retraction=None))  # As it stood at the close.
    answers = [_answer(outcome) for outcome in card.outcomes]
    answer_set = _digest(answers)
    predicates = (
        _candidate(history, answers, answer_set),
        _machine(card, answer_set),
        _judge(card),
        _scored(card, checkpoint),
    )
    subject = {"name": history.run, "digest": {"sha256": history.closed.leaf.hex()}}
    derived: dict[ReceiptKind, bytes] = {}
    previous = None
    for kind, predicate in zip(KINDS, predicates, strict=True):
        derived[kind] = canonical.encode(
            {
                "_type": "https://in-toto.io/Statement/v1",
                "subject": [subject],
                "predicateType": f"urn:evalledger:receipt:{kind}:v1",
                "predicate": {**predicate, "previous": previous},
            }
        )
        previous = sha256(derived[kind]).hexdigest()
    return derived


class _Predicate(msgspec.Struct):
    checkpoint: str


class _ScoredStatement(msgspec.Struct):
    predicate: _Predicate


def claimed_checkpoint(scored: bytes) -> str:
    """The one thing in a receipt that is not derived from the run's events."""
    return msgspec.json.decode(scored, type=_ScoredStatement).predicate.checkpoint


def _hex(reference: Blob | Tree | None) -> str | None:
    if reference is None:
        return None
    return (reference.blob if isinstance(reference, Blob) else reference.tree).hex()


def _digest(value: object) -> str:
    return sha256(canonical.encode(value)).hexdigest()


def _answer(outcome: Outcome) -> dict[str, object]:
    attempt = outcome.scored
    captured = attempt.captured if attempt else None
    return {
        "episode": outcome.episode.number,
        "end": outcome.end,
        "restarts": outcome.restarts,
        "initial_workspace": _hex(attempt.initial if attempt else None),
        "final_workspace": _hex(captured.workspace if captured else None),
        "submission": _hex(captured.submission if captured else None),
    }


def _candidate(
    history: History, answers: list[dict[str, object]], answer_set: str
) -> dict[str, object]:
    plan = history.plan
    return {
        "plan": history.planned.leaf.hex(),
        "model": plan.model.label,
        "scripted": plan.model.scripted,
        "identities": history.identities,
        "answered_as": sorted(name for name in history.answered_as if name is not None),
        "served_by": sorted(history.served_by),
        "engine": plan.engine,
        "sandbox": plan.sandbox,
        "answers": answers,
        "answer_set": answer_set,
        "trace_heads": _digest(list(history.heads.values())),
    }


def _machine(card: Scorecard, answer_set: str) -> dict[str, object]:
    return {
        "answer_set": answer_set,
        "verifier": card.history.plan.verifier.hex(),
        "episodes": [
            {
                "episode": outcome.episode.number,
                "checks": list(outcome.verdicts.items()),
                "machine": outcome.machine,
                "passed": outcome.passed,
                "violations": [violation.kind for violation in outcome.violations],
            }
            for outcome in card.outcomes
        ],
    }


def _judge(card: Scorecard) -> dict[str, object]:
    judge = card.history.plan.judge
    return {
        "judge": judge.label if judge else None,
        "status": card.statuses.judge_score_status,
        "episodes": [
            {"episode": outcome.episode.number, "points": outcome.judge}
            for outcome in card.outcomes
            if isinstance(outcome.judging, JudgeResponded | JudgeSkipped)
        ],
    }


def _scored(card: Scorecard, checkpoint: str) -> dict[str, object]:
    plan = card.history.plan
    return {
        "rules": plan.rules,
        "model": plan.model.label,
        "scripted": plan.model.scripted,
        "suite": plan.suite.name,
        "statuses": card.statuses,
        "score": card.score,
        "episodes": len(card.outcomes),
        "measured": card.measured,
        "restarts": card.restarts,
        "checkpoint": checkpoint,
    }
