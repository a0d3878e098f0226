"""A run's reliability, and its set-up, as JSON documents."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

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


def parameters(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text


def set_up(card: Scorecard) -> Document:
    """All that can make two runs of the same trials differ, as far as the ledger knows it."""
    plan, identities = card.history.plan, card.history.identities
    known = "weights", "quantisation", "source", "runtime_version", "context_tokens", "slots"
    sent = parameters(plan.model.parameters)
    return {
        "model": plan.model.label,
        **{name: getattr(identities[0], name) if identities else None for name in known},
        **(_flat("parameters", sent) if sent != {} else {}),
        "api": plan.model.api,
        "stream": plan.model.stream,
        "tool_mode": plan.engine.tool_mode,
        "engine": f"{plan.engine.name} {plan.engine.version}",
        "verifier": plan.verifier.hex()[:12],
        "suite": plan.suite.name,
        "level": plan.level,
        "seeds": [seed.label for seed in plan.seeds],
        "trials": plan.trials,
        "concurrency": plan.concurrency,
        "budget_seconds": sum(task.budget.ms for task in plan.tasks) / 1000,
        "judge": plan.judge.label if plan.judge else None,
    }


def _flat(name: str, value: object, depth: int = 4) -> Document:
    if not isinstance(value, dict) or not depth:
        return {name: value}
    parts = (_flat(f"{name}.{key}", inner, depth - 1) for key, inner in value.items())
    return {path: leaf for part in parts for path, leaf in part.items()}


def set_up_changes(before: Scorecard, after: Scorecard) -> list[Document]:
    was, now = set_up(before), set_up(after)
    return [
        {"what": name, "before": was.get(name), "after": now.get(name)}
        for name in was | now
        if was.get(name) != now.get(name)
    ]
