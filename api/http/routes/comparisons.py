"""Documents about several runs."""

from fastapi import APIRouter, Depends, Response

from evalledger.api.figures import Document
from evalledger.api.http import shapes
from evalledger.api.http.access import RunName, RunQuery, Seen, Surveyed, scoped
from evalledger.api.http.background import evaluate
from evalledger.api.http.replies import as_json
from evalledger.api.http.service import Service
from evalledger.ledger.errors import NotFound

router = APIRouter(prefix="/api/v1", tags=["comparisons"])


@router.get("/leaderboard", response_model=shapes.Leaderboard)
def leaderboard(sight: Seen) -> Response:
    """Of the runs that you may see. `unpublished` counts the log's private runs."""
    return as_json(sight.leaderboard)


@router.get("/diff", response_model=shapes.Diff)
def diff(before: RunQuery, after: RunQuery, sight: Seen) -> Response:
    """As `ledger diff --json` prints it."""
    return as_json(sight.diff(before, after))


@router.get("/runs/{run}/history", response_model=shapes.Compared)
def history(run: RunName, sight: Seen) -> Response:
    """The latest 30 runs of this run's configuration."""
    return as_json(sight.history(run))


@router.get("/runs/{run}/matrix", response_model=shapes.Compared)
def matrix(run: RunName, sight: Seen) -> Response:
    """The newest run of each of the latest 24 configurations that played this run's trials."""
    return as_json(sight.matrix(run))


@router.get("/slo", response_model=shapes.Objectives, dependencies=[Depends(scoped("read"))])
def objectives(service: Surveyed) -> Response:
    """As `ledger slo --json` prints it."""
    return as_json(standing(service))


def standing(service: Service) -> Document:
    if not service.objectives:
        raise NotFound("This server has no objectives.", "`ledger serve --slo FILE` gives it some.")
    return service.standing or evaluate(service, service.catalogue.shelf())
