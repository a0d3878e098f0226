"""Each configuration's runs over time, as a JSON document."""

from collections import defaultdict
from collections.abc import Sequence

from evalledger.api.diffs import verdict_document
from evalledger.api.documents import summary
from evalledger.api.figures import Document
from evalledger.api.leaderboards import audited_cards
from evalledger.api.set_ups import parameters, set_up_changes
from evalledger.ledger.format.plan import Plan
from evalledger.ledger.home import Home
from evalledger.ledger.projections.comparison import compare
from evalledger.ledger.projections.scorecard import Scorecard


def configuration_of(plan: Plan) -> tuple[str | None, ...]:
    """By name, so that other weights under that name show as a change, and not as a fresh start."""
    model = plan.model
    return (
        model.label,
        model.parameters,
        plan.engine.tool_mode,
        plan.suite.name,
        plan.level,
        plan.label,
    )


def history_document(home: Home, model: str | None = None, like: str | None = None) -> Document:
    """`like` is a run, whose configuration alone is shown."""
    run = home.find_run(like) if like else None
    cards, trouble = audited_cards(home)
    configurations = defaultdict(list)
    for card in cards:
        if model in (None, card.history.plan.model.label):
            configurations[configuration_of(card.history.plan)].append(card)
    chosen = (
        own for own in configurations.values() if run in (None, *(c.history.run for c in own))
    )
    return {"configurations": list(map(runs_document, chosen)), **trouble}


def runs_document(cards: Sequence[Scorecard]) -> Document:
    runs, previous = [], None
    for card in cards:
        since = None
        if previous:
            since = {
                "run_id": previous.history.run,
                "set_up": set_up_changes(previous, card),
                **verdict_document(compare(previous, card)),
            }
        runs.append({**summary(card), "since": since})
        previous = card if card.valid and card.measured else previous
    plan = cards[0].history.plan
    return {
        "model": plan.model.label,
        "parameters": parameters(plan.model.parameters),
        "tool_mode": plan.engine.tool_mode,
        "suite": plan.suite.name,
        "level": plan.level,
        "label": plan.label,
        "runs": runs,
    }
