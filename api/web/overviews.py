"""Pages about several runs. Each is made once for each `Sight`."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse

from evalledger.api.http.access import (
    RUN_PATTERN,
    PageNumber,
    RunName,
    Seen,
    Surveyed,
    scoped,
)
from evalledger.api.http.routes.comparisons import standing
from evalledger.api.http.sight import RUNS_A_PAGE, Sight
from evalledger.api.paging import paged
from evalledger.api.reports.diff import diff_page
from evalledger.api.reports.history import history_page
from evalledger.api.reports.matrix import matrix_page
from evalledger.api.reports.page import Note
from evalledger.api.reports.slo import slo_page
from evalledger.api.set_ups import parameters
from evalledger.api.web.rendering import filled, render
from evalledger.ledger.errors import NotFound

router = APIRouter()

_BOARDS_A_PAGE = 5
_MOST_CHOICES = 100

_Chosen = Annotated[str | None, Query(pattern=RUN_PATTERN)]


@lru_cache(maxsize=256)
def _kept(make: Callable[..., str], sight: Sight, *arguments: Any) -> bytes:
    return make(sight, *arguments).encode()


@router.get("/")
def leaderboard_page(sight: Seen, page: PageNumber = 1) -> Response:
    return HTMLResponse(_kept(_leaderboard, sight, page))


def _leaderboard(sight: Sight, page: int) -> str:
    boards, place = paged(sight.leaderboard["boards"], page, _BOARDS_A_PAGE)
    return filled(
        "leaderboard.html", sight.everything, all=sight.leaderboard, boards=boards, **place
    )


@router.get("/leaderboard/{run}")
def row_page(run: RunName, sight: Seen, page: PageNumber = 1) -> Response:
    return HTMLResponse(_kept(_row, sight, sight.find(run), page))


def _row(sight: Sight, run: str, page: int) -> str:
    if run not in sight.places:
        raise NotFound(f"Run {run} is on no leaderboard.")
    board, row = sight.places[run]
    why_not = {run: why for why, runs in row["left_out"].items() for run in runs}
    own = {*row["runs"], *why_not}
    cards, place = paged([c for c in sight.cards[::-1] if c.history.run in own], page, RUNS_A_PAGE)
    told = {"board": board, "row": row, "why_not": why_not, "runs": list(map(sight.row, cards))}
    return filled("row.html", sight.everything, path=f"/leaderboard/{run}", **told, **place)


@router.get("/runs")
def runs_page(
    sight: Seen, page: PageNumber = 1, model: str | None = None, suite: str | None = None
) -> Response:
    return HTMLResponse(_kept(_runs, sight, page, model or None, suite or None))


def _runs(sight: Sight, page: int, model: str | None, suite: str | None) -> str:
    plans = [card.history.plan for card in sight.cards[::-1]]
    choices = {
        "model": sorted(list(dict.fromkeys(plan.model.label for plan in plans))[:_MOST_CHOICES]),
        "suite": sorted(list(dict.fromkeys(plan.suite.name for plan in plans))[:_MOST_CHOICES]),
    }
    told = {"chosen": {"model": model, "suite": suite}, "choices": choices}
    return filled("runs.html", sight.everything, **told, **sight.runs(page, model, suite))


@router.get("/history")
def histories_page(sight: Seen, page: PageNumber = 1) -> Response:
    return HTMLResponse(_kept(_groups, sight, "history", page))


@router.get("/matrix")
def matrices_page(sight: Seen, page: PageNumber = 1) -> Response:
    return HTMLResponse(_kept(_groups, sight, "matrix", page))


def _groups(sight: Sight, kind: Literal["history", "matrix"], page: int) -> str:
    groups = sight.configurations if kind == "history" else sight.trial_sets
    shown, place = paged(list(groups.values()), page, RUNS_A_PAGE)
    listed = [
        {
            "latest": sight.row(cards[-1]),
            "plan": cards[-1].history.plan,
            "parameters": parameters(cards[-1].history.plan.model.parameters),
            "runs": len(cards),
            "models": len({card.history.plan.model.label for card in cards}),
        }
        for cards in shown
    ]
    return filled(f"{kind}_list.html", sight.everything, groups=listed, **place)


@router.get("/runs/{run}/history")
def history_of_run(run: RunName, sight: Seen) -> Response:
    return HTMLResponse(_kept(_history, sight, sight.find(run)))


def _history(sight: Sight, run: str) -> str:
    document = sight.history(run)
    report = history_page(document)
    if earlier := document["earlier_runs"]:
        more = Note(f"And {earlier:,} earlier runs, which the list of runs has.")
        report = report._replace(blocks=[*report.blocks, more])
    told = {"report": report, "section": "History", "json": f"/api/v1/runs/{run}/history"}
    return filled("blocks_page.html", sight.everything, unpublished=sight.unpublished, **told)


@router.get("/runs/{run}/matrix")
def matrix_of_run(run: RunName, sight: Seen) -> Response:
    return HTMLResponse(_kept(_matrix, sight, sight.find(run)))


def _matrix(sight: Sight, run: str) -> str:
    report, json = matrix_page(sight.matrix(run)), f"/api/v1/runs/{run}/matrix"
    told = {"report": report, "section": "Matrix", "json": json}
    return filled("blocks_page.html", sight.everything, unpublished=sight.unpublished, **told)


@router.get("/diff")
def diff_of_runs(sight: Seen, before: _Chosen = None, after: _Chosen = None) -> Response:
    runs = (name and sight.find(name) for name in (before, after))
    return HTMLResponse(_kept(_diff, sight, *runs))


def _diff(sight: Sight, before: str | None, after: str | None) -> str:
    valid = [card for card in sight.cards[::-1] if card.valid and card.history.closed]
    chosen = (card for card in valid[_MOST_CHOICES:] if card.history.run in (before, after))
    choices = [sight.row(card) for card in (*valid[:_MOST_CHOICES], *chosen)]
    report = diff_page(sight.diff(before, after)) if before and after else None
    told = {"choices": choices, "before": before, "after": after, "report": report}
    return filled("diff.html", sight.everything, **told)


@router.get("/slo", dependencies=[Depends(scoped("read"))])
def objectives_page(service: Surveyed) -> Response:
    report = slo_page(standing(service))
    return render("blocks_page.html", True, report=report, section="Objectives", json="/api/v1/slo")
