"""Buries the story in everyday talk, and writes it all out as files."""

from collections import defaultdict

from evalledger.tasks import fill, texts

from .talk import CHATTER, Entry, Place, Talk
from .team import CHANNELS, HIDDEN, MAIL_SUBJECTS, STEP_BODIES, Team, Track

_PAGES = texts(HIDDEN / "pages")


def add_chatter(talk: Talk) -> None:
    draw, team = talk.draw, talk.team

    def remark(day: int, place: Place, count: int, kind: str = "work") -> None:
        for who in draw.sample(team.present(day), count):
            talk.add(day, who, place, talk.padded(talk.words(CHATTER[kind], who)))

    for day in team.days:
        remark(day, Place("standups"), draw.integer(4, 7))
        remark(day, Place("mail"), int(draw.integer(0, 2) == 0))
        for channel in (Place("chat", name) for name in CHANNELS):
            remark(day, channel, draw.integer(3, 7))
            pair = draw.sample(team.present(day), 2)
            if not any((day, who, channel) in talk.entries for who in pair):
                # In one minute, or a proposal could fall between them and seem to be answered.
                minute = draw.integer(8 * 60, 18 * 60)
                for who, line in zip(pair, draw.choice(CHATTER["exchanges"]), strict=True):
                    talk.add(day, who, channel, talk.words([line], who), minute)
        if draw.integer(0, 3) == 0:
            who = draw.choice([team.in_charge(day), *team.engineers[:3]])
            talk.add(
                day, who, Place("notes", who.handle), talk.padded(talk.words(CHATTER["work"], who))
            )
    for ticket in (*team.chores, *(step for track in team.tracks for step in track.steps)):
        for _ in range(draw.integer(1, 4)):
            day = draw.choice(team.days[: talk.closed.get(ticket)])
            remark(day, Place("tickets", ticket.id), 1, "progress")


def path_of(entry: Entry, team: Team) -> str:
    (folder, name), date = entry.place, team.dates[entry.day]
    match folder:
        case "chat":
            return f"chat/{name}/{team.dates[entry.day - entry.day % 5]}-week.log"
        case "mail":
            return f"mail/{date}-{entry.id}.eml"
        case "tickets":
            return f"tickets/{name}.md"
        case "notes":
            return f"notes/{name}/{date}.md"
    return f"standups/{date}.md"


def records(talk: Talk) -> dict[str, str]:
    team = talk.team
    lines = defaultdict[str, list[str]](list)
    for ticket in (team.planning, team.staffing, *team.chores):
        lines[f"tickets/{ticket.id}.md"] = [f"# {ticket.id}: {ticket.title}", "", "## Comments", ""]
    for track in team.tracks:
        for step in track.steps:
            title = f"# {step.id}: {step.title.capitalize()} for {track.name}"
            body = talk.draw.choice(STEP_BODIES)
            lines[f"tickets/{step.id}.md"] = [title, "", body, "", "## Comments", ""]
    for entry in sorted(talk.entries.values(), key=lambda entry: (entry.day, entry.minute)):
        file = lines[path_of(entry, team)]
        file += _written(talk, entry, first=not file)
    return {path: "\n".join(file) + "\n" for path, file in lines.items()}


def _written(talk: Talk, entry: Entry, first: bool) -> list[str]:
    date, who = talk.team.dates[entry.day], entry.who
    time = f"{date} {entry.minute // 60:02}:{entry.minute % 60:02}"
    match entry.place.folder:
        case "chat":
            return [f"{time} {entry.id} <{talk.team.chat_name(who, entry.day)}> {entry.text}"]
        case "mail":
            return [
                f"From: {who.handle}@team.example",
                "To: everyone@team.example",
                f"Date: {time}",
                f"Message-Id: {entry.id}",
                f"Subject: {talk.draw.choice(MAIL_SUBJECTS)}",
                "",
                entry.text,
            ]
        case "tickets":
            return [f"- {date} {who.handle}: {entry.text}"]
        case "notes":
            return [f"# Notes and drafts, {date}", "", entry.text]
    heading = [f"# Stand-up, {date}", "", "As spoken, from the recording.", ""] if first else []
    return [*heading, f"- {who.handle}: {entry.text}"]


def pages(talk: Talk, rumoured: Track) -> dict[str, str]:
    team, draw = talk.team, talk.draw
    rows = (f"| {' | '.join(person)} |\n" for person in sorted(team.people))
    written = {
        "README.md": fill(_PAGES["README.md"], kickoff=team.dates[0], first=team.tracks[0].name),
        "people.md": "# People\n\n| handle | in chat now | job |\n|---|---|---|\n" + "".join(rows),
        "STATUS.md": fill(
            _PAGES["STATUS.md"],
            keeper=draw.choice(team.engineers).handle,
            track=rumoured.name,
            owner=rumoured.first_owner.handle,
            step=draw.choice(rumoured.steps).id,
        ),
    }
    for track in team.tracks:
        steps = (f"{n}. {step.id}: {step.title}" for n, step in enumerate(track.steps, 1))
        written[f"tracks/{track.name.lower()}.md"] = fill(
            _PAGES["track.md"],
            name=track.name,
            subject=track.subject,
            purpose=track.purpose,
            owner=track.first_owner.handle,
            steps="\n".join(steps),
        )
    return written
