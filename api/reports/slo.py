"""Lays out objectives."""

from collections.abc import Iterator
from operator import itemgetter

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
    records = [
        {name: value for name, value in own.items() if name != "models"}
        | {"alerts": " ".join(a["kind"] for a in alerts if a["objective"] == own["name"])}
        for own in objectives
    ]
    cases = [
        *(Case("objectives", o["name"], _GOOD[o["status"]], _failed(o)) for o in objectives),
        *(Case("alerts", f"{a['objective']}: {a['kind']}", False, _told(a)) for a in alerts),
    ]
    return Page("Objectives", blocks, records, cases)


def _told(alert: Document) -> str:
    return str(alert["what"]) + ("" if alert["p"] is None else f" (p ≤ {alert['p']:.2g})")


def _percent(share: float | None, places: int = 2) -> str:
    return "-" if share is None else f"{share:.{places}%}"


def _failed(counted: Document) -> str:
    return f"{counted['bad']:,} of {counted['total']:,}"


def _line(own: Document) -> list[Cell]:
    worst = max(own["models"], key=itemgetter("bad"), default=None)
    return [
        own["name"],
        Mark(own["status"], _GOOD[own["status"]]),
        _percent(own["value"]),
        f"{own['target'] * 100:g}%" + (f" within {own['seconds']:g} s" if own["seconds"] else ""),
        Link(_failed(own), worst["runs"][0]) if worst else _failed(own),
        _percent(own["budget_left"], 0),
        *("-" if own[n] is None else f"{own[n]:.2f}" for n in ("burn_rate", "recent_burn_rate")),
    ]


def _spending(own: Document) -> Iterator[Block]:
    def line(spent: Document) -> list[Cell]:
        return [
            f"{say.clipped(spent['model'], 50)} {say.clipped(spent['detail'], 100)}".strip(),
            spent["first"][:16].replace("T", " "),
            _percent(spent["value"]),
            Link(_failed(spent), spent["runs"][0]),
            _percent(spent["spent"], 0),
        ]

    yield Heading(f"What each model spent of {own['name']}")
    if not own["models"]:
        chosen = (
            f"{n} {own[n]!r}" for n in ("model", "suite", "source") if own[n] not in (None, "*")
        )
        narrowed = f" of {', '.join(named)}" if (named := list(chosen)) else ""
        yield Note(f"The window holds nothing{narrowed} to count. Scripted agents are left out.")
        if named:
            yield Note("`ledger runs` has the names of models and suites, as in ollama/NAME.")
        return
    header = "model", "since (UTC)", "found", "failed", "of the budget"
    yield Table(header, list(map(line, own["models"][-_MOST_MODELS:])))
    if own["status"] == "inconclusive":
        yield Note("There is too little to tell: the budget does not yet hold one failure.")
