"""Scores and audits as JSON documents. It needs no ledger, so `verify` can use it."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from evalledger.api.figures import Document, reliability_document, spread
from evalledger.api.set_ups import parameters
from evalledger.ledger.audit.report import Report
from evalledger.ledger.format.entry import Event
from evalledger.ledger.projections import rows
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.provider import Cause, lost_to
from evalledger.ledger.projections.reliability import Reliability
from evalledger.ledger.projections.score import Outcome, Score, by_task, profile, score
from evalledger.ledger.projections.scorecard import Scorecard

if TYPE_CHECKING:
    from evalledger.ledger.bundle.verify import Verification

_LAST_SECOND = 253_402_300_799  # Of the year 9999. A producer's clock can say anything.


def timestamp(milliseconds: int) -> str:
    return datetime.fromtimestamp(min(milliseconds // 1000, _LAST_SECOND), UTC).strftime(
        "%Y-%m-%dT%H:%M:%SZ"
    )


def points(thousandths: int | None) -> float | None:
    tidied: float | None = _tidy(rows.points(thousandths))
    return tidied


def _tidy(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def row_document(row: rows.Row, without: tuple[str, ...] = ()) -> Document:
    return {name: _tidy(value) for name, value in row._asdict().items() if name not in without}


def score_document(points_earned: Score) -> Document:
    return {name: points(n) for name, n in msgspec.structs.asdict(points_earned).items()}


def dimensions(outcomes: Sequence[Outcome], judged: bool) -> list[Document]:
    def judge_possible(own: Sequence[Outcome]) -> int:
        return sum(task[0].episode.task.judge_points for task in by_task(own))

    return [
        {
            "dimension": name,
            **score_document(score(own, judged)),
            "judge_possible": points(judge_possible(own)),
        }
        for name, own in profile(outcomes).items()
    ]


def summary(card: Scorecard) -> Document:
    history, plan = card.history, card.history.plan
    chances = Reliability(card.outcomes).curve if card.valid else {}
    judged = card.statuses.judge_score_status == "complete"
    return {
        "run_id": history.run,
        "started": timestamp(history.planned.header.time),
        "closed": history.closed is not None,
        "retracted": history.retraction.reason if history.retraction else None,
        "suite": plan.suite.name,
        "label": plan.label,
        "level": plan.level,
        "seeds": [seed.label for seed in plan.seeds],
        "trials": plan.trials,
        "concurrency": plan.concurrency,
        "model": plan.model.label,
        "scripted": plan.model.scripted,
        "parameters": parameters(plan.model.parameters),
        "tool_mode": plan.engine.tool_mode,
        "api": plan.model.api,
        "stream": plan.model.stream,
        "answered_as": sorted(filter(None, history.answered_as)),
        "served_by": sorted(history.served_by),
        "judge": plan.judge.label if plan.judge else None,
        "identity": msgspec.structs.asdict(history.identities[0]) if history.identities else None,
        **msgspec.structs.asdict(card.statuses),
        "reasons": [reason for reasons in card.reasons.values() for reason in reasons],
        "reasons_by_status": card.reasons,
        "score": score_document(card.score),
        "total_possible": points(
            sum(task.possible(judged=bool(plan.judge)) for task in plan.tasks)
        ),
        "dimensions": dimensions(card.outcomes, judged) if card.valid else [],
        "pass_hat_k": {str(k): chance for k, chance in chances.items()},
        "reliability": reliability_document(card),
        "usage": _usage(history),
        "provider": _provider(card),
        "measured": card.measured,
        "restarts": card.restarts,
    }


def _usage(history: History) -> Document:
    usage = history.usage
    tokens = {name: getattr(usage, name) for name in ("tokens_in", "tokens_out", "tokens_cached")}
    return {
        "replies": len(usage.ms),
        **(dict.fromkeys(tokens) if usage.unreported else tokens),
        "cost": rows.money(usage.cost(history.plan.prices)),
        "ms": spread([ms for attempt in history.by_stream.values() for ms in attempt.reply_ms]),
        "first_token_ms": spread(usage.first_token_ms),
    }


def _provider(card: Scorecard) -> Document:
    history, causes = card.history, Counter(map(lost_to, card.outcomes))
    return {
        "retries": history.retries,
        **{
            name: {
                kind: n for (kind, retry), n in sorted(history.failures.items()) if retry == ours
            }
            for name, ours in (("first_failures", False), ("retry_failures", True))
        },
        "lost_to": {cause: causes[cause] for cause in get_args(Cause)},
    }


def event_document(event: Event) -> Document:
    header = event.header
    return {
        "idx": event.idx,
        "run_id": header.run,
        **{name: getattr(header, name) for name in ("stream", "seq", "type", "key")},
        "time": timestamp(header.time),
        "body": msgspec.json.decode(event.raw),
    }


def audit_document(report: Report) -> Document:
    return {
        "verdict": report.verdict,
        "asked": report.asked,
        "levels": report.levels,
        "runs": report.runs,
        "unfinished": report.unfinished,
        "traffic": report.traffic,
        "events": report.events,
        "checkpoint": report.note or None,
        "contradictions": [finding._asdict() for finding in report.contradictions],
        "gaps": [finding._asdict() for finding in report.gaps],
        "notices": report.notices,
        "unproven": report.unproven,
    }


def verification_document(verification: "Verification") -> Document:
    card, run = verification.card, None
    if card:
        episodes = (rows.episode_row(card, outcome) for outcome in card.outcomes)
        run = {**summary(card), "episodes": [row_document(e, ("run_id",)) for e in episodes]}
    return {**audit_document(verification.report), "run": run, "statement": verification.statement}
