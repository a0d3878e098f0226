"""The ways in which a matter gets settled, or only seems to."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .talk import Entry, Place, Talk
from .team import Person, Ticket

# By name, how many days each takes.
SETTLING = {"decided": 1, "approved": 2, "upheld": 3, "reinstated": 4, "met": 3, "reopened": 4}
FEINTS = {
    "asserted": 1,
    "reported": 1,
    "mused": 1,
    "drafted": 1,
    "ignored": 1,
    "usurped": 1,
    "refused": 2,
    "seconded": 2,
    "finished": 2,
    "withdrawn": 3,
    "interim": 4,
    "missed": 3,
}
LENGTHS = SETTLING | FEINTS


class Motion(NamedTuple):
    clause: str
    decider: Callable[[int], Person]
    """Who has the say on a day."""
    pretenders: Sequence[Person]
    """Those who have it on other days."""
    named: Person | None = None
    """Who is spoken of in the clause, and so does not speak it."""
    thread: Ticket | None = None
    """The ticket on which it would be in order to discuss it."""
    ticket: Ticket | None = None


def play(talk: Talk, move: str, motion: Motion, days: Sequence[int]) -> list[Entry]:
    """What was said, in order."""
    draw, team, first, last = talk.draw, talk.team, days[0], days[-1]
    clause, decider = motion.clause, motion.decider
    silent = decider(first), motion.named
    bystanders = [person for person in (*team.engineers, *team.seniors) if person not in silent]
    proposer, other = draw.sample(bystanders, 2)

    def opening(who: Person, act: str, place: Place | None = None, **slots: str) -> Entry:
        return talk.say(first, who, act, None, place, motion.thread, clause=clause, **slots)

    def answered(*acts: str) -> list[Entry]:
        said = [opening(proposer, "propose")]
        for day, act in zip(days[1:], acts, strict=False):
            said.append(talk.say(day, decider(day), act, said[-1], None, motion.thread))
        return said

    match move:
        case "decided":
            return [opening(decider(first), "decide")]
        case "approved":
            return answered("approve")
        case "refused":
            return answered("refuse")
        case "ignored":
            return answered()
        case "withdrawn":
            return answered("approve", "withdraw")
        case "interim":
            # The third day is left free, for the one appointed to use their say.
            return play(talk, "withdrawn", motion, [*days[:2], last])
        case "reinstated":
            return answered("approve", "withdraw", "withdraw")
        case "upheld":
            said = answered("approve")
            who, act = draw.choice([(other, "withdraw"), (decider(last), "doubt")])
            attempt = talk.say(last, who, act, said[-1])
            return [*said, attempt] if act == "doubt" else said
        case "seconded":
            said = answered()
            return [*said, talk.say(last, other, "approve", said[0])]
        case "met" | "missed":
            chore = draw.choice([chore for chore in team.chores if chore not in talk.closed])
            closing, deadline = (days[1], last) if move == "met" else (last, days[1])
            terms = opening(decider(first), "condition", ticket=chore.id, date=talk.date(deadline))
            return [terms, talk.mark(closing, chore, "close")]
        case "finished":
            assert motion.ticket
            return [opening(decider(first), "decide"), talk.mark(last, motion.ticket, "close")]
        case "reopened":
            assert motion.ticket
            said = answered("approve")
            talk.mark(days[2], motion.ticket, "close")
            return [*said, talk.mark(last, motion.ticket, "reopen")]
        case "asserted":
            return [opening(draw.choice([*team.seniors, other]), "decide")]
        case "usurped":
            pretenders = [person for person in motion.pretenders if person not in silent]
            return [opening(draw.choice(pretenders or [other]), "decide")]
        case "reported":
            return [opening(other, "report", decider=talk.person(decider(first)))]
        case "mused":
            return [opening(decider(first), "muse")]
        case "drafted":
            desk = Place("notes", decider(first).handle)
            taken = (first, decider(first), desk) in talk.entries
            return [] if taken else [opening(decider(first), "decide", desk)]
    raise ValueError(move)
