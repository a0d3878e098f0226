"""Plays out each matter: it is settled a few times, and the rest only looks like a change.

The moves on one matter never overlap in time, so its last settling move is the one in force.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from .moves import LENGTHS, SETTLING, Motion, play
from .talk import WORDING, Entry, Talk
from .team import Person, Ticket, Track

T = TypeVar("T")

_EASY = ["decided", "approved"]
_KNOTTY = ["upheld", "reinstated", "met"]
_PLAIN_FEINTS = ["asserted", "reported", "mused", "drafted", "ignored", "refused"]
_KNOTTY_FEINTS = ["seconded", "missed", "usurped"]


class Settled(NamedTuple, Generic[T]):
    value: T
    entries: list[Entry]
    """Those that make the decision, and those that later bring it back."""


class Story:
    def __init__(self, talk: Talk) -> None:
        self.talk, self.team, self.draw = talk, talk.team, talk.draw
        self._covers()
        self.live, self.rumoured = self._live_track()
        outcomes = [self._track(track) for track in self.team.tracks]
        self.owner, self.step = outcomes[self.team.tracks.index(self.live.value)]
        self._odds_and_ends()

    def _covers(self) -> None:
        talk, lead = self.talk, self.team.lead
        for person, announced, actual in self.team.covers:
            first, last = talk.date(announced[0]), talk.date(announced[-1])
            day = announced[0] - self.draw.integer(1, 5)
            notice = talk.say(day, lead, "away", first=first, last=last, person=talk.person(person))
            day = min(announced[-1], actual[-1]) - 1
            talk.say(day, lead, "change", notice, last=talk.date(actual[-1]))

    def _live_track(self) -> tuple[Settled[Track], Track]:
        """Also the track that the loudest of the later talk is about."""
        draw, team = self.draw, self.team
        final, former, *others = draw.shuffled(team.tracks)
        # Later talk leaves one wrong track alone, or the right one would be the one not named.
        rivals = draw.sample([former, *others], 2)
        early, decisive, late = self._periods()

        current = team.tracks[0]
        moves = [draw.choice(_EASY), *self._feints(2), *self._settling(), *self._feints(1)]
        for move, days in self._scheduled(moves, early[:-4]):
            track = draw.choice([track for track in team.tracks if track != current])
            self._switch(move, track, days)
            current = track if move in SETTLING else current
        if current != former:
            self._switch("decided", former, [draw.choice(early[-4:])])

        ((move, days),) = self._scheduled(self._settling(), decisive)
        live = Settled(final, self._switch(move, final, days))
        moves = draw.shuffled(["withdrawn", "asserted", *self._feints(4 if team.hard else 2)])
        for move, days in self._scheduled(moves, late):
            _note_return(live, move, self._switch(move, draw.choice(rivals), days))
        if team.covers:
            person, announced, actual = team.covers[1]
            day = draw.choice(announced[len(actual) :])
            clause = self._clause("live", track=self.talk.track(rivals[1]))
            self.talk.say(day, person, "decide", clause=clause)
        return live, rivals[0]

    def _periods(self) -> tuple[range, range, range]:
        """Before the live track is last decided, the days for that, and after."""
        start, length = self.draw.integer(24, 30), 5
        if self.team.covers:
            _, announced, actual = self.team.covers[0]
            start = self.draw.choice([announced.stop, announced.stop, actual.stop])
            length = actual.stop - announced.stop
        days = self.team.days
        return days[1:start], days[start : start + length], days[start + length :]

    def _switch(self, move: str, track: Track, days: Sequence[int]) -> list[Entry]:
        clause = self._clause("live", track=self.talk.track(track))
        return play(self.talk, move, self._for_the_lead(clause), days)

    def _track(self, track: Track) -> tuple[Settled[Person], Settled[Ticket]]:
        """Parked tracks get as much of a story as the live one, so that it does not stand out."""
        draw, talk = self.draw, self.talk
        owner, step = Settled(track.first_owner, []), Settled(track.steps[0], [])
        past: list[Person] = []
        unused = draw.shuffled(track.steps[1:])
        matters, moves = zip(*self._agenda(), strict=True)
        plan = self._scheduled(moves, self.team.days[1:])
        for matter, (move, days) in zip(matters, plan, strict=True):
            if matter == "owner":
                fresh = [p for p in self.team.engineers if p not in (owner.value, *past)]
                person = draw.choice(fresh)
                clause = self._clause("owner", track=talk.track(track), person=talk.person(person))
                said = play(talk, move, self._for_the_lead(clause), days)
                if move in SETTLING:
                    past.append(owner.value)
                    owner = Settled(person, said)
                _note_return(owner, move, said)
            else:
                ticket = unused.pop()
                clause = self._clause("step", step=talk.step(track, ticket))
                said = play(talk, move, Motion(clause, _always(owner.value), past, ticket), days)
                if move in SETTLING:
                    if draw.integer(0, 1):
                        talk.mark(days[-1], step.value, "close")
                    step = Settled(ticket, said)
                _note_return(step, move, said)
        return owner, step

    def _agenda(self) -> list[tuple[str, str]]:
        """A track's moves on its owner and on its next step, interleaved."""
        draw, extra = self.draw, int(self.team.hard)
        owner = [draw.choice(_EASY), *self._feints(extra), *self._settling()]
        owner += draw.shuffled(["withdrawn", *self._feints(1 + extra)])
        step = [draw.choice(_EASY), *self._feints(extra), *self._settling("reopened")]
        step += draw.shuffled(["finished", "usurped", *["withdrawn"] * extra, *self._feints(extra)])
        turns = draw.shuffled(["owner"] * len(owner) + ["step"] * len(step))
        return [(turn, (owner if turn == "owner" else step).pop(0)) for turn in turns]

    def _odds_and_ends(self) -> None:
        """Trivial matters, so that most rulings are not about the tracks' fate."""
        moves = [*_EASY, "approved", "refused", "withdrawn", "ignored", "mused"]
        moves += [*_KNOTTY, "seconded"] if self.team.hard else []
        for template in self.draw.sample(WORDING["clauses"]["other"], 36 if self.team.hard else 20):
            start = self.draw.choice(self.team.days[:-10])
            period = self.team.days[start : start + 10]
            ((move, days),) = self._scheduled([self.draw.choice(moves)], period)
            play(self.talk, move, self._for_the_lead(self.talk.words([template])), days)

    def _settling(self, *more: str) -> list[str]:
        return [self.draw.choice([*_KNOTTY, *more] if self.team.hard else _EASY)]

    def _feints(self, count: int) -> list[str]:
        knotty = _KNOTTY_FEINTS * 2 if self.team.hard else []
        return self.draw.sample([*_PLAIN_FEINTS, *knotty], count)

    def _scheduled(self, moves: Sequence[str], period: range) -> Iterator[tuple[str, list[int]]]:
        days = sorted(self.draw.sample(period, sum(LENGTHS[move] for move in moves)))
        for move in moves:
            yield move, [days.pop(0) for _ in range(LENGTHS[move])]

    def _clause(self, matter: str, **slots: str) -> str:
        return self.talk.words(WORDING["clauses"][matter], **slots)

    def _for_the_lead(self, clause: str) -> Motion:
        return Motion(clause, self.team.in_charge, self.team.stand_ins)


def _always(person: Person) -> Callable[[int], Person]:
    return lambda day: person


def _note_return(standing: Settled[T], move: str, said: list[Entry]) -> None:
    """What undoes a later decision is also a fair source for the one that it brings back."""
    if move in ("withdrawn", "finished"):
        standing.entries.append(said[-1])
