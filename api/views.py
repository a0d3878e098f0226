"""Runs and transcripts as JSON documents. Every way in presents these same ones."""

from collections.abc import Iterator

import msgspec

from evalledger.api.documents import points, row_document, summary
from evalledger.api.figures import Document
from evalledger.ledger.errors import BadInput, Exit
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.projections import rows, transcript
from evalledger.ledger.projections.failures import failures
from evalledger.ledger.projections.score import Outcome
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.service import Examined

_MOST_TOLD = 2000


def exit_code(card: Scorecard) -> Exit:
    if not card.valid or not card.measured:
        return Exit.UNMEASURED
    if card.statuses.gate_status == "fail":
        return Exit.VERDICT_AGAINST
    return Exit.INCONCLUSIVE if card.statuses.score_status == "unavailable" else Exit.OK


def run_document(examined: Examined) -> Document:
    card = examined.card
    told = ev.CheckRecorded | ev.ViolationRecorded | ev.ModelFailed | ev.Judging
    examined.text.preload(lambda event: isinstance(event.body, told))
    return {
        **summary(card),
        "episodes": [_episode(examined, outcome) for outcome in card.outcomes],
        "receipts": {r.kind: msgspec.to_builtins(r.envelope) for r in examined.receipts},
    }


def _episode(examined: Examined, outcome: Outcome) -> Document:
    card, text, scored = examined.card, examined.text, outcome.scored
    failure = (
        scored.failures[-1]
        if scored and scored.failures and outcome.end == "provider_error"
        else None
    )
    attached = (
        {name for name, check in scored.checks.items() if check.attachments} if scored else ()
    )
    place = "episode", "run_id", "task", "seed", "trial"
    return {
        **row_document(rows.episode_row(card, outcome), without=("run_id",)),
        "failures": [failure._asdict() for failure in failures(outcome)] if card.valid else [],
        "limit": scored.ended.limit if scored and scored.ended else None,
        "error": _failure(failure, examined) if failure else None,
        "checks": [
            {**row_document(row, without=place), "attachments": row.id in attached}
            for row in rows.check_rows(card, outcome, text)
        ],
        "judging": _judging(outcome, examined),
        "violations": [{"kind": v.kind, "evidence": text(v.evidence)} for v in outcome.violations],
        "attempts": [
            {"attempt": a.number, "abandoned": a.abandoned, "turns": a.turns, "calls": a.calls}
            for a in outcome.attempts
        ],
    }


def _judging(outcome: Outcome, examined: Examined) -> Document | None:
    match outcome.judging:
        case ev.JudgeResponded(reasons=why):
            result = "graded"
        case ev.JudgeSkipped(reason=why):
            result = "no_submission"
        case ev.JudgeFailed(kind=result, detail=why):
            pass
        case None:
            return None
    possible = points(outcome.episode.task.judge_points)
    reasons = said[:_MOST_TOLD] if (said := examined.text(why)) else said
    return {
        "result": result,
        "points": points(outcome.judge),
        "possible": possible,
        "reasons": reasons,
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
    stored = examined.text.preload(lambda event: event.header.stream.startswith(prefix))

    def text(blob: Blob | None) -> str | None:
        return "[erased]" if (found := stored(blob)) is None and blob else found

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
            case transcript.SimulatedCall(call=made):
                texts = {"arguments": made.arguments, "stdout": made.stdout, "stderr": made.stderr}
                facts = {"tool": made.tool, "exit_status": made.exit, "faults": step.faults}
                yield {"role": "simulated", **facts, **{k: text(blob) for k, blob in texts.items()}}

    return [
        {"idx": step.idx, "attempt": step.attempt, "turn": step.turn, **entry}
        for step in transcript.steps(events)
        for entry in entries(step)
    ]
