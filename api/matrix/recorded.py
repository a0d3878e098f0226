"""A matrix of runs that are in the ledger already."""

from collections.abc import Sequence

from evalledger.api.figures import Document
from evalledger.api.matrix.sizes import Named
from evalledger.api.matrix.table import Entrant, side_by_side
from evalledger.api.reports.wording import setting
from evalledger.api.set_ups import set_up
from evalledger.ledger.format.plan import Plan
from evalledger.ledger.projections.scorecard import Scorecard

_MOST_ENTRANTS = 24


def trials_of(plan: Plan) -> tuple[object, ...]:
    """Equal for runs of the very same trials."""
    return plan.suite.name, plan.tasks, plan.level, plan.seeds, plan.trials


def recorded_matrix(cards: Sequence[Scorecard]) -> Document:
    """Of finished runs of the same trials, oldest first. The newest stands, not the best."""
    newest: dict[object, Scorecard] = {}
    for card in reversed(cards):
        plan, identities = card.history.plan, card.history.identities
        quantisation = identities[0].quantisation if identities else None
        key = plan.model.label, quantisation, plan.model.parameters, plan.engine.tool_mode
        if len(newest) < _MOST_ENTRANTS:
            newest.setdefault(key, card)
    set_ups = [set_up(card) for card in newest.values()]
    sent = {name for own in set_ups for name in own if name.startswith("parameters")}
    varied = sorted(n for n in sent if any(own.get(n) != set_ups[0].get(n) for own in set_ups))
    entrants = [_entrant(c, own, varied) for c, own in zip(newest.values(), set_ups, strict=True)]
    plan = cards[-1].history.plan
    return side_by_side(plan.suite.name, min(plan.trials * len(plan.seeds), 5), entrants)


def _entrant(card: Scorecard, own: Document, varied: Sequence[str]) -> Entrant:
    model, mode = card.history.plan.model, card.history.plan.engine.tool_mode
    settings = (f"{n.rpartition('.')[2]} {setting(own[n])}" for n in varied if n in own)
    named = Named(model.name, own["quantisation"], ", ".join(settings) or None)
    parts = model.label, named.quantisation, named.effort, "prompted" * (mode == "prompted")
    problem = None if card.valid else f"The run is invalid: {card.reasons['protocol_status'][0]}."
    return Entrant(" ".join(filter(None, parts)), named, model.runtime, mode, card, problem)
