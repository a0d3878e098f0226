"""The policy's text, its amendments, the register of projects and the requests for exemptions."""

from datetime import date, timedelta
from itertools import product
from typing import Any

from evalledger.tasks import Draw, fill

from .estate import LIMIT_DAYS, Estate
from .policy import CLEANED_TIERS, KINDS, Limits, Project
from .wording import STORIES, TEXTS, WAYS, WORDS


def policy(draw: Draw, today: date, amended: bool) -> tuple[dict[str, str], Limits]:
    """Its files, and the limits in force."""
    printed = {cell: draw.choice(LIMIT_DAYS) for cell in product(KINDS, CLEANED_TIERS)}
    rows = (f"| {kind} | {printed[kind, 'sandbox']} | {printed[kind, 'ci']} |" for kind in KINDS)
    files = {"POLICY.md": fill(TEXTS["POLICY.md"], limits="\n".join(rows))}
    limits, cells = dict(printed), iter(draw.shuffled(list(printed)))
    motives = {kind: iter(draw.shuffled(WORDS[kind])) for kind in ("shorter", "longer", "repeals")}

    def amend(tabled: int, effective: int, motive: str, change: str, decision: str) -> None:
        number = len(files)
        files[f"amendments/{number:02}.md"] = fill(
            TEXTS["amendment.md"],
            number=number,
            tabled=today + timedelta(tabled),
            effective=today + timedelta(effective),
            motive=next(motives[motive]),
            change=change,
            decision=draw.choice(WORDS[decision]),
        )

    def propose(cell: tuple[str, str], tabled: int, effective: int, decision: str) -> int:
        days = draw.choice([d for d in LIMIT_DAYS if d not in (printed[cell], limits[cell])])
        change = f"The limit for {cell[0]}s in {cell[1]} projects becomes {days} days."
        amend(tabled, effective, "shorter" if days < printed[cell] else "longer", change, decision)
        return days

    fates = ["rejected", "in force", "not yet", "repealed", "repeal fails", "overtaken"]
    repealed = {}
    for fate in draw.shuffled(fates) if amended else fates[:1]:
        cell, tabled = next(cells), -210 + 10 * len(files) + draw.integer(0, 4)
        effective = draw.integer(1, 30) if fate == "not yet" else draw.integer(-90, -61)
        days = propose(cell, tabled, effective, "rejected" if fate == "rejected" else "adopted")
        if fate in ("in force", "repeal fails", "overtaken"):
            limits[cell] = days
        if fate == "overtaken":
            propose(cell, tabled + 5, draw.integer(-120, -100), "adopted")
        elif fate in ("repealed", "repeal fails"):
            repealed[len(files) - 1] = "adopted" if fate == "repealed" else "rejected"
    for (number, decision), tabled in zip(repealed.items(), (-50, -30), strict=False):
        change = f"Amendment {number} is repealed, and the limit is again as it was."
        amend(tabled + draw.integer(0, 9), tabled + 20, "repeals", change, decision)
    return files, limits


def register(draw: Draw, estate: Estate) -> str:
    def merge(into: Project | None) -> tuple[str, str]:
        """Before any exemption was asked for, and before `into` was merged in its turn."""
        if not into:
            return "", ""
        days_ago = draw.integer(170, 230) if into.merged_into else draw.integer(100, 160)
        return into.name, str(estate.day(-days_ago))

    rows = [("project", "tier", "lead", "members", "merged_into", "merged_on")]
    rows += [
        (p.name, p.tier, p.lead, " ".join(p.members), *merge(p.merged_into))
        for p in estate.projects
    ]
    return "".join(",".join(row) + "\n" for row in rows)


def exemptions(draw: Draw, estate: Estate, hard: bool) -> tuple[dict[str, str], list[str]]:
    """Adds the resources that are asked for. Returns the requests' files, and the exempt ids."""
    names = [name for name, story in STORIES.items() if hard or story.get("standard")]
    names = draw.shuffled(names * 2 + draw.sample(names, 12) if hard else [*names, names[0]])
    # A request that is tied to another comes after it.
    later = [name for name in names if "tied" in STORIES[name]]
    names = [name for name in names if name not in later]
    for name in later:
        names.insert(draw.integer(names.index(STORIES[name]["tied"]) + 1, len(names)), name)
    numbers = sorted(draw.sample(range(100, 400), len(names)))
    ids = [f"EX-{number}" for number in numbers]
    files, exempt = {}, []
    for id, number, name in zip(ids, numbers, names, strict=True):
        story, opened = STORIES[name], number // 6 - 105
        tied = ids[names.index(story["tied"])] if "tied" in story else ""
        files[f"exemptions/{id}.md"], kept = _request(draw, estate, id, story, opened, tied, hard)
        exempt += kept
    return files, exempt


def _request(
    draw: Draw, estate: Estate, id: str, story: dict[str, Any], opened: int, tied: str, hard: bool
) -> tuple[str, list[str]]:
    replies = [reply.split() for reply in story["replies"]]
    needs_merge = any(speaker == "figurehead" for speaker, _ in replies)
    project = draw.choice([p for p in estate.cleaned if p.merged_into or not needs_merge])
    named = estate.stale(project, depth=draw.integer(1, 2))
    names_two = any("{{other}}" in WAYS[act][0] for _, act in replies)
    resources = {"named": named, "other": estate.stale(project) if names_two else named}
    if hard and draw.integer(1, 4) == 1:
        elsewhere = [p for p in estate.cleaned if p.home != project.home]
        estate.stale(draw.choice(elsewhere), name=named.name)

    requester, colleague = draw.sample(project.members, 2)
    speakers = {"requester": requester, "colleague": colleague}
    speakers |= {"lead": project.home.lead, "figurehead": project.lead}
    days = sorted(draw.sample(range(opened + 1, opened + 15), len(replies)))
    past, ahead = draw.integer(-20, -1), draw.integer(0, 40)
    values = {"past": estate.day(past), "ahead": estate.day(ahead), "tied": tied}
    values["other"] = resources["other"].name
    # A span is a day longer than it need be, so it does not matter whether its first day counts.
    said = [
        f"\n{estate.day(day)} {speakers[speaker]}: "
        + fill(draw.choice(WAYS[act]), too_few=past - day, enough=ahead - day + 1, **values)
        for day, (speaker, act) in zip(days, replies, strict=True)
    ]
    asks_more = ["requester", "ask-more"] in replies
    text = fill(
        TEXTS["request.md"],
        id=id,
        project=project.name,
        opened=estate.day(opened),
        requester=requester,
        name=named.name,
        asked=estate.day(past if story["asked"] == "past" else ahead + 9 * asks_more),
        need=draw.choice(WORDS["needs"]),
        replies="".join(said),
    )
    return text, [resources[which].id for which in story["keeps"]]
