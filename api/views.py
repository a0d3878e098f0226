"""Runs, transcripts and audits as JSON documents. Every way in presents these same ones."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.errors import BadInput, Exit
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.projections import rows, transcript
from evalledger.ledger.projections.score import Outcome, pass_hat_k
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.service import Examined

Document = dict[str, Any]


def timestamp(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds // 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def points(thousandths: int | None) -> float | None:
    tidied: float | None = _tidy(rows.points(thousandths))
    return tidied


def _tidy(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def row_document(row: rows.Row, without: tuple[str, ...] = ()) -> Document:
    return {name: _tidy(value) for name, value in row._asdict().items() if name not in without}


def exit_code(card: Scorecard) -> Exit:
    if not card.valid or not card.measured:
        return Exit.UNMEASURED
    if card.statuses.gate_status == "fail":
        return Exit.VERDICT_AGAINST
    return Exit.INCONCLUSIVE if card.statuses.score_status == "unavailable" else Exit.OK


def run_document(examined: Examined) -> Document:
    card = examined.card
    history, plan = card.history, card.history.plan
    told = ev.CheckRecorded, ev.ViolationRecorded, ev.ModelFailed
    examined.text.preload(lambda event: isinstance(event.body, told))
    chances = pass_hat_k(card.outcomes) if card.valid else {}
    return {
        "run_id": history.run,
        "started": timestamp(history.planned.header.time),
        "closed": history.closed is not None,
        "suite": plan.suite.name,
        "level": plan.level,
        "seeds": [seed.label for seed in plan.seeds],
        "trials": plan.trials,
        "concurrency": plan.concurrency,
        "model": plan.model.label,
        "scripted": plan.model.scripted,
        "parameters": msgspec.json.decode(plan.model.parameters),
        "identity": msgspec.structs.asdict(history.identities[0]) if history.identities else None,
        **msgspec.structs.asdict(card.statuses),
        "reasons": [reason for reasons in card.reasons.values() for reason in reasons],
        "reasons_by_status": card.reasons,
        "score": {name: points(n) for name, n in msgspec.structs.asdict(card.score).items()},
        "pass_hat_k": {str(k): chance for k, chance in chances.items()},
        "measured": card.measured,
        "restarts": card.restarts,
        "episodes": [_episode(examined, outcome) for outcome in card.outcomes],
        "receipts": {r.kind: msgspec.to_builtins(r.envelope) for r in examined.receipts},
    }


def _episode(examined: Examined, outcome: Outcome) -> Document:
    card, text, scored = examined.card, examined.text, outcome.scored
    failure = scored.last_failure if scored and outcome.end == "provider_error" else None
    place = "episode", "run_id", "task", "seed", "trial"
    return {
        **row_document(rows.episode_row(card, outcome), without=("run_id",)),
        "limit": scored.ended.limit if scored and scored.ended else None,
        "error": _failure(failure, examined) if failure else None,
        "checks": [
            row_document(row, without=place) for row in rows.check_rows(card, outcome, text)
        ],
        "violations": [{"kind": v.kind, "evidence": text(v.evidence)} for v in outcome.violations],
        "attempts": [
            {"attempt": a.number, "abandoned": a.abandoned, "turns": a.turns, "calls": a.calls}
            for a in outcome.attempts
        ],
    }


def _failure(failure: ev.ModelFailed, examined: Examined) -> str:
    status = f" (HTTP {failure.status})" if failure.status else ""
    return f"{failure.kind}{status}: {(examined.text(failure.detail) or '').strip():.500}"


def transcript_document(examined: Examined, number: int) -> list[Document]:
    """Every attempt at one episode, step by step."""
    count = len(examined.card.outcomes)
    if not 1 <= number <= count:
        raise BadInput(f"The run has no episode {number}.", f"Its episodes are 1 to {count}.")
    prefix = streams.agent(number, 1).removesuffix("1")
    text = examined.text.preload(lambda event: event.header.stream.startswith(prefix))
    events = [event for event in examined.events if event.header.stream.startswith(prefix)]

    def entries(step: transcript.Step) -> Iterator[Document]:
        match step:
            case transcript.Opening(started=started):
                yield {"role": "system", "text": text(started.system)}
                yield {"role": "user", "text": text(started.prompt)}
            case transcript.ModelCall(result=ev.ModelResponded() as reply):
                said = {"text": text(reply.text), "reasoning": text(reply.reasoning)}
                yield {"role": "assistant", **said}
            case transcript.ModelCall(result=ev.ModelFailed() as failure):
                yield {"role": "provider", "text": _failure(failure, examined)}
            case transcript.ToolCall(feedback=feedback):
                call = rows.tool_call_row(examined.card.history.run, step, text)
                yield {"role": "tool", **row_document(call, without=("run_id", "episode"))}
                if feedback:
                    yield {"role": "feedback", "text": text(feedback.feedback)}

    return [
        {"idx": step.idx, "attempt": step.attempt, "turn": step.turn, **entry}
        for step in transcript.steps(events)
        for entry in entries(step)
    ]


def audit_document(report: Report) -> Document:
    def findings(found: list[Finding]) -> list[Document]:
        return [finding._asdict() for finding in found]

    verdicts = {Exit.OK: "holds", Exit.VERDICT_AGAINST: "fails", Exit.INCONCLUSIVE: "inconclusive"}
    return {
        "verdict": verdicts[report.exit_code],
        "levels": report.levels,
        "runs": report.runs,
        "unfinished": report.unfinished,
        "events": report.events,
        "checkpoint": report.note or None,
        "contradictions": findings(report.contradictions),
        "gaps": findings(report.gaps),
        "unproven": report.unproven,
    }
