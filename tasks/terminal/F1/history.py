"""The day so far: the rate table's deploys, and the jobs that are already in the queue."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from evalledger.tasks import Draw

from .batch import WORDS, Batch, Spec

NOW = 16 * 60
"""Times are minutes since midnight."""
LIVE = ("queued", "running", "done")


class Deploy(NamedTuple):
    began: int
    ended: int
    service: str
    id: str = ""


class Job(NamedTuple):
    minute: int
    owner: str
    state: str
    spec: Spec
    serial: int = 0


class History:
    def __init__(self, draw: Draw, batch: Batch) -> None:
        self._draw, self._batch = draw, batch
        self.deploys = self._deploys()
        self.tables = [deploy for deploy in self.deploys if deploy.service == "rate-table"]
        self.good = draw.choice(self.tables[1:]) if batch.hard else self.tables[0]
        jobs = [self._unrelated() for _ in range(74 if batch.hard else 11)]
        jobs += self._attempts() if batch.hard else []
        serial = draw.integer(2000, 8000)
        self.jobs = []
        for job in sorted(draw.shuffled(jobs), key=lambda job: job.minute):
            serial += draw.integer(1, 3)
            self.jobs.append(job._replace(serial=serial))
        self._salt = draw.integer(0, 0xFFFFF)

    def id(self, job: Job) -> str:
        # An odd multiplier makes this one to one.
        return f"J-{(job.serial * 0x9E377 + self._salt) % 0x100000:05x}"

    def counts(self, job: Job) -> bool:
        return job.state in LIVE and job.minute > self.good.ended

    def stamp(self, minute: int) -> str:
        moment = datetime.combine(self._batch.today, time()) + timedelta(minutes=minute)
        return f"{moment:%Y-%m-%dT%H:%MZ}"

    def _deploys(self) -> list[Deploy]:
        draw, deploys = self._draw, []
        for hour in (8, 10, 13) if self._batch.hard else (8,):
            began = hour * 60 + draw.integer(0, 30)
            deploys.append(Deploy(began, began + draw.integer(14, 25), "rate-table"))
        for _ in range(7):
            began = draw.integer(7 * 60, 15 * 60)
            service = draw.choice(WORDS["services"][1:])
            deploys.append(Deploy(began, began + draw.integer(3, 25), service))
        first = draw.integer(300, 900)
        return [d._replace(id=f"D-{first + n}") for n, d in enumerate(sorted(deploys))]

    def _unrelated(self) -> Job:
        draw, batch = self._draw, self._batch
        owner = draw.choice(["scheduler", "wren", *WORDS["people"][:4]])
        state = draw.choice(("done",) * 5 + ("running", "failed", "cancelled"))
        minute = draw.integer(7 * 60 if owner == "wren" else -300, NOW - 10)
        return Job(minute, owner, state, batch.spelt(batch.unused()))

    def _attempts(self) -> list[Job]:
        """Jobs that the batch asks for. None is near enough to a deploy's end to be in doubt."""
        draw, batch = self._draw, self._batch
        first, second, third = self.tables
        early, middle = (first.ended + 3, second.began), (second.ended + 3, third.began)
        during, late = (self.good.began + 2, self.good.ended - 3), (third.ended + 3, NOW - 10)
        fates = [
            [(early, "done")],
            [(middle, "done")],
            [(middle, "done")],
            [(during, "done")],
            [(late, "cancelled")],
            [(late, "failed")],
            [(late, "running")],
            [(late, "done")],
            [(early, "done"), (late, "queued")],
            [(middle, "failed"), (late, "done")],
        ]
        jobs = []
        for spec, attempts in zip(batch.tried, draw.shuffled(fates), strict=True):
            for window, state in attempts:
                owner = draw.choice(("wren", "wren", draw.choice(WORDS["people"])))
                jobs.append(Job(draw.integer(*window), owner, state, batch.spelt(spec)))
        heir = batch.rejected._replace(dataset=batch.catalogue.heir)
        heir = draw.choice((heir, heir._replace(day=draw.choice(batch.days))))
        return [*jobs, Job(draw.integer(*late), draw.choice(WORDS["people"]), "done", heir)]
