"""Lays out objectives."""

from collections.abc import Iterator

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.reports.page import Block, Case, Cell, Heading, Link, Mark, Note, Page, Table

_GOOD = {"met": True, "missed": False, "inconclusive": None}
_MOST_MODELS = 20


def slo_page(document: Document) -> Page:
    objectives, alerts = document["objectives"], document["alerts"]
    window, recent = objectives[0]["window"], objectives[0]["recent"]
    header = "objective", "status", "found", "target", "failed", "budget left"
    blocks: list[Block] = [
        Note(
            f"Over the {window} to {document['time']}. A burn rate of 1 spends exactly the budget."
        ),
        *(Mark(f"Alert on {alert['objective']}: {_told(alert)}.", False) for alert in alerts),
        Table((*header, "burn rate", f"in the last {recent}"), list(map(_line, objectives))),
        *(block for objective in objectives for block in _spending(objective)),
    ]
    records = [{n: v for n, v in objective.items() if n != "models"} for objective in objectives]
    cases = [
        *(Case("objectives", o["name"], _GOOD[o["status"]], _failed(o)) for o in objectives),
        *(Case("alerts", f"{a['objective']}: {a['kind']}", False, _told(a)) for a in alerts),
    ]
    return Page("Objectives", blocks, records, cases)


def _told(alert: Document) -> str:
    return str(alert["what"]) + ("" if alert["p"] is None else f" (p = {alert['p']:.2g})")


def _percent(share: float | None, places: int = 2) -> str:
    return "-" if share is None else f"{share:.{places}%}"


def _failed(counted: Document) -> str:
    return f"{counted['bad']:,} of {counted['total']:,}"


def _line(own: Document) -> list[Cell]:
    return [
        own["name"],
        Mark(own["status"], _GOOD[own["status"]]),
        _percent(own["value"]),
        f"{own['target'] * 100:g}%" + (f" within {own['seconds']:g} s" if own["seconds"] else ""),
        _failed(own),
        _percent(own["budget_left"], 0),
        *("-" if own[n] is None else f"{own[n]:.2f}" for n in ("burn_rate", "recent_burn_rate")),
    ]


def _spending(own: Document) -> Iterator[Block]:
    def line(spent: Document) -> list[Cell]:
        return [
            say.clipped(f"{spent['model']} {spent['detail']}".strip(), 70),
            spent["first"][:16].replace("T", " "),
            _percent(spent["value"]),
            _failed(spent),
            _percent(spent["spent"], 0),
            Link(spent["runs"][-1][:8], spent["runs"][-1]),
        ]

    yield Heading(f"What each model spent of {own['name']}")
    if not own["models"]:
        yield Note("Nothing in the window is measured by it. Scripted agents never are.")
        return
    header = "model", "since (UTC)", "found", "failed", "of the budget", "latest record"
    yield Table(header, list(map(line, own["models"][-_MOST_MODELS:])))
    if own["status"] == "inconclusive":
        yield Note("There is too little to tell: the budget does not yet hold one failure.")
