"""Who said what, where and when, and the words that they said it in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evalledger.tasks import Draw, fill

from .team import CHANNELS, THINGS, Person, Team, Ticket, Track, table

WORDING, CHATTER = table("wording"), table("chatter")
_CHOICE = re.compile(r"\[([^]]*)\]")
_SLOT = re.compile(r"\{\{(\w+)\}\}")
# Spelled out, because strftime follows the locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday"


class Place(NamedTuple):
    folder: str
    name: str = ""


class Entry(NamedTuple):
    day: int
    who: Person
    place: Place
    text: str
    id: str
    minute: int


class Talk:
    """Nobody speaks twice in a place on a day, so a reference by those three fits one entry."""

    def __init__(self, draw: Draw, team: Team) -> None:
        self.draw, self.team = draw, team
        self.entries: dict[tuple[int, Person, Place], Entry] = {}
        self.closed: dict[Ticket, int] = {}
        """The day on which each was first closed."""
        self._ids: set[int] = set()

    def add(self, day: int, who: Person, place: Place, text: str, minute: int = 0) -> Entry:
        """If they have already spoken there that day, that entry stands instead."""
        while (number := self.draw.integer(10_000, 99_999)) in self._ids:
            pass
        self._ids.add(number)
        minute = minute or self.draw.integer(8 * 60, 18 * 60)
        entry = Entry(day, who, place, text, f"m{number}", minute)
        return self.entries.setdefault((day, who, place), entry)

    def say(
        self,
        day: int,
        who: Person,
        act: str,
        about: Entry | None = None,
        place: Place | None = None,
        thread: Ticket | None = None,
        **slots: str,
    ) -> Entry:
        """Without a `place` it may be said anywhere, but on no ticket other than `thread`."""
        if about:
            slots["ref"] = self.reference(about, day, who)
        text = self.padded(self.words(WORDING["frames"][act], who, **slots))
        place = place or self._free_place(day, who, thread)
        assert (day, who, place) not in self.entries
        return self.add(day, who, place, text)

    def mark(self, day: int, ticket: Ticket, act: str) -> Entry:
        """Closes or reopens a ticket."""
        self.closed.setdefault(ticket, day)
        who = self.draw.choice(self.team.engineers)
        return self.say(day, who, act, place=Place("tickets", ticket.id))

    def words(
        self, templates: Sequence[str], speaker: Person | None = None, /, **slots: str
    ) -> str:
        """One of the templates. Slots that are not given are filled at random."""
        text = _CHOICE.sub(
            lambda choice: self.draw.choice(choice[1].split("|")), self.draw.choice(templates)
        )
        if names := [name for name in _SLOT.findall(text) if name not in slots]:
            tracks = self.draw.sample(self.team.tracks, 2)
            slots |= {name: self._any(name, speaker, *tracks) for name in names}
        return fill(text, **slots)

    def padded(self, text: str) -> str:
        if text.startswith("the "):
            text = f"T{text[1:]}"
        opener = [self.draw.choice(CHATTER["openers"])] if self.draw.integer(0, 5) == 0 else []
        closer = [self.draw.choice(CHATTER["closers"])] if self.draw.integer(0, 5) == 0 else []
        return " ".join([*opener, text, *closer])

    def person(self, person: Person) -> str:
        if person in self.team.renamings:
            return person.handle
        return self.draw.choice([person.handle, person.chat_name])

    def track(self, track: Track) -> str:
        return self.draw.choice([track.name, track.subject])

    def step(self, track: Track, step: Ticket) -> str:
        return self.draw.choice([step.id, f"the {step.title} for {self.track(track)}"])

    def date(self, day: int) -> str:
        date = self.team.dates[day]
        month = _MONTHS[date.month - 1]
        return self.draw.choice([f"{date.day} {month}", f"{month} {date.day}", str(date)])

    def _any(self, slot: str, speaker: Person | None, track: Track, other: Track) -> str:
        match slot:
            case "track" | "other":
                return self.track(track if slot == "track" else other)
            case "step":
                return self.step(track, self.draw.choice(track.steps))
            case "person":
                return self.person(
                    self.draw.choice([p for p in self.team.engineers if p != speaker])
                )
            case "thing":
                return self.draw.choice(THINGS)
        return str(self.draw.integer(3, 40))

    def _free_place(self, day: int, who: Person, thread: Ticket | None) -> Place:
        usual = [*(Place("chat", name) for name in CHANNELS), Place("mail")]
        usual += [Place("standups")] if who in self.team.present(day) else []
        places = [*usual, Place("tickets", thread.id)] if thread else usual
        free = [place for place in places if (day, who, place) not in self.entries]
        if not free:
            # Only on a freakishly busy day.
            spare = (Place("tickets", t.id) for t in (self.team.planning, *self.team.chores))
            return next(place for place in spare if (day, who, place) not in self.entries)
        return self.draw.choice(free)

    def reference(self, entry: Entry, day: int, speaker: Person | None = None) -> str:
        forms = WORDING["references"]
        if entry.place.folder in ("chat", "mail") and self.draw.integer(0, 3) == 0:
            return self.words(forms["id"], id=entry.id)
        when = f"on {self.date(entry.day)}"
        if self.team.hard and entry.day // 5 == day // 5:
            when = "yesterday" if day - entry.day == 1 else f"on {_WEEKDAYS[entry.day % 5]}"
        whose = "my" if entry.who == speaker else f"{self.person(entry.who)}'s"
        return self.words(forms[entry.place.folder], whose=whose, name=entry.place.name, when=when)
