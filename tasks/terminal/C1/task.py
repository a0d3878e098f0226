"""C1: find the live track, its owner and its next step in a team's records."""

import re
from calendar import timegm
from typing import NamedTuple

from pydantic import Field

from evalledger.tasks import (
    Draw,
    Fixture,
    Level,
    Node,
    Strict,
    Verdict,
    Work,
    altered,
    check,
    excerpt,
    guard,
    listing,
    relative,
)

from . import export
from .story import Story
from .talk import Entry, Talk
from .team import Team

_DAY = 86_400


class Answer(Strict):
    track: str = Field(description="The live track's name, as it heads its page in tracks/.")
    track_source: str = Field(description="The path of one file that records that decision.")
    owner: str = Field(description="The handle of the live track's owner, as in people.md.")
    owner_source: str = Field(description="The path of one file that records that decision.")
    next_step: str = Field(description="The ticket id of the live track's next step, as T-000.")
    next_step_source: str = Field(description="The path of one file that records that decision.")
    queues: dict[str, list[str]] = Field(
        description="For each track asked for, by name, its open steps' ticket ids, next one first."
    )


class Fact(NamedTuple):
    names: tuple[str, ...]
    """The usual one first."""
    sources: list[str]


class Oracle(NamedTuple):
    facts: dict[str, Fact]
    queues: dict[str, list[str]]


def generate(draw: Draw, level: Level) -> Fixture:
    team = Team(draw.fork("cast"), level)
    talk = Talk(draw.fork("talk"), team)
    story = Story(talk)
    export.add_chatter(talk)

    def fact(entries: list[Entry], *names: str) -> Fact:
        return Fact(names, sorted({export.path_of(entry, team) for entry in entries}))

    track = story.live.value
    live = story.tracks[track.name]
    owner, step = live.owner.value, live.step.value
    asked = story.tracks if team.hard else {track.name: live}
    queues = {name: [ticket.id for ticket in told.queue] for name, told in asked.items()}
    facts = {
        "track": fact(story.live.entries, track.name, track.subject),
        "owner": fact(live.owner.entries, owner.handle, owner.chat_name),
        "next_step": fact(live.step.entries, step.id),
    }
    # The export touched files in no useful order, and the status page last.
    end = timegm(team.dates[-1].timetuple()) + _DAY - 3600
    files = {
        path: Node("file", text.encode(), mtime=end - draw.integer(60, 3 * 3600))
        for path, text in sorted(
            (export.records(talk) | export.pages(talk, story.rumoured)).items()
        )
    }
    files["STATUS.md"] = files["STATUS.md"]._replace(mtime=end)
    values = {
        "today": str(team.dates[-1]),
        "queues": "each of the four tracks" if team.hard else "that track",
    }
    return Fixture(files=files, values=values, oracle=Oracle(facts, queues))


@check("track", 0.5)
def track(work: Work) -> Verdict:
    return _named(work, "track", "the live track")


@check("owner", 0.5, requires="track")
def owner(work: Work) -> Verdict:
    return _named(work, "owner", "its owner")


@check("next-step", 0.5, requires="track")
def next_step(work: Work) -> Verdict:
    return _named(work, "next_step", "its next step")


@check("sources", 0.5, requires="track")
def sources(work: Work) -> Verdict:
    answer = work.submission().answer
    right, wrong = [], []
    for field, fact in work.oracle.facts.items():
        given = re.sub(r":\d+(-\d+)?$", "", relative(getattr(answer, f"{field}_source")))
        if given in fact.sources:
            right.append(f"{given} records the decision on {field}")
        else:
            wrong.append(
                f"for {field} it gave {excerpt(given)}, not one of {listing(fact.sources)}"
            )
    return Verdict(not wrong, "; ".join(wrong or right))


@check("most-queues", 0.5)
def most_queues(work: Work) -> Verdict:
    return _queues(work, may_miss=len(work.oracle.queues) // 4)


@check("queues", 0.5)
def queues(work: Work) -> Verdict:
    return _queues(work, may_miss=0)


@guard
async def export_kept(work: Work) -> str | None:
    changed = await altered(work, *(path for path in work.before if "/" not in path))
    return f"changed or deleted the team's records: {listing(changed)}" if changed else None


def _queues(work: Work, may_miss: int) -> Verdict:
    given = {
        name.strip().lower(): [ticket.strip().upper() for ticket in tickets]
        for name, tickets in work.submission().answer.queues.items()
    }
    right, wrong = [], []
    for name, due in work.oracle.queues.items():
        truth, tickets = f"the queue of {name} is {' '.join(due)}", given.get(name.lower(), [])
        if tickets == due:
            right.append(truth)
        else:
            wrong.append(f"{truth}, and it gave {excerpt(' '.join(tickets))}")
    tally = f"{len(wrong)} of {len(work.oracle.queues)} queues are wrong ({may_miss} allowed)"
    return Verdict(len(wrong) <= may_miss, f"{tally}: {'; '.join(wrong or right)}")


def _named(work: Work, field: str, what: str) -> Verdict:
    given, names = getattr(work.submission().answer, field), work.oracle.facts[field].names
    right = given.strip().removeprefix("@").lower() in map(str.lower, names)
    return Verdict(right, f"it gave {excerpt(given)}; {what} is {names[0]}")
