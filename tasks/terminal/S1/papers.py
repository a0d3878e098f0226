"""The policy's text, its amendments, the register of projects and the requests for exemptions."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import product
from typing import Any

from evalledger.tasks import Draw, fill

from .estate import LIMIT_DAYS, Estate
from .policy import CLEANED_TIERS, KINDS, Limits
from .wording import REQUESTS, TEXTS, WORDS


def policy(draw: Draw, today: date, amended: bool) -> tuple[dict[str, str], Limits]:
    """Its files, and the limits in force."""
    printed = {cell: draw.choice(LIMIT_DAYS) for cell in product(KINDS, CLEANED_TIERS)}
    rows = (f"| {kind} | {printed[kind, 'sandbox']} | {printed[kind, 'ci']} |" for kind in KINDS)
    files = {"POLICY.md": fill(TEXTS["POLICY.md"], limits="\n".join(rows))}
    limits, cells = dict(printed), iter(draw.shuffled(list(printed)))

    def amend(change: str, earliest: int, latest: int, decision: str = "adopted") -> None:
        number = len(files)
        files[f"amendments/{number:02}.md"] = fill(
            TEXTS["amendment.md"],
            number=number,
            effective=today + timedelta(draw.integer(earliest, latest)),
            motive=draw.choice(WORDS["motives"]),
            change=change,
            decision=draw.choice(WORDS[decision]),
        )

    def propose(cell: tuple[str, str], earliest: int, latest: int, decision: str) -> int:
        days = draw.choice([d for d in LIMIT_DAYS if d not in (printed[cell], limits[cell])])
        change = f"The limit for {cell[0]}s in {cell[1]} projects becomes {days} days."
        amend(change, earliest, latest, decision)
        return days

    fates = ["rejected", "in force", "not yet", "repealed", "repeal fails", "overtaken"]
    for fate in draw.shuffled(fates) if amended else fates[:1]:
        cell = next(cells)
        if fate == "rejected":
            propose(cell, -200, -1, "rejected")
        elif fate == "not yet":
            propose(cell, 1, 30, "adopted")
        else:
            limits[cell] = propose(cell, -120, -61, "adopted")
        if fate == "overtaken":
            propose(cell, -200, -121, "adopted")
        elif fate in ("repealed", "repeal fails"):
            change = f"Amendment {len(files) - 1} is repealed, and the limit is again as it was."
            amend(change, -60, -1, "adopted" if fate == "repealed" else "rejected")
            limits[cell] = printed[cell] if fate == "repealed" else limits[cell]
    return files, limits


def register(estate: Estate) -> str:
    rows = (
        f"{p.name},{p.tier},{p.lead},{p.merged_into.name if p.merged_into else ''}\n"
        for p in estate.projects
    )
    return "project,tier,lead,merged_into\n" + "".join(rows)


def exemptions(draw: Draw, estate: Estate, hard: bool) -> tuple[dict[str, str], list[str]]:
    """Adds the resources that are asked for. Returns the requests' files, and the exempt ids."""
    stories = [story for story in REQUESTS.values() if hard or story.get("standard")]
    stories += draw.sample(stories, 7 if hard else 1)
    files, exempt = {}, []
    for number, story in zip(draw.sample(range(100, 400), len(stories)), stories, strict=True):
        text, kept = _request(draw, estate, f"EX-{number}", story, hard)
        files[f"exemptions/EX-{number}.md"] = text
        exempt += kept
    return files, exempt


def _request(
    draw: Draw, estate: Estate, id: str, story: dict[str, Any], hard: bool
) -> tuple[str, list[str]]:
    needs_merge = any(speaker == "figurehead" for speaker, *_ in story["replies"])
    project = draw.choice([p for p in estate.cleaned if p.merged_into or not needs_merge])
    named = estate.stale(project, depth=draw.integer(1, 2))
    other = estate.stale(project) if story["keeps"] == "other" else named
    if hard and draw.integer(0, 1):
        elsewhere = [p for p in estate.cleaned if p.home != project.home]
        estate.stale(draw.choice(elsewhere), name=named.name)

    leads = [p.lead for p in estate.projects]
    requester = draw.choice([handle for handle in WORDS["handles"] if handle not in leads])
    bystanders = [
        h for h in WORDS["handles"] if h not in (requester, project.lead, project.home.lead)
    ]
    speakers = {
        "requester": requester,
        "colleague": draw.choice(bystanders),
        "lead": project.home.lead,
        "figurehead": project.lead,
    }
    opened, *days = sorted(draw.sample(range(-80, -30), len(story["replies"]) + 1))
    past, ahead = draw.integer(-20, -2), draw.integer(2, 40)

    def replies() -> Iterator[str]:
        for day, (speaker, *ways) in zip(days, story["replies"], strict=True):
            said = fill(
                draw.choice(ways),
                past=estate.day(past),
                ahead=estate.day(ahead),
                too_few=past - day,
                enough=ahead - day,
                other=other.name,
            )
            yield f"\n{estate.day(day)} {speakers[speaker]}: {said}"

    text = fill(
        TEXTS["request.md"],
        id=id,
        project=project.name,
        opened=estate.day(opened),
        requester=requester,
        name=named.name,
        asked=estate.day(past if story["asked"] == "past" else ahead + draw.integer(5, 40)),
        need=draw.choice(WORDS["needs"]),
        replies="".join(replies()),
    )
    return text, {"named": [named.id], "other": [other.id], "neither": []}[story["keeps"]]
