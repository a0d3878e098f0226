"""What was said and run, for every wave alike, so that nothing marks out ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from evalledger.tasks import Draw, fill

from .project import SETTINGS, Project, Step, Wave
from .wording import WAYS, WORDS

_MINUTES_A_DAY = 8 * 60
_Line = tuple[str, str, bool]
"""Who speaks, what they say, and whether it answers the line before."""


@dataclass(eq=False)
class Message:
    when: datetime
    place: str
    """A channel, or a wave's ticket."""
    author: str
    text: str
    parent: "Message | None" = None


class Job(NamedTuple):
    when: datetime
    wave: str
    step: str
    setting: int
    by: str
    env: str = "production"
    result: str = "ok"


class Request(NamedTuple):
    about: str
    outcome: str
    closed: datetime


class Events:
    def __init__(self, draw: Draw, project: Project, hard: bool) -> None:
        self._draw, self._project, self._hard = draw, project, hard
        self._request_numbers = iter(draw.sample(range(300, 900), 200))
        self.messages: list[Message] = []
        self.jobs: list[Job] = []
        self.requests: dict[str, Request] = {}

    def begin(self, wave: Wave, steps: Sequence[Step], last_fails: bool) -> None:
        """The driver's jobs, up to the handover."""
        day = self._project.handover
        times = self._times([day - timedelta(4), day - timedelta(3), day], len(steps))
        if last_fails:
            times[-1] = datetime.combine(day, time(17, self._draw.integer(20, 45)))
        for step, when in zip(steps, times, strict=True):
            result = "failed" if last_fails and step == steps[-1] else "ok"
            setting = wave.settings[step.name]
            self.jobs.append(Job(when, wave.name, step.name, setting, wave.driver, result=result))

    def attendance(self) -> None:
        """Each lead's word on each day that differs from the bookings, and on one that does not."""
        draw = self._draw
        absent = iter(draw.shuffled(WORDS["absent"]))
        for team in self._project.teams.values():
            usual = [d for d in self._project.days if d not in (*team.off, *team.handed_back)]
            notices = [(day, next(absent)) for day in team.unbooked]
            notices += [(day, draw.choice(WORDS["returned"])) for day in team.handed_back]
            for day, text in (*notices, (draw.choice(usual), draw.choice(WORDS["working"]))):
                (when,) = self._times([day], 1)
                self.messages.append(Message(when, draw.choice(WORDS["channels"]), team.lead, text))

    def tell(self, story: dict[str, Any], step: Step, wave: Wave, twin: Wave) -> int | None:
        """Returns the setting that the story puts in force, if it does."""
        draw, project = self._draw, self._project
        team = project.teams[step.team]
        other = draw.choice([each for each in project.teams.values() if each != team])
        colleague, bystander = draw.sample(project.colleagues, 2)
        cast = {"lead": team.lead, "deputy": team.deputy, "other-lead": other.lead}
        cast |= {"colleague": colleague, "bystander": bystander}
        present = [day for day in project.days if day not in (*team.off, *other.off)]
        planned = wave.settings[step.name], twin.settings[step.name]
        new, newer = sorted(draw.sample([n for n in SETTINGS if n not in planned], 2))
        in_ticket = draw.integer(1, 6) == 1
        named = "this wave" if in_ticket else self._wave(wave)
        request = f"CHG-{next(self._request_numbers)}" if "request" in story else ""
        values = {
            "step": self._step(step),
            "wave": self._by_account(wave) if story.get("by_account") else named,
            "twin": self._wave(twin),
            "cluster": wave.cluster,
            "request": request,
            "number": draw.integer(5, 60),
            "new": new,
            "more": newer - new,
        }
        lines = [
            (cast[speaker], fill(draw.choice(WAYS[act]), **values), not anew)
            for speaker, act, *anew in map(str.split, story["says"])
        ]
        days = getattr(team, story["days"]) if "days" in story else present
        began = self._thread(lines, days, wave.ticket if in_ticket else None, scatter=self._hard)
        if "job" in story:
            self.jobs.append(Job(began, wave.name, step.name, planned[0], colleague, *story["job"]))
        if request:
            day = draw.choice([day for day in project.days if day >= began.date()])
            closed = datetime.combine(day, time(17)) + timedelta(minutes=draw.integer(0, 110))
            self.requests[request] = Request(step.called[0], story["request"], closed)
        return {"new": new, "newer": newer}.get(story.get("setting", ""))

    def chatter(self) -> None:
        draw, project = self._draw, self._project
        wave, day = draw.choice(project.waves), draw.choice(project.days)
        at_work = [t.deputy for t in project.teams.values()]
        at_work += [t.lead for t in project.teams.values() if day not in t.off]
        speakers = draw.choice(project.colleagues), draw.choice(at_work)
        values = {
            "step": self._step(draw.choice([step for step in project.steps if step.called])),
            "wave": self._wave(wave),
            "cluster": wave.cluster,
            "number": draw.integer(5, 60),
        }
        said = [line.split("|") for line in draw.choice(WORDS["chatter"])]
        if draw.integer(1, 3) == 1:
            said = [WAYS["remark"], WAYS["shrug"]]
        lines = [
            (speakers[n % 2], fill(draw.choice(ways), **values), True)
            for n, ways in enumerate(said)
        ]
        in_ticket = "{{wave}}" in said[0][0] and draw.integer(1, 5) == 1
        self._thread(lines, [day], wave.ticket if in_ticket else None, scatter=False)

    def _thread(
        self, lines: list[_Line], days: Sequence[date], place: str | None, scatter: bool
    ) -> datetime:
        draw, last = self._draw, None
        times = self._times(days if scatter else [draw.choice(days)], len(lines))
        for when, (author, text, answers) in zip(times, lines, strict=True):
            if place is None or (last and scatter and (not answers or draw.integer(0, 1))):
                place = draw.choice(WORDS["channels"])
            last = Message(when, place, author, text, last if answers else None)
            self.messages.append(last)
        return times[0]

    def _times(self, days: Sequence[date], count: int) -> list[datetime]:
        slots = sorted(self._draw.sample(range(0, len(days) * _MINUTES_A_DAY, 3), count))
        return [
            datetime.combine(days[day], time(9)) + timedelta(minutes=minute)
            for day, minute in (divmod(slot, _MINUTES_A_DAY) for slot in slots)
        ]

    def _wave(self, wave: Wave) -> str:
        if not self._hard:
            return wave.name
        aliases = [f"the {wave.region} wave", wave.ticket, f"{wave.driver}'s wave"]
        return self._draw.choice([wave.name, *aliases, self._by_account(wave)])

    def _by_account(self, wave: Wave) -> str:
        return f"the wave with account {self._draw.integer(wave.first_account, wave.last_account)}"

    def _step(self, step: Step) -> str:
        number = f"step {self._project.steps.index(step) + 1}"
        return self._draw.choice([*step.called, number if self._hard else step.name])
