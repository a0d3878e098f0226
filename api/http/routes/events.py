"""A run's raw events: in pages, one by one, and as they happen."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from evalledger.api.documents import event_document
from evalledger.api.http import shapes
from evalledger.api.http.access import Index, Served, Viewed, sees_all, token_in
from evalledger.api.http.replies import as_json
from evalledger.api.http.service import Busy, Service
from evalledger.api.http.sight import sight_of
from evalledger.ledger.bundle.layout import to_line
from evalledger.ledger.errors import LedgerError
from evalledger.ledger.format.canonical import MAX_SAFE_INTEGER
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.plan import MAX_EPISODES

router = APIRouter(prefix="/api/v1/runs/{run}/events", tags=["events"])

_MOST_A_PAGE = 1000
_MOST_FOLLOWERS = 100
_POLL_SECONDS = 0.25
_POLLS_A_HEARTBEAT = 60

After = Annotated[int, Query(ge=-1, le=MAX_SAFE_INTEGER, description="An index in the log.")]
OfEpisode = Annotated[int | None, Query(ge=1, le=MAX_EPISODES)]
OfType = Annotated[str | None, Query(pattern=r"^([a-z]+\.[a-z_]+)?$", max_length=50)]


@router.get("", response_model=shapes.Events)
def events(
    view: Viewed,
    after: After = -1,
    limit: Annotated[int, Query(ge=1, le=_MOST_A_PAGE)] = 100,
    episode: OfEpisode = None,
    type: OfType = None,
) -> Response:
    """In log order. Pass `next` as `after`, until it is null."""
    found, following = view.page_of_events(after, limit, episode, type)
    return as_json({"events": list(map(event_document, found)), "next": following})


@router.get("/live", response_class=Response, responses=shapes.answers("text/event-stream"))
async def follow(
    view: Viewed,
    service: Served,
    request: Request,
    after: After = -1,
    last_event_id: Annotated[int | None, Header(ge=-1, le=MAX_SAFE_INTEGER)] = None,
) -> Response:
    """Server-sent events, each with its index as its id, then `end` once the run has receipts."""
    if service.followers >= _MOST_FOLLOWERS:
        raise Busy("Too many are following runs.", "Ask for pages of events instead.")
    start = after if last_event_id is None else last_event_id
    headers = {"X-Accel-Buffering": "no"}  # Or nginx would hold them back.
    messages = _messages(service, request, view.run, start)
    return StreamingResponse(messages, headers=headers, media_type="text/event-stream")


async def _messages(service: Service, request: Request, run: str, after: int) -> AsyncIterator[str]:
    def news() -> tuple[list[Event], bool]:
        # Asked each time, since a token can be revoked, and a run unpublished.
        view = sight_of(service, sees_all(token_in(request))).view(run)
        finished = view.reading.card is not None and bool(view.card.history.receipts)
        return view.page_of_events(after, _MOST_A_PAGE)[0], finished

    service.followers += 1
    try:
        quiet = 0
        while not service.stopping:
            found, finished = await run_in_threadpool(news)
            if found:
                after = found[-1].idx
                yield "".join(
                    f"id: {e.idx}\ndata: {json.dumps(event_document(e))}\n\n" for e in found
                )
            elif finished:
                yield "event: end\ndata: {}\n\n"
                return
            elif (quiet := quiet + 1) % _POLLS_A_HEARTBEAT == 1:
                yield ": waiting\n\n"
            if len(found) < _MOST_A_PAGE and not finished:
                await asyncio.sleep(_POLL_SECONDS)
    except LedgerError:
        return  # Whoever connects again is told why.
    finally:
        service.followers -= 1


@router.get("/{idx}", response_model=shapes.SignedEvent)
def event(view: Viewed, idx: Index) -> Response:
    """With its exact signed bytes, as a line of a bundle's `events.jsonl`."""
    return Response(to_line(view.stored(idx)), media_type="application/json")
