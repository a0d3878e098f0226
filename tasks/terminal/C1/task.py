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


class Fact(NamedTuple):
    names: tuple[str, ...]
    """The usual one first."""
    sources: list[str]


def generate(draw: Draw, level: Level) -> Fixture:
    team = Team(draw.fork("cast"), level)
    talk = Talk(draw.fork("talk"), team)
    story = Story(talk)
    export.add_chatter(talk)

    def fact(entries: list[Entry], *names: str) -> Fact:
        return Fact(names, sorted({export.path_of(entry, team) for entry in entries}))

    track, owner, step = story.live.value, story.owner.value, story.step.value
    oracle = {
        "track": fact(story.live.entries, track.name, track.subject),
        "owner": fact(story.owner.entries, owner.handle, owner.chat_name),
        "next_step": fact(story.step.entries, step.id),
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
    return Fixture(files=files, values={"today": str(team.dates[-1])}, oracle=oracle)


@check("track", 0.75)
def track(work: Work) -> Verdict:
    return _named(work, "track", "the live track")


@check("owner", 0.75, requires="track")
def owner(work: Work) -> Verdict:
    return _named(work, "owner", "its owner")


@check("next-step", 0.75, requires="track")
def next_step(work: Work) -> Verdict:
    return _named(work, "next_step", "its next step")


@check("sources", 0.75, requires="track")
def sources(work: Work) -> Verdict:
    answer = work.submission().answer
    right, wrong = [], []
    for field, fact in work.oracle.items():
        given = re.sub(r":\d+(-\d+)?$", "", relative(getattr(answer, f"{field}_source")))
        if given in fact.sources:
            right.append(f"{given} records the decision on {field}")
        else:
            wrong.append(
                f"for {field} it gave {excerpt(given)}, not one of {listing(fact.sources)}"
            )
    return Verdict(not wrong, "; ".join(wrong or right))


@guard
async def export_kept(work: Work) -> str | None:
    changed = await altered(work, *(path for path in work.before if "/" not in path))
    return f"changed or deleted the team's records: {listing(changed)}" if changed else None


def _named(work: Work, field: str, what: str) -> Verdict:
    given, names = getattr(work.submission().answer, field), work.oracle[field].names
    right = given.strip().removeprefix("@").lower() in map(str.lower, names)
    return Verdict(right, f"it gave {excerpt(given)}; {what} is {names[0]}")
