"""Runs and transcripts as JSON documents. Every way in presents these same ones."""

from collections.abc import Iterator, Sequence

import msgspec

from evalledger.api.documents import points, row_document, summary
from evalledger.api.figures import Document
from evalledger.ledger.errors import Exit, NotFound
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
    return {
        **summary(examined.card),
        "episodes": episode_documents(examined, examined.card.outcomes),
        "receipts": {r.kind: msgspec.to_builtins(r.envelope) for r in examined.receipts},
    }


def episode_documents(examined: Examined, outcomes: Sequence[Outcome]) -> list[Document]:
    examined.text.load({blob.blob for outcome in outcomes for blob in _told(outcome)})
    return [_episode(examined, outcome) for outcome in outcomes]


def _told(outcome: Outcome) -> Iterator[Blob]:
    yield from (violation.evidence for violation in outcome.violations)
    if scored := outcome.scored:
        yield from (check.evidence for check in scored.checks.values())
        yield from (failure.detail for failure in scored.failures)
    if outcome.judging:
        yield _verdict_of(outcome.judging)[1]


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


def _verdict_of(judging: ev.Judging) -> tuple[str, Blob]:
    """With its reasons."""
    if isinstance(judging, ev.JudgeFailed):
        return judging.kind, judging.detail
    if isinstance(judging, ev.JudgeSkipped):
        return "no_submission", judging.reason
    return "graded", judging.reasons


def _judging(outcome: Outcome, examined: Examined) -> Document | None:
    if outcome.judging is None:
        return None
    result, why = _verdict_of(outcome.judging)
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


def outcome_of(card: Scorecard, number: int) -> Outcome:
    if not 1 <= number <= (count := len(card.outcomes)):
        raise NotFound(f"The run has no episode {number}.", f"Its episodes are 1 to {count}.")
    return card.outcomes[number - 1]


def transcript_document(examined: Examined, number: int) -> list[Document]:
    """Every attempt at one episode, step by step."""
    prefix = streams.agent(outcome_of(examined.card, number).episode.number, 1).removesuffix("1")
    examined.text.preload(lambda event: event.header.stream.startswith(prefix))
    events = [event for event in examined.events if event.header.stream.startswith(prefix)]
    return step_documents(examined, transcript.steps(events))


def step_documents(examined: Examined, steps: Sequence[transcript.Step]) -> list[Document]:
    erased = {c for redaction in examined.card.history.redactions for c in redaction.commitments}

    def text(blob: Blob | None) -> str | None:
        if (found := examined.text(blob)) is None and blob:
            return "[erased]" if blob.blob in erased else "[withheld]"
        return found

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
        for step in steps
        for entry in entries(step)
    ]
