"""The leaderboard as a JSON document, from an audit of the whole log."""

import msgspec

from evalledger.api.documents import dimensions, points, score_document, summary
from evalledger.api.figures import Document
from evalledger.api.set_ups import parameters
from evalledger.ledger import own_audit
from evalledger.ledger.errors import Tampered
from evalledger.ledger.home import Home
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.leaderboard import Board, Configuration, Row, leaderboard
from evalledger.ledger.projections.scorecard import Scorecard, scorecard


def leaderboard_document(home: Home) -> Document:
    cards, trouble = audited_cards(home)
    ranked = leaderboard(cards)
    return {
        "boards": list(map(_board, ranked.boards)),
        "diagnostics": list(map(summary, ranked.diagnostics)),
        **trouble,
    }


def audited_cards(home: Home) -> tuple[list[Scorecard], Document]:
    """Only the whole log shows that no attempt is missing, and no stored table is trusted."""
    histories: list[History] = []
    report = own_audit.audit(home, None, each=histories.append)
    damage: dict[str | None, list[str]] = {}
    for finding in report.contradictions:
        # A false table or receipt leaves the events sound, and must not take a run off the board.
        if finding.level != "derived" or finding.run is None:
            damage.setdefault(finding.run, [str(finding)])
    if None in damage:
        raise Tampered(
            f"The log cannot be trusted: {damage[None][0]}.",
            "`ledger audit --all` gives the details.",
        )
    cards = [
        scorecard(h, damage.get(h.run, ())) for h in histories if h.derivable or h.run in damage
    ]
    cards.sort(key=lambda card: card.history.planned.idx)
    return cards, {
        "unreadable": sorted(set(report.runs) - {card.history.run for card in cards}),
        "damaged": sorted({finding.run for finding in report.contradictions if finding.run}),
        "checkpoint": report.note,
    }


def _board(board: Board) -> Document:
    terms = board.terms
    return {
        "suite": terms.suite,
        "digest": terms.digest,
        "level": terms.level,
        "budget_seconds": points(sum(budget.ms for budget in terms.budgets)),
        "engine": msgspec.structs.asdict(terms.engine),
        "judge": _configuration(terms.judge) if terms.judge else None,
        "ranked_by": "total" if terms.judge else "machine_after_penalty",
        "possible": points(board.possible),
        "rows": [_row(place, row, bool(terms.judge)) for place, row in enumerate(board.rows, 1)],
    }


def _configuration(configuration: Configuration) -> Document:
    return {**configuration._asdict(), "parameters": parameters(configuration.parameters)}


def _row(place: int, row: Row, judged: bool) -> Document:
    return {
        "row": place,
        "rank": row.rank,
        **_configuration(row.configuration),
        "points": points(row.points),
        "interval": [points(round(end)) for end in row.interval] if row.interval else None,
        "tied_with": [other + 1 for other in row.ties],
        "score": score_document(row.score),
        "dimensions": dimensions(row.outcomes, judged),
        "every_attempt": score_document(row.every_attempt),
        "trials": sorted({plan.trials for plan in row.plans}),
        "concurrency": sorted({plan.concurrency for plan in row.plans}),
        "runs": row.runs,
        "left_out": row.left_out,
        "restarts": sum(outcome.restarts for outcome in row.outcomes),
    }
