"""The migration as it was planned: its steps, waves, teams and calendar."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from itertools import accumulate, pairwise
from typing import NamedTuple

from evalledger.tasks import Draw

from .wording import STEPS, WORDS

SETTINGS = range(2, 46)
_A_MONDAY = date(2031, 1, 6)
_WORKING_DAYS_SINCE = (1, 2, 3, 4, 7, 8, 9, 10)


class Step(NamedTuple):
    name: str
    team: str
    option: str
    about: str
    effect: str
    percent: int = 100
    called: Sequence[str] = ()


class Wave(NamedTuple):
    name: str
    region: str
    ticket: str
    cluster: str
    driver: str
    first_account: int
    last_account: int
    settings: Mapping[str, int]


class Team(NamedTuple):
    lead: str
    deputy: str
    booked: Sequence[date]
    """The lead's leave, as far as it was taken."""
    handed_back: Sequence[date]
    """The rest of it."""
    unbooked: Sequence[date]

    @property
    def off(self) -> list[date]:
        return [*self.booked, *self.unbooked]


class Project(NamedTuple):
    steps: Sequence[Step]
    pairs: Sequence[tuple[Wave, Wave]]
    """Two waves share a cluster."""
    teams: Mapping[str, Team]
    colleagues: Sequence[str]
    handover: date
    days: Sequence[date]
    """The working days between the handover and today."""

    @property
    def ours(self) -> Wave:
        return self.pairs[0][0]

    @property
    def waves(self) -> list[Wave]:
        return sorted((wave for pair in self.pairs for wave in pair), key=lambda wave: wave.name)

    @property
    def today(self) -> date:
        return self.days[-1] + timedelta(1)


def draw_project(draw: Draw, hard: bool) -> Project:
    middle = draw.sample(STEPS["middle"], len(STEPS["middle"]) if hard else 7)
    steps = [Step(**step) for step in (*STEPS["first"], *middle, *STEPS["last"])]
    handover = _A_MONDAY + timedelta(weeks=draw.integer(0, 90))
    days = [handover + timedelta(offset) for offset in _WORKING_DAYS_SINCE]
    people = iter(draw.shuffled(WORDS["handles"]))
    teams = {
        name: _team(draw, next(people), next(people), days, hard)
        for name in sorted({step.team for step in steps})
    }
    count = 40 if hard else 4
    clusters = draw.sample(range(1, 30), count // 2)
    starts = accumulate((draw.integer(900, 4000) for _ in range(count)), initial=10001)
    accounts = draw.shuffled([(first, after - 1) for first, after in pairwise(starts)])
    waves = [
        Wave(
            name,
            region,
            f"MIG-{ticket}",
            f"db{clusters[place // 2]}",
            next(people),
            *accounts[place],
            {step.name: draw.choice(SETTINGS) for step in steps},
        )
        for place, name, region, ticket in zip(
            range(count),
            draw.sample(WORDS["waves"], count),
            draw.sample(WORDS["regions"], count),
            draw.sample(range(100, 300), count),
            strict=True,
        )
    ]
    colleagues = [*people, *(wave.driver for wave in waves[1:])]
    pairs = list(zip(waves[::2], waves[1::2], strict=True))
    return Project(steps, pairs, teams, colleagues, handover, days)


def _team(draw: Draw, lead: str, deputy: str, days: Sequence[date], hard: bool) -> Team:
    leave = days[draw.integer(0, len(days) - 3) :][:3]
    if not hard:
        return Team(lead, deputy, leave, [], [])
    return Team(
        lead, deputy, leave[:2], leave[2:], [draw.choice([d for d in days if d not in leave])]
    )
