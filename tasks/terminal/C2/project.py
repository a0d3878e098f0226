"""The migration as it was planned: its steps, waves, teams and calendar."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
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
    called: Sequence[str] = ()


class Wave(NamedTuple):
    name: str
    region: str
    ticket: str
    cluster: str
    driver: str
    settings: Mapping[str, int]


class Team(NamedTuple):
    lead: str
    deputy: str
    leave: Sequence[date]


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
        name: Team(next(people), next(people), days[draw.integer(0, len(days) - 3) :][:3])
        for name in sorted({step.team for step in steps})
    }
    count = 10 if hard else 4
    clusters = draw.sample(range(1, 10), count // 2)
    waves = [
        Wave(
            name,
            region,
            f"MIG-{ticket}",
            f"db{clusters[place // 2]}",
            next(people),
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
