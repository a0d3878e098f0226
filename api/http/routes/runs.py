"""Runs, their episodes, and the files that prove them."""

from functools import lru_cache, partial
from typing import IO, Annotated

from fastapi import APIRouter, Path, Query, Response

from evalledger.api import views
from evalledger.api.changes import changes_document
from evalledger.api.episodes import episode_document
from evalledger.api.gating import recorded_decisions
from evalledger.api.http import shapes
from evalledger.api.http.access import EpisodeNumber, PageNumber, Seen, Served, Viewed
from evalledger.api.http.replies import as_download, as_json, attachment
from evalledger.api.http.service import Service
from evalledger.api.http.sight import sight_of
from evalledger.api.paging import paged
from evalledger.api.run_view import RunView
from evalledger.ledger.bundle.export import write_bundle, write_receipt
from evalledger.ledger.errors import Inconclusive, NotFound
from evalledger.ledger.format.canonical import MAX_SAFE_INTEGER
from evalledger.ledger.format.events import ReceiptKind
from evalledger.tasks.suite import BUILT_IN

router = APIRouter(prefix="/api/v1/runs", tags=["runs"])

_EPISODES_A_PAGE = 200
_PNG = b"\x89PNG\r\n\x1a\n"


@router.get("", response_model=shapes.Runs)
def runs(
    sight: Seen, page: PageNumber = 1, model: str | None = None, suite: str | None = None
) -> Response:
    """Newest first."""
    return as_json(sight.runs(page, model, suite))


@router.get("/{run}", response_model=shapes.Run)
def run(view: Viewed) -> Response:
    """As `ledger show --json` prints it."""
    return Response(_run_json(view), media_type="application/json")


@lru_cache(maxsize=8)
def _run_json(view: RunView) -> bytes | memoryview:
    publication = view.reading.publication
    told = {"published": publication is not None, "withheld": view.withheld or ()}
    return as_json(views.run_document(view.examined()) | told).body


@router.get("/{run}/episodes", response_model=shapes.Episodes)
def episodes(view: Viewed, page: PageNumber = 1) -> Response:
    """The run's episodes, a page at a time."""
    shown, place = paged(view.card.outcomes, page, _EPISODES_A_PAGE)
    return as_json({"episodes": views.episode_documents(view.examined(), shown), **place})


@router.get("/{run}/episodes/{episode}", response_model=shapes.Transcript)
def episode(view: Viewed, episode: EpisodeNumber, page: PageNumber = 1) -> Response:
    """With a page of its transcript."""
    return as_json(episode_document(view, episode, page))


@router.get("/{run}/episodes/{episode}/changes", response_model=shapes.Changes)
def changes(view: Viewed, episode: EpisodeNumber, page: PageNumber = 1) -> Response:
    """What the agent changed in its workspace."""
    return as_json(changes_document(view, episode, page))


@router.get("/{run}/gates", response_model=list[shapes.Decision])
def gate_decisions(view: Viewed) -> Response:
    """The decisions that `ledger gate` has recorded."""
    return as_json(recorded_decisions(view.card))


@router.get(
    "/{run}/blobs/{commitment}",
    response_class=Response,
    responses=shapes.answers("application/octet-stream", "image/png"),
)
def blob(view: Viewed, commitment: Annotated[str, Path(pattern="^[0-9a-f]{64}$")]) -> Response:
    """A text or a file, by its commitment in hex. All but a PNG comes as a download."""
    for _, (_, data) in view.fetch(view.run, {bytes.fromhex(commitment)}):
        if data.startswith(_PNG):
            return Response(data, media_type="image/png")
        headers = attachment(f"{commitment[:16]}.bin")
        return Response(data, headers=headers, media_type="application/octet-stream")
    raise NotFound("The run has no such blob, or it was withheld or erased.")


@router.get("/{run}/receipts/{kind}")
async def receipt(view: Viewed, kind: ReceiptKind, service: Served) -> Response:
    """One receipt with its proof, for `ledger verify`."""

    def make() -> Response:
        write = partial(write_receipt, service.home, _finished(service, view).run, kind=kind)
        return as_download(f"{view.run}-{kind}.json", "application/json", write)

    return await service.in_turn(make)


@router.get("/{run}/bundle", response_class=Response, responses=shapes.answers("application/zip"))
async def bundle(
    view: Viewed,
    service: Served,
    since: Annotated[int | None, Query(ge=1, le=MAX_SAFE_INTEGER)] = None,
) -> Response:
    """The run's evidence, for `ledger verify`. It proves that the log extends `since` events."""

    def write(file: IO[bytes]) -> None:
        publication = _finished(service, view).reading.publication
        write_bundle(
            service.home,
            view.run,
            file,
            # A bundle is passed on, so a token gets no more of it than `ledger export` would give.
            without=publication.withheld if publication else (),
            with_hidden=publication is not None,
            public_suites=BUILT_IN,
            since=[since] if since else [],
        )

    return await service.in_turn(partial(as_download, f"{view.run}.zip", "application/zip", write))


def _finished(service: Service, earlier: RunView) -> RunView:
    """As it is now, since it may have been unpublished while the request waited its turn."""
    view = sight_of(service, everything=earlier.withheld is None).view(earlier.run)
    if not view.card.history.receipts:
        raise Inconclusive(f"Run {view.run} is unfinished.")
    return view
