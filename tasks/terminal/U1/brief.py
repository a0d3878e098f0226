"""What a seed's page must be, and the brief and the export that say so."""

import csv
import io
import tomllib
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from evalledger.tasks import Draw, fill, texts

TEXTS = texts(Path(__file__).with_name("hidden"))
WORDS = tomllib.loads(TEXTS["words.toml"])
DAYS = ("Saturday", "Sunday")
WIDTHS = (360, 768, 1280)
PICTURE_RATIO = 4
_PANEL = {"below": "below the cards", "left": "left of the cards", "right": "right of the cards"}


@dataclass
class Session:
    title: str
    description: str
    topic: str
    audience: str
    day: str
    start: str
    room: str
    status: str
    capacity: int
    left: int

    @property
    def slot(self) -> str:
        return f"{self.day} {self.start}"


class Layout(NamedTuple):
    columns: int
    panel: str
    menu: bool


@dataclass
class Brief:
    hard: bool
    event: str
    labels: dict[str, str]
    links: list[str]
    notes: list[str]
    sessions: list[Session]
    layouts: dict[int, Layout]
    panel_width: int
    facet: str
    options: list[str]
    control: str
    """The role of the filter's controls."""
    most: int
    roomy: Session
    """It has more places left than one booking may take."""
    scarce: Session
    """It has fewer."""

    @property
    def listed(self) -> list[Session]:
        confirmed = (session for session in self.sessions if session.status == "confirmed")
        return sorted(confirmed, key=lambda session: session.slot)


def draw_brief(draw: Draw, hard: bool) -> Brief:
    most, facet = draw.integer(4, 6), draw.choice(["topic", "audience"])
    sessions = _sessions(draw, confirmed=14 if hard else 9)
    roomy, scarce, single, *full = sessions[:5]
    roomy.left, scarce.left, single.left = most + draw.integer(1, 2), draw.integer(2, most - 1), 1
    for session in full:
        session.left = 0
    single.description += f" {WORDS['contact']}"
    lists = {"alt": "alts", "programme": "programmes", "panel": "panels", "footer": "footers"}
    lists |= {"name": "names", "email": "emails", "places": "counts", "confirm": "confirms"}
    side = draw.choice(["left", "right"])
    middle = draw.choice([(2, "below"), (3, "below"), (1, side)])
    return Brief(
        hard=hard,
        event=f"{draw.choice(WORDS['places'])} {draw.choice(WORDS['events'])}",
        labels={label: draw.choice(WORDS[choices]) for label, choices in lists.items()},
        links=[draw.choice(choices) for choices in WORDS["links"]],
        notes=draw.sample(WORDS["notes"], 3),
        sessions=sessions,
        layouts={
            360: Layout(1, "below", menu=True),
            768: Layout(*middle, menu=draw.choice([True, False])),
            1280: Layout(draw.integer(2, 4), side, menu=False),
        },
        panel_width=draw.choice([240, 260, 280, 300]),
        facet=facet,
        options=draw.shuffled(list(WORDS["sessions" if facet == "topic" else "audiences"])),
        control=draw.choice(["button", "checkbox"]),
        most=most,
        roomy=roomy,
        scarce=scarce,
    )


def _sessions(draw: Draw, confirmed: int) -> list[Session]:
    """The confirmed ones come first, and cover every topic and audience. No two share a slot."""
    statuses = ["confirmed"] * confirmed + ["proposed", "proposed", "cancelled", "cancelled"]
    times = [f"{hour:02}:{minute}" for hour in range(9, 17) for minute in ("00", "30")]
    slots = draw.sample(list(product(DAYS, times)), len(statuses))
    pools = {topic: draw.shuffled(pool) for topic, pool in WORDS["sessions"].items()}
    topics, audiences = draw.shuffled(list(pools)), draw.shuffled(WORDS["audiences"])
    rooms = draw.sample(WORDS["rooms"], 4)
    sessions = []
    for n, (status, (day, start)) in enumerate(zip(statuses, slots, strict=True)):
        topic, audience, room = topics[n % 4], audiences[n % 3], rooms[n // 4 % 4]
        title, about = pools[topic].pop()
        capacity, left = draw.choice([12, 14, 16, 20]), draw.integer(5, 12)
        sessions.append(
            Session(title, about, topic, audience, day, start, room, status, capacity, left)
        )
    return sessions


def documents(draw: Draw, brief: Brief) -> dict[str, str]:
    extra = {name: text if brief.hard else "" for name, text in WORDS["hard"].items()}
    kind = "buttons" if brief.control == "button" else "checkboxes"
    text = fill(
        TEXTS["BRIEF.md"],
        **brief.labels,
        event=brief.event,
        since=extra["since"] and f"\n{extra['since']}",
        hide_full=extra["hide_full"],
        links=_quoted(brief.links),
        layout=_layout_rows(draw, brief),
        panel_width=brief.panel_width,
        facet=brief.facet,
        filter=fill(WORDS["filters"][kind], options=_quoted(brief.options)),
        most=brief.most,
    )
    notes = "\n".join(f"- {note}" for note in brief.notes)
    return {
        "BRIEF.md": text,
        "README.md": fill(TEXTS["README.md"], event=brief.event, mail=extra["mail"]),
        "content/copy.md": fill(TEXTS["copy.md"], notes=notes, footer=brief.labels["footer"]),
        "content/sessions.csv": _export(draw.shuffled(brief.sessions)),
    }


def _quoted(names: list[str]) -> str:
    *most, last = (f'"{name}"' for name in names)
    return f"{', '.join(most)} and {last}"


def _layout_rows(draw: Draw, brief: Brief) -> str:
    """On some seeds a range begins or ends at exactly a width that is tried."""
    middle, wide = draw.choice([(640, 1024), (768, 1100), (768, 1280)])
    ranges = [f"under {middle} px", f"{middle} to {wide - 1} px", f"{wide} px and over"]
    return "\n".join(
        f"| {span} | {columns} | {_PANEL[panel]} | {'menu' if menu else 'links'} |"
        for span, (columns, panel, menu) in zip(ranges, brief.layouts.values(), strict=True)
    )


def _export(sessions: list[Session]) -> str:
    columns = ["title", "topic", "audience", "day", "start", "room", "status", "capacity"]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*columns, "booked", "description"])
    for session in sessions:
        booked = session.capacity - session.left
        writer.writerow([*(getattr(session, c) for c in columns), booked, session.description])
    return text.getvalue()
