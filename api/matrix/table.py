"""Sets configurations' runs side by side, as a JSON document."""

from collections.abc import Sequence
from typing import NamedTuple

from evalledger.api.diffs import verdict_document
from evalledger.api.documents import summary
from evalledger.api.figures import Document, figure_document
from evalledger.api.matrix import sizes
from evalledger.ledger.format.plan import ToolMode
from evalledger.ledger.projections.comparison import compare
from evalledger.ledger.projections.reliability import Reliability
from evalledger.ledger.projections.scorecard import Scorecard


class Entrant(NamedTuple):
    label: str
    named: sizes.Named
    runtime: str
    tool_mode: ToolMode
    card: Scorecard | None
    problem: str | None = None
    decided: Document | None = None
    """By the gate."""


def side_by_side(suite: str, k: int, entrants: Sequence[Entrant], gated: bool = False) -> Document:
    sound = (entrant.card for entrant in entrants if entrant.card and not entrant.problem)
    whole = [card for card in sound if card.measured == len(card.outcomes)]
    best = max(whole, key=lambda card: card.score.machine_after_penalty or 0, default=None)
    order, basis = sizes.smallest_first([entrant.named for entrant in entrants])
    rows = [_row(entrants[place], k, best, gated) for place in order]
    decisions = [row["decision"] for row in rows]
    smallest = decisions.index("pass") if "pass" in decisions else None
    return {
        "suite": suite,
        "has_policy": gated,
        "k": k,
        "size_by": basis,
        "configurations": rows,
        "smallest": None if smallest is None else rows[smallest]["label"],
        "undecided": [r["label"] for r in rows[:smallest] if r["decision"] == "inconclusive"],
    }


def _row(entrant: Entrant, k: int, best: Scorecard | None, gated: bool) -> Document:
    card, problem, decided = entrant.card, entrant.problem, entrant.decided
    figure = Reliability(card.outcomes).pass_hat_k(k) if card and card.valid else None
    decision = decided["decision"] if decided and not problem else "inconclusive"
    return {
        "label": entrant.label,
        **entrant.named._asdict(),
        "runtime": entrant.runtime,
        "tool_mode": entrant.tool_mode,
        "problem": problem,
        "run": summary(card) if card else None,
        "pass_hat_k": figure_document(figure),
        "best": card is not None and card is best,
        "against_best": verdict_document(compare(best, card)) if card and best else None,
        "decision": decision if gated else None,
        "rules": decided["rules"] if decided else [],
    }
