"""The leaderboard as a JSON document, from an audit of the whole log."""

import msgspec

from evalledger.api.documents import dimensions, points, score_document, summary
from evalledger.api.figures import Document
from evalledger.api.set_ups import parameters
from evalledger.ledger.home import Home
from evalledger.ledger.projections.leaderboard import Board, Configuration, Row, leaderboard
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.survey import survey


def leaderboard_document(home: Home) -> Document:
    cards, trouble = audited_cards(home)
    ranked = leaderboard(cards)
    return {
        "boards": list(map(board_document, ranked.boards)),
        "diagnostics": list(map(summary, ranked.diagnostics)),
        **trouble,
    }


def audited_cards(home: Home) -> tuple[list[Scorecard], Document]:
    readings, report = survey(home)
    return [reading.card for reading in readings.values() if reading.card], {
        "unreadable": sorted(run for run in report.runs if not readings[run].card),
        "damaged": sorted({finding.run for finding in report.contradictions if finding.run}),
        "checkpoint": report.note,
    }


def board_document(board: Board) -> Document:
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
