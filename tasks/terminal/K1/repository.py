"""Writes out the files that a seed adds to files/, and their history."""

import tomllib
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from evalledger.tasks import Commit, Draw, fill, git_history, texts

from .faults import HIDDEN, LESSER, ReportedFault
from .versions import Plot, Versions, load

_STATIC = texts(Path(__file__).with_name("files"))
_TRACKER = tomllib.loads(HIDDEN["tickets.toml"])
_REPORTERS = ("storage-ops", "night-shift", "db-team", "helpdesk")
_FIRST_COMMIT, _WEEK = 1_681_290_000, 7 * 86_400
_COMMITS = {
    "Plan deletions from a listing and a policy": ("thinout/", ".gitignore"),
    "Write down the rules, and add tests": ("README.md", "tests/"),
    "Move the tracker into the repository": ("tickets/",),
}


class Example(NamedTuple):
    listing: str
    policy: str
    now: str


class Repository(NamedTuple):
    files: dict[str, str]
    ticket: str
    example: Example


def write(draw: Draw, plot: Plot, versions: Versions) -> Repository:
    titles = [fault.title for fault in LESSER] + [other["title"] for other in _TRACKER["others"]]
    number, ids = draw.integer(20, 300), {}
    for title in (*draw.shuffled(titles), plot.fault.title):
        number += draw.integer(1, 4)
        ids[title] = f"T-{number}"

    today = date(2024, 2, 10) + timedelta(draw.integer(0, 300))
    values = {f"day_{n}": today - timedelta(n) for n in range(10)}
    name = draw.choice(("nightly", "snap", "auto", "bk"))
    fault = plot.fault
    example = Example(fill(fault.listing, name=name, **values), fault.policy, f"{today}T03:00Z")
    ticket = ids[fault.title]
    report = fill(
        HIDDEN["templates/report.md"],
        ticket=ticket,
        title=fault.title,
        story=fill(fault.story, **values),
        listing=_block([example.listing]),
        policy=_block([example.policy]),
        now=example.now,
        printed=_block(load(versions.buggy)(*example)),
        thread=(_long_thread(plot, ids) if plot.lesser else _thread(fault, versions, example)),
    )
    files = {
        "README.md": fill(HIDDEN["templates/README.md"], **plot.rules),
        f"tickets/{ticket}.md": report.rstrip() + "\n",
        **_other_tickets(draw, plot, ids),
        **{f"thinout/{module}.py": source for module, source in versions.buggy.items()},
    }
    return Repository(files, ticket, example)


def history(files: Mapping[str, str]) -> str:
    """Each file is committed once, as it stands, so no object holds a version without the bug."""
    everything = {**_STATIC, **files}
    commits = []
    for week, (message, places) in enumerate(_COMMITS.items()):
        added = {path: text for path, text in everything.items() if path.startswith(places)}
        commits.append(Commit(message, added, _FIRST_COMMIT + week * 45 * _WEEK))
    return git_history(commits)


def _thread(fault: ReportedFault, versions: Versions, example: Example) -> str:
    expected = load(next(iter(versions.right.values())))(*example)
    template = HIDDEN["templates/thread-standard.md"]
    return fill(template, expected=_block(expected), scope=fault.scope)


def _long_thread(plot: Plot, ids: Mapping[str, str]) -> str:
    template, folded = HIDDEN["templates/thread-hard.md"], ids[plot.lesser[0].title]
    return fill(template, hunch=plot.fault.hunch, scope=plot.fault.scope, folded=folded)


def _other_tickets(draw: Draw, plot: Plot, ids: Mapping[str, str]) -> dict[str, str]:
    tickets = list(_TRACKER["others"])
    for fault in LESSER:
        status, reply = ("open", fault.live) if fault in plot.lesser else ("closed", fault.cured)
        told = {"title": fault.title, "story": fault.story}
        tickets.append({**told, "status": status, "reply": reply})
    return {
        f"tickets/{ids[ticket['title']]}.md": fill(
            HIDDEN["templates/ticket.md"],
            ticket=ids[ticket["title"]],
            reporter=draw.choice(_REPORTERS),
            **ticket,
        )
        for ticket in tickets
    }


def _block(lines: Iterable[str]) -> str:
    return indent("\n".join(lines), "    ")
