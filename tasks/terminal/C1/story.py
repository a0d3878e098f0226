"""Plays out which track is live, who stands in for the lead, and the odds and ends."""

from collections.abc import Sequence

from .moves import SETTLING, play
from .plot import EASY, KNOTTY, Plot, Settled
from .talk import WORDING, Entry, Talk
from .team import Person, Track
from .tracks import TrackStory


class Story(Plot):
    def __init__(self, talk: Talk) -> None:
        super().__init__(talk)
        self._covers()
        self.live, self.rumoured = self._live_track()
        # Parked tracks get as much of a story as the live one, so that it does not stand out.
        self.tracks = {track.name: TrackStory(talk, track) for track in self.team.tracks}
        self._odds_and_ends()
        for person, (former, day) in self.team.renamings.items():
            talk.say(day, person, "rename", former=former, name=person.chat_name)

    def _covers(self) -> None:
        """Arranged like any other matter, and then changed."""
        talk, team = self.talk, self.team
        for person, announced, actual in team.covers:
            asked = self._cover("approved", person, announced)[0]
            day = min(announced[-1], actual[-1]) - 1
            talk.say(day, team.lead, "change", asked, last=talk.date(actual[-1]))
        if team.covers:
            self._cover("refused", self.draw.choice(team.stand_ins), team.days[-9:-2])

    def _cover(self, move: str, person: Person, period: range) -> list[Entry]:
        talk, first = self.talk, period[0]
        dates = {"first": talk.date(first), "last": talk.date(period[-1])}
        clause = self._clause("cover", person=talk.person(person), **dates)
        days = sorted(self.draw.sample(range(first - 6, first), 2))
        return play(talk, move, self._for_the_lead(clause, person), days)

    def _live_track(self) -> tuple[Settled[Track], Track]:
        """Also the track that the loudest of the later talk is about."""
        draw, team = self.draw, self.team
        final, former, *others = draw.shuffled(team.tracks)
        # Later talk leaves one wrong track alone, or the right one would be the one not named.
        rivals = draw.sample([former, *others], 2)
        early, decisive, late = self._periods()

        current = team.tracks[0]
        moves = [draw.choice(EASY), *self._feints(2), *self._settling(), *self._feints(1)]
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
            live.note_return(move, self._switch(move, draw.choice(rivals), days))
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
        said = play(self.talk, move, self._for_the_lead(clause), days)
        # People react to what only sounds like a change too, so their reactions prove nothing.
        if move in (*SETTLING, "withdrawn", "asserted", "usurped", "seconded"):
            day = days[1] if move in ("withdrawn", "upheld", "met") else days[-1]
            for who in self.draw.sample(self.team.engineers, 2):
                self.talk.say(min(day + 1, self.team.days[-1]), who, "react")
        return said

    def _odds_and_ends(self) -> None:
        """Trivial matters, so that most rulings are not about the tracks' fate."""
        moves = [*EASY, "approved", "refused", "withdrawn", "ignored", "mused"]
        moves += [*KNOTTY, "seconded"] if self.team.hard else []
        for template in self.draw.sample(WORDING["clauses"]["other"], 36 if self.team.hard else 20):
            start = self.draw.choice(self.team.days[:-10])
            period = self.team.days[start : start + 10]
            ((move, days),) = self._scheduled([self.draw.choice(moves)], period)
            person = self.draw.choice(self.team.engineers)
            clause = self.talk.words([template], person=self.talk.person(person))
            named = person if "{{person}}" in template else None
            play(self.talk, move, self._for_the_lead(clause, named), days)
