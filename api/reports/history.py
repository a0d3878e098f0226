"""Lays out each configuration's history."""

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.reports.page import Block, Cell, Heading, Lines, Link, Note, Page, Table


def history_page(history: Document) -> Page:
    blocks: list[Block] = []
    records = []
    for own in history["configurations"]:
        runs = own["runs"]
        firsts = enumerate((say.first_and_last(run)[0] for run in runs), 1)
        points = [say.point(place, first) for place, first in firsts if first]
        header = "run", "started", "measured", "pass rate", "pass^k", "since the last", "changed"
        about = f"level {own['level']}, {own['tool_mode']} tools, {say.setting(own['parameters'])}"
        blocks += [
            Heading(f"{say.model_of(runs[0])} on {own['suite']}"),
            Note("; ".join(filter(None, (own["label"], about)))),
            *([Lines("Pass rate", "run", {"": points})] if len(points) > 1 else []),
            Table(header, list(map(_history_line, runs))),
        ]
        head = {name: own[name] for name in ("model", "suite", "level", "tool_mode", "label")}
        records += [
            {
                **head,
                "started": run["started"],
                **say.record(run),
                "verdict": (run["since"] or {}).get("verdict"),
            }
            for run in runs
        ]
    return Page("History", blocks or [Note("There is no such run.")], records)


def _history_line(run: Document) -> list[Cell]:
    since = run["since"]
    changed = (
        f"{change['what']} {_short(change['before'])} to {_short(change['after'])}"
        for change in (since["set_up"] if since else ())
    )
    verdict = say.mark(since["verdict"]) if since else ""
    name = run["run_id"][:8] + (" (retracted)" if run["retracted"] else "")
    return [
        Link(name, run["run_id"]),
        run["started"],
        *say.headline(run),
        verdict,
        "; ".join(changed),
    ]


def _short(setting: object) -> str:
    return say.clipped(say.setting(setting), 13)
