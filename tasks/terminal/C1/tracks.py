"""Plays out one track's owners and its queue. No step is moved on twice."""

from collections.abc import Sequence

from .moves import SETTLING, Motion, play
from .plot import EASY, Plot, Settled
from .talk import WORDING, Talk
from .team import Person, Track


class TrackStory(Plot):
    def __init__(self, talk: Talk, track: Track) -> None:
        super().__init__(talk)
        self._track, self._unused = track, self.draw.shuffled(track.steps[1:])
        self._past: list[Person] = []
        self.owner, self.step = Settled(track.first_owner, []), Settled(track.steps[0], [])
        self.queue = list(track.steps)
        """The open steps."""
        matters, moves = zip(*self._agenda(), strict=True)
        plan = self._scheduled(moves, self.team.days[1:])
        for matter, (move, days) in zip(matters, plan, strict=True):
            if matter == "owner":
                self._appoint(move, days)
            else:
                self._pick(move, days, self.owner.value)

    def _agenda(self) -> list[tuple[str, str]]:
        """The moves on its owner and on its queue, interleaved."""
        draw, hard = self.draw, self.team.hard
        owner = [draw.choice(EASY), *self._feints(hard), *self._settling()]
        owner += draw.shuffled(["interim" if hard else "withdrawn", *self._feints(1 + hard)])
        step = [draw.choice(EASY), *self._settling()]
        if hard:
            step = draw.shuffled([*step, *EASY, "reopened", "met", "refused", *self._feints(2)])
        step += draw.shuffled(["finished", "usurped", *["withdrawn"] * hard])
        turns = draw.shuffled(["owner"] * len(owner) + ["step"] * len(step))
        return [(turn, (owner if turn == "owner" else step).pop(0)) for turn in turns]

    def _appoint(self, move: str, days: Sequence[int]) -> None:
        talk, owner = self.talk, self.owner.value
        person = self.draw.choice([p for p in self.team.engineers if p not in (owner, *self._past)])
        clause = self._clause("owner", track=talk.track(self._track), person=talk.person(person))
        said = play(talk, move, self._for_the_lead(clause, person), days)
        if move in SETTLING:
            self._past.append(owner)
            self.owner = Settled(person, said)
        elif move == "interim":
            self._pick("decided", days[2:3], person)
            self._past.append(person)
        self.owner.note_return(move, said)

    def _pick(self, move: str, days: Sequence[int], owner: Person) -> None:
        talk, draw, ticket = self.talk, self.draw, self._unused.pop()
        step, witness = talk.step(self._track, ticket), None
        if self.team.hard and draw.integer(0, 1):
            # Neither the track nor the step is named, but only somebody's passing remark on it.
            witness = draw.choice([p for p in self.team.engineers if p != owner])
            remark = talk.say(max(0, days[0] - draw.integer(1, 4)), witness, "mention", step=step)
            step = talk.words(WORDING["references"]["step"], ref=talk.reference(remark, days[0]))
        clause, thread = self._clause("step", step=step), None if witness else ticket
        motion = Motion(clause, lambda day: owner, self._past, witness, thread, ticket)
        said = play(talk, move, motion, days)
        if move in SETTLING:
            if draw.integer(0, 4 if self.team.hard else 1) == 0:
                talk.mark(days[-1], self.step.value, "close")
                self.queue.remove(self.step.value)
            self.queue.sort(key=lambda other: other != ticket)
            self.step = Settled(ticket, said)
        elif move == "finished":
            self.queue.remove(ticket)
        self.step.note_return(move, said)
