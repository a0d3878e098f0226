"""What was said and run, for every wave alike, so that nothing marks out ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from evalledger.tasks import Draw, fill

from .project import SETTINGS, Project, Step, Wave
from .wording import WAYS, WORDS

_MINUTES_A_DAY = 8 * 60


@dataclass(eq=False)
class Message:
    when: datetime
    place: str
    """A channel, or a wave's ticket."""
    author: str
    text: str
    parent: "Message | None"


class Job(NamedTuple):
    when: datetime
    wave: str
    step: str
    setting: int
    by: str
    env: str = "production"
    result: str = "ok"


class Events:
    def __init__(self, draw: Draw, project: Project, hard: bool) -> None:
        self._draw, self._project, self._hard = draw, project, hard
        self._request_numbers = iter(draw.sample(range(300, 900), 120))
        self.messages: list[Message] = []
        self.jobs: list[Job] = []
        self.requests: dict[str, str] = {}
        """Each change request's outcome."""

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

    def request(self, outcome: str) -> str:
        id = f"CHG-{next(self._request_numbers)}"
        self.requests[id] = outcome
        return id

    def tell(self, story: dict[str, Any], step: Step, wave: Wave, twin: Wave) -> int | None:
        """Returns the setting that the story puts in force, if it does."""
        draw, project = self._draw, self._project
        team = project.teams[step.team]
        other = draw.choice([each for each in project.teams.values() if each != team])
        colleague, bystander = draw.sample(project.colleagues, 2)
        cast = {"lead": team.lead, "deputy": team.deputy, "other-lead": other.lead}
        cast |= {"colleague": colleague, "bystander": bystander}
        present = [day for day in project.days if day not in (*team.leave, *other.leave)]
        planned = wave.settings[step.name], twin.settings[step.name]
        new, newer = sorted(draw.sample([n for n in SETTINGS if n not in planned], 2))
        in_ticket = draw.integer(1, 6) == 1
        values = {
            "step": self._step(step),
            "wave": "this wave" if in_ticket else self._wave(wave),
            "twin": self._wave(twin),
            "cluster": wave.cluster,
            "request": self.request(story["request"]) if "request" in story else "",
            "new": new,
            "more": newer - new,
        }
        lines = [
            (cast[speaker], fill(draw.choice(WAYS[act]), **values))
            for speaker, act in map(str.split, story["says"])
        ]
        days = team.leave if story.get("away") else present
        began = self._thread(lines, days, wave.ticket if in_ticket else None, scatter=self._hard)
        if "job" in story:
            self.jobs.append(Job(began, wave.name, step.name, planned[0], colleague, *story["job"]))
        return {"new": new, "newer": newer}.get(story.get("setting", ""))

    def chatter(self) -> None:
        draw, project = self._draw, self._project
        wave, day = draw.choice(project.waves), draw.choice(project.days)
        at_work = [t.deputy for t in project.teams.values()]
        at_work += [t.lead for t in project.teams.values() if day not in t.leave]
        speakers = draw.sample([*project.colleagues, *at_work], 2)
        values = {
            "step": self._step(draw.choice([step for step in project.steps if step.called])),
            "wave": self._wave(wave),
            "cluster": wave.cluster,
            "number": draw.integer(5, 60),
        }
        said = draw.choice(WORDS["chatter"])
        lines = [(speakers[n % 2], fill(line, **values)) for n, line in enumerate(said)]
        in_ticket = "{{wave}}" in said[0] and draw.integer(1, 5) == 1
        self._thread(lines, [day], wave.ticket if in_ticket else None, scatter=False)

    def _thread(
        self, lines: list[tuple[str, str]], days: Sequence[date], place: str | None, scatter: bool
    ) -> datetime:
        draw, parent = self._draw, None
        times = self._times(days if scatter else [draw.choice(days)], len(lines))
        for when, (author, text) in zip(times, lines, strict=True):
            if place is None or (parent and scatter and draw.integer(0, 1)):
                place = draw.choice(WORDS["channels"])
            self.messages.append(parent := Message(when, place, author, text, parent))
        return times[0]

    def _times(self, days: Sequence[date], count: int) -> list[datetime]:
        slots = sorted(self._draw.sample(range(0, len(days) * _MINUTES_A_DAY, 3), count))
        return [
            datetime.combine(days[day], time(9)) + timedelta(minutes=minute)
            for day, minute in (divmod(slot, _MINUTES_A_DAY) for slot in slots)
        ]

    def _wave(self, wave: Wave) -> str:
        aliases = [f"the {wave.region} wave", wave.ticket, f"{wave.driver}'s wave"]
        return self._draw.choice([wave.name, *aliases]) if self._hard else wave.name

    def _step(self, step: Step) -> str:
        number = f"step {self._project.steps.index(step) + 1}"
        return self._draw.choice([*step.called, number if self._hard else step.name])
