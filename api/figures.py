"""A run's reliability, as a JSON document."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from evalledger.ledger.projections.reliability import Figure, Reliability, percentile
from evalledger.ledger.projections.score import Outcome, by_task
from evalledger.ledger.projections.scorecard import Scorecard

Document = dict[str, Any]


def figure_document(figure: Figure | None) -> Document | None:
    if figure is None:
        return None
    least, most, interval = figure
    return {"value": figure.value, "range": [least, most], "interval": list(interval)}


def spread(values: Sequence[int]) -> Document | None:
    return {f"p{p}": percentile(values, p) for p in (50, 95, 99)} if values else None


def reliability_document(card: Scorecard) -> Document | None:
    """An invalid run has none."""
    if not card.valid:
        return None
    run = Reliability(card.outcomes)
    seen = Counter(failure.kind for found in run.failures.values() for failure in found)
    return {
        "planned": len(run.outcomes),
        "measured": len(run.measured),
        "passed": len(run.measured) - len(run.failures),
        "confidence": run.confidence,
        "curve": [
            {"k": k, **(figure_document(run.pass_hat_k(k)) or {}), "pass_at_k": run.pass_at_k(k)}
            for k in run.ks
        ],
        "per_step": run.per_step,
        "valid_call_rate": figure_document(run.valid_calls()),
        "trial_ms": spread(run.trial_ms),
        "classes": dict(run.classes.most_common()),
        "any_class": dict(seen.most_common()),
        "tasks": list(map(_task, by_task(card.outcomes))),
    }


def _task(outcomes: Sequence[Outcome]) -> Document:
    own, task = Reliability(outcomes), outcomes[0].episode.task
    return {
        "task": task.id,
        "kind": task.kind,
        "dimension": task.dimension,
        "planned": len(outcomes),
        "measured": len(own.measured),
        "passed": len(own.measured) - len(own.failures),
        "classes": dict(own.classes.most_common()),
        "first_failure": next(iter(own.failures), None),
    }
