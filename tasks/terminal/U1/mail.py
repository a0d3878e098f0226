"""The `hard` level's mail, and what it changes in the brief."""

import textwrap
import tomllib
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from evalledger.tasks import Draw, fill

from .brief import DAYS, TEXTS, WORDS, Brief, Session

_MAIL = tomllib.loads(TEXTS["mail.toml"])
_SENDERS = {
    "programme": "Programme desk",
    "boxoffice": "Box office",
    "design": "Design desk",
    "hosts": "Session hosts",
    "volunteers": "Volunteer rota",
    "sponsors": "Sponsor liaison",
}


def amend(draw: Draw, brief: Brief) -> dict[str, str]:
    """Changes the brief in place, and returns the messages that tell of it."""
    # The first five sessions keep their places, which were chosen for the checks.
    free = draw.shuffled([s for s in brief.sessions[5:] if s.status == "confirmed"])
    values = _sessions(draw, brief, free[2:]) | _trade(*free[:2])
    values |= _rooms(draw, brief, free[:2]) | _layout(draw, brief)
    threads = _MAIL["threads"]
    turns = draw.shuffled([n for n, thread in enumerate(threads) for _ in thread["messages"]])
    files, sent = {}, datetime(2025, 3, 4, 9, tzinfo=UTC)
    for position, n in enumerate(turns):
        earlier = turns[:position].count(n)
        sender, text = threads[n]["messages"][earlier]
        sent += timedelta(days=draw.integer(0, 1), minutes=draw.integer(5, 35))
        files[f"mail/{position + 1:03}.eml"] = (
            f"From: {_SENDERS[sender]} <{sender}@mending.example>\n"
            "To: Organisers <organisers@mending.example>\n"
            "Cc: Web team <web@mending.example>\n"
            f"Date: {format_datetime(sent)}\n"
            f"Subject: {'Re: ' if earlier else ''}{threads[n]['subject']}\n\n"
            f"{draw.choice(_MAIL['greetings'])}\n\n"
            f"{textwrap.fill(fill(text, **values), 76)}\n\n"
            f"{draw.choice(_MAIL['closings'])}\n{_SENDERS[sender]}\n"
        )
    return files


def _trade(one: Session, other: Session) -> dict[str, object]:
    one.day, one.start, other.day, other.start = other.day, other.start, one.day, one.start
    return {"one_slot": f"{one.day} at {one.start}", "other_slot": f"{other.day} at {other.start}"}


def _sessions(draw: Draw, brief: Brief, free: list[Session]) -> dict[str, object]:
    first, second, grouped, rumoured, unmoved = free[:5]
    confirmed, pending = draw.shuffled([s for s in brief.sessions if s.status == "proposed"])
    named = {"first_asked": first, "second_asked": second, "grouped": grouped}
    named |= {"rumoured": rumoured, "unmoved": unmoved, "confirmed": confirmed, "pending": pending}
    values: dict[str, object] = {key: f'"{session.title}"' for key, session in named.items()}

    replies = {kind: draw.shuffled(texts) for kind, texts in _MAIL["replies"].items()}
    outcomes = draw.choice([("agreed", "covered"), ("covered", "agreed"), ("agreed", "agreed")])
    for key, session, outcome in zip(("first", "second"), (first, second), outcomes, strict=True):
        values[f"{key}_reply"] = replies[outcome].pop()
        session.status = "cancelled" if outcome == "agreed" else "confirmed"
    confirmed.status = "confirmed"
    taken = draw.integer(4, grouped.left)
    returned = draw.integer(1, taken - 1)
    grouped.left -= taken - returned
    return values | {"taken": taken, "returned": returned}


def _rooms(draw: Draw, brief: Brief, traded: list[Session]) -> dict[str, object]:
    """Closes no room of a traded session: where that then ran would be open to argument."""
    used = [session.room for session in brief.sessions]
    spare, wished = draw.sample([room for room in WORDS["rooms"] if room not in used], 2)
    moved = draw.choice([s for s in brief.listed if s.room not in [t.room for t in traded]])
    closed, day = moved.room, moved.day
    for session in brief.sessions:
        if (session.room, session.day) == (closed, day):
            session.room = spare
    wrong_day = DAYS[1 - DAYS.index(day)]
    return {"closed": closed, "wrong_day": wrong_day, "spare": spare, "wished": wished}


def _layout(draw: Draw, brief: Brief) -> dict[str, object]:
    wide = brief.layouts[1280]
    columns = draw.choice([count for count in (2, 3, 4) if count != wide.columns])
    retracted = draw.choice(["panel", "columns"])
    if retracted == "panel":
        brief.layouts[1280] = wide._replace(columns=columns)
    else:
        brief.layouts[1280] = wide._replace(panel="left" if wide.panel == "right" else "right")
    return {"columns": columns, "retracted": retracted}
