"""Pages about one run, down to its events."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

import msgspec
from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from evalledger.api import views
from evalledger.api.changes import changes_document
from evalledger.api.documents import event_document, points, row_document
from evalledger.api.episodes import episode_document, page_of_event
from evalledger.api.figures import Document
from evalledger.api.gating import recorded_decisions
from evalledger.api.http.access import EpisodeNumber, Index, PageNumber, Served, Viewed
from evalledger.api.http.routes.data import RunTable
from evalledger.api.http.routes.events import After, OfEpisode, OfType
from evalledger.api.http.sight import summary_of
from evalledger.api.paging import paged
from evalledger.api.reports.run import reliability_blocks, statuses
from evalledger.api.run_view import RunView
from evalledger.api.set_ups import set_up
from evalledger.api.web import badge
from evalledger.api.web.rendering import render
from evalledger.ledger.catalogue import memoised
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import references
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.events import TYPES
from evalledger.ledger.projections.failures import failures
from evalledger.ledger.projections.rows import episode_row
from evalledger.ledger.projections.score import Outcome

router = APIRouter(prefix="/runs/{run}")

_EPISODES_A_PAGE = 50
_EVENTS_A_PAGE = 50
_LATEST_EVENTS = 8
_MOST_SHOWN = 10
"""Of a run's gate decisions, and of its redactions."""
_MOST_TEXTS = 20

Result = Literal["", "passed", "failed", "unmeasured"]
_RESULTS: dict[Result, bool | None] = {"passed": True, "failed": False, "unmeasured": None}


def _page(template: str, view: RunView, **values: Any) -> Response:
    run = summary_of(view) if view.reading.card else None
    about: Document = {
        "id": view.run,
        "run": run,
        "published": view.reading.publication is not None,
    }
    return render(template, view.withheld is None, withheld=view.withheld, **about, **values)


@router.get("")
def run_page(view: Viewed, service: Served) -> Response:
    if view.reading.card is None:
        return RedirectResponse(f"/runs/{view.run}/events")
    card, run = view.card, summary_of(view)
    history = card.history
    ended = sum(outcome.end is not None for outcome in card.outcomes)
    return _page(
        "run.html",
        view,
        statuses=list(statuses(run)),
        blocks=list(reliability_blocks(run)) if history.closed else [],
        set_up=set_up(card),
        receipts=[(r.kind, e.idx) for r, e in zip(history.issued, history.receipts, strict=True)],
        decisions=memoised(view.reading, "gates", lambda: recorded_decisions(card))[-_MOST_SHOWN:],
        problems=[str(finding) for finding in view.reading.contradictions[:3]],
        redactions=history.redactions[-_MOST_SHOWN:],
        progress=None if history.receipts else (ended, len(card.outcomes)),
        latest=[] if history.receipts else _lines(view, view.latest_events(_LATEST_EVENTS)),
        site=service.url,
        tables=get_args(RunTable),
    )


@router.get("/episodes")
def episodes_page(
    view: Viewed,
    page: PageNumber = 1,
    task: str = "",
    dimension: str = "",
    result: Result = "",
    failure: str = "",
) -> Response:
    card = view.card

    def is_chosen(outcome: Outcome) -> bool:
        planned = outcome.episode.task
        return (
            task in ("", planned.id)
            and dimension in ("", planned.dimension)
            and (not result or _RESULTS[result] is (outcome.passed if card.valid else None))
            and (not failure or any(found.kind == failure for found in failures(outcome)))
        )

    chosen = list(filter(is_chosen, card.outcomes))
    shown, place = paged(chosen, page, _EPISODES_A_PAGE)
    filters = {"task": task, "dimension": dimension, "result": result, "failure": failure}
    rows = [row_document(episode_row(card, outcome)) | _possible(outcome) for outcome in shown]
    return _page("episodes.html", view, episodes=rows, count=len(chosen), filters=filters, **place)


def _possible(outcome: Outcome) -> Document:
    return {"possible": points(outcome.episode.task.possible(judged=False))}


@router.get("/episodes/{episode}")
def episode_page(
    view: Viewed,
    episode: EpisodeNumber,
    page: PageNumber = 1,
    event: Annotated[int | None, Query(ge=0)] = None,
) -> Response:
    """`event` opens the page of the transcript that holds it, and marks its step."""
    outcome = views.outcome_of(view.card, episode)
    page = page if event is None else page_of_event(view, episode, event)
    document = episode_document(view, episode, page) | _possible(outcome)
    steps = [step["idx"] for step in document["transcript"]]
    marked = max((idx for idx in steps if idx <= event), default=None) if event else None
    has_files = outcome.episode.task.kind == "terminal"
    return _page("episode.html", view, episode=document, marked=marked, has_files=has_files)


@router.get("/episodes/{episode}/changes")
def changes_page(view: Viewed, episode: EpisodeNumber, page: PageNumber = 1) -> Response:
    row = row_document(episode_row(view.card, views.outcome_of(view.card, episode)))
    return _page("changes.html", view, episode=row, **changes_document(view, episode, page))


@router.get("/events")
def events_page(
    view: Viewed, after: After = -1, episode: OfEpisode = None, type: OfType = None
) -> Response:
    found, following = view.page_of_events(after, _EVENTS_A_PAGE, episode, type)
    told = {"events": _lines(view, found), "following": following, "after": after}
    return _page("events.html", view, episode=episode, type=type, types=sorted(TYPES), **told)


def _lines(view: RunView, events: Sequence[Event]) -> list[Document]:
    """Each with the facts that fit on a line."""

    def line(event: Event) -> Document:
        document = event_document(event)
        fields = document["body"].items() if isinstance(document["body"], dict) else ()
        facts = {name: value for name, value in fields if not isinstance(value, dict | list)}
        return document | {"facts": facts, "episode": _episode_of(view, event)}

    return list(map(line, events))


def _episode_of(view: RunView, event: Event) -> int | None:
    numbers = streams.numbers(event.header.stream)
    return numbers[0] if view.reading.card and len(numbers) == 2 else None


@router.get("/events/{idx}")
def event_page(view: Viewed, idx: Index) -> Response:
    event = view.opened(view.stored(idx))
    body = msgspec.json.decode(event.raw)
    named = {
        commitment: name
        for name, value in (body.items() if isinstance(body, dict) else ())
        for commitment, _ in references(msgspec.json.encode(value))
    }
    found = dict(view.fetch(view.run, list(named)[:_MOST_TEXTS]))
    texts = [
        (
            name,
            key.hex(),
            found[key].data.decode(errors="backslashreplace") if key in found else None,
        )
        for key, name in list(named.items())[:_MOST_TEXTS]
    ]
    laid_out = msgspec.json.format(event.raw).decode()
    told = {"event": _lines(view, [event])[0], "leaf": event.leaf.hex(), "body": laid_out}
    return _page("event.html", view, texts=texts, **told)


@router.get("/badge.svg")
def run_badge(view: Viewed) -> Response:
    # Briefly, since the run may be retracted.
    headers = {"Cache-Control": "max-age=300"} if view.reading.publication else {}
    return Response(badge.drawn(summary_of(view)), headers=headers, media_type="image/svg+xml")
