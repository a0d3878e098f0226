"""An episode a page at a time: its verdicts, the files that checks kept, its transcript."""

from bisect import bisect_right
from functools import lru_cache

from evalledger.api import views
from evalledger.api.figures import Document
from evalledger.api.paging import paged
from evalledger.api.run_view import RunView
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.events import ModelRequested
from evalledger.ledger.projections import transcript

STEPS_A_PAGE = 100
_MOST_ATTACHMENTS = 50


@lru_cache(maxsize=8)
def _steps(view: RunView, number: int) -> tuple[list[Event], list[transcript.Step]]:
    events = view.events(episode=number)
    return events, transcript.steps(events)


def page_of_event(view: RunView, number: int, event: int) -> int:
    steps = _steps(view, number)[1]
    return max(0, bisect_right(steps, event, key=lambda step: step.idx) - 1) // STEPS_A_PAGE + 1


def episode_document(view: RunView, number: int, page: int = 1) -> Document:
    outcome = views.outcome_of(view.card, number)
    events, steps = _steps(view, number)
    shown, place = paged(steps, page, STEPS_A_PAGE)
    span = range(shown[0].idx, shown[-1].idx + 1) if shown else ()
    examined = view.examined(event for event in events if event.idx in span)
    examined.text.preload(lambda event: not isinstance(event.body, ModelRequested))
    checks = outcome.scored.checks if outcome.scored else {}
    return {
        "run_id": view.run,
        **views.episode_documents(examined, [outcome])[0],
        "attachments": [
            {"check": name, "path": path, "blob": entry.data.blob.hex()}
            for name, check in checks.items()
            for path, entry in (view.listing(check.attachments) or {}).items()
            if entry.kind == "file" and entry.data
        ][:_MOST_ATTACHMENTS],
        "transcript": views.step_documents(examined, shown),
        **place,
    }
