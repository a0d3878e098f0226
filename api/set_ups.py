"""How a run was set up, and what changed from one to another."""

import msgspec

from evalledger.api.figures import Document
from evalledger.ledger.projections.scorecard import Scorecard

_MOST_BRACKETS = 200
"""Nested much deeper, they could be read and then not written."""


def parameters(text: str) -> object:
    if sum(map(text.count, "[{")) > _MOST_BRACKETS:
        return text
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
