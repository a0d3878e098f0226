"""The people, tracks, tickets and calendar of one seed."""

import tomllib
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from evalledger.tasks import Draw, Level

HIDDEN = Path(__file__).with_name("hidden")


def table(name: str) -> dict[str, Any]:
    return tomllib.loads((HIDDEN / f"{name}.toml").read_text("utf-8"))


_POOLS = table("team")
CHANNELS: list[str] = _POOLS["channels"]
MAIL_SUBJECTS: list[str] = _POOLS["mail_subjects"]
STEP_BODIES: list[str] = _POOLS["step_bodies"]
THINGS: list[str] = _POOLS["things"]


class Person(NamedTuple):
    handle: str
    chat_name: str
    job: str


class Ticket(NamedTuple):
    id: str
    title: str


class Track(NamedTuple):
    name: str
    subject: str
    purpose: str
    first_owner: Person
    steps: list[Ticket]


class Cover(NamedTuple):
    """A stand-in's working days, as first announced and as they turned out."""

    person: Person
    announced: range
    actual: range


class Renaming(NamedTuple):
    former: str
    day: int


class Team:
    def __init__(self, draw: Draw, level: Level) -> None:
        self.hard = level == "hard"
        monday = date(2026, 1, 5) + timedelta(weeks=draw.integer(0, 30))
        self.days = range(80 if self.hard else 50)
        self.dates = [monday + timedelta(weeks=day // 5, days=day % 5) for day in self.days]

        jobs = _POOLS["jobs"]
        handles = draw.sample(_POOLS["handles"], len(jobs))
        chat_names = draw.shuffled(_POOLS["chat_names"]) if self.hard else handles
        self.people = list(map(Person, handles, chat_names, jobs))
        self.lead, self.stand_ins = self.people[0], self.people[1:3]
        self.seniors, self.engineers = self.people[3:5], self.people[5:]

        self._numbers = draw.sample(range(100, 1000), 140)
        names, subjects = draw.sample(_POOLS["codenames"], 4), draw.sample(_POOLS["subjects"], 4)
        steps = 14 if self.hard else 10
        self.tracks = [
            Track(name, subject, purpose, owner, self._tickets(draw.sample(_POOLS["steps"], steps)))
            for name, (subject, purpose), owner in zip(
                names, subjects, draw.sample(self.engineers, 4), strict=True
            )
        ]
        self.planning, self.staffing = self._tickets(_POOLS["threads"])
        chores = [f"{verb} {thing}" for verb in _POOLS["chores"] for thing in THINGS]
        self.chores = self._tickets(draw.sample(chores, 60 if self.hard else 12))

        start = draw.integer(36, 41)
        extended, shortened = draw.shuffled(self.stand_ins)
        covers = [
            Cover(extended, range(start, start + 4), range(start, start + 10)),
            Cover(shortened, range(start + 17, start + 27), range(start + 17, start + 21)),
        ]
        self.covers = covers if self.hard else []

        renamed = [extended, *draw.sample(self.engineers, 5)]
        self.renamings = {
            person: Renaming(name, draw.integer(52, 72))
            for person, name in zip(renamed, chat_names[len(jobs) :], strict=False)
        }

    def chat_name(self, person: Person, day: int) -> str:
        renaming = self.renamings.get(person)
        return renaming.former if renaming and day < renaming.day else person.chat_name

    def in_charge(self, day: int) -> Person:
        return next((cover.person for cover in self.covers if day in cover.actual), self.lead)

    def present(self, day: int) -> list[Person]:
        return self.people if self.in_charge(day) == self.lead else self.people[1:]

    def _tickets(self, titles: list[str]) -> list[Ticket]:
        return [Ticket(f"T-{self._numbers.pop()}", title) for title in titles]
