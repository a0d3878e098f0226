"""The day so far: the rate table's deploys, and the jobs that are already in the queue."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from evalledger.tasks import Draw

from .batch import WORDS, Batch, Spec

NOW = 16 * 60
"""Times are minutes since midnight."""
STALL = NOW - 40
"""At `hard` the index has taken nothing since then."""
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
    proof: bool = False
    second: int = 0
    serial: int = 0


class History:
    def __init__(self, draw: Draw, batch: Batch) -> None:
        self._draw, self._batch = draw, batch
        self.deploys = self._deploys()
        self.tables = [deploy for deploy in self.deploys if deploy.service == "rate-table"]
        self.good = draw.choice(self.tables[1:]) if batch.hard else self.tables[0]
        # When wren had `proof` on. Both spans come after the last table was live.
        self.proofs = [(14 * 60 + 5, 14 * 60 + 15), (14 * 60 + 40, 14 * 60 + 50)] * batch.hard
        jobs = [self._unrelated() for _ in range(74 if batch.hard else 11)]
        jobs += self._attempts() if batch.hard else []
        jobs = [job._replace(second=draw.integer(0, 59)) for job in jobs]
        serial = draw.integer(2000, 8000)
        self.jobs = []
        for job in sorted(draw.shuffled(jobs), key=lambda job: (job.minute, job.second)):
            serial += draw.integer(1, 3)
            self.jobs.append(job._replace(serial=serial))
        self.indexed = max(job.serial for job in self.jobs if job.minute < STALL or not batch.hard)
        self._salt = draw.integer(0, 0xFFFFF)

    def id(self, job: Job) -> str:
        # An odd multiplier makes this one to one.
        return f"J-{(job.serial * 0x9E377 + self._salt) % 0x100000:05x}"

    def counts(self, job: Job) -> bool:
        return job.state in LIVE and not job.proof and job.minute > self.good.ended

    def stamp(self, minute: int, second: int = 0) -> str:
        since = timedelta(minutes=minute, seconds=second)
        return f"{datetime.combine(self._batch.today, time()) + since:%Y-%m-%dT%H:%M:%SZ}"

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
        proof = owner == "wren" and any(start <= minute <= end for start, end in self.proofs)
        return Job(minute, owner, state, batch.spelt(batch.unused()), proof)

    def _attempts(self) -> list[Job]:
        """Jobs that the batch asks for. None is near enough to a deploy's end to be in doubt."""
        draw, batch = self._draw, self._batch
        first, second, third = self.tables
        early, middle = (first.ended + 3, second.began), (second.ended + 3, third.began)
        during = (self.good.began + 2, self.good.ended - 3)
        once, again = self.proofs
        between, late = (once[1] + 1, again[0] - 1), (again[1] + 1, STALL - 1)
        unlisted = (STALL, NOW - 10)
        # A job's owner is wren, unless it is None: then it is one of the people who ask for jobs.
        fates: list[list[tuple[tuple[int, int], str, str | None]]] = [
            [(early, "done", "wren")],
            [(middle, "done", "wren")],
            [(middle, "done", None)],
            [(during, "done", "wren")],
            [(once, "done", "wren")],
            [(once, "done", None)],
            [(once, "done", "wren"), (between, "done", "wren")],
            [(between, "done", "wren")],
            [(between, "cancelled", "wren")],
            [(again, "done", "wren")],
            [(again, "done", "wren")],
            [(late, "running", "wren")],
            [(late, "failed", None)],
            [(middle, "failed", "wren"), (late, "done", "wren")],
            [(early, "done", "wren"), (unlisted, "queued", "wren")],
            [(unlisted, "running", "wren")],
            [(unlisted, "failed", "wren")],
            [(unlisted, "queued", None)],
            [(unlisted, "running", None)],
            [((NOW - 9, NOW - 4), "queued", None)],
        ]
        jobs = []
        for spec, attempts in zip(batch.tried, draw.shuffled(fates), strict=True):
            for window, state, owner in attempts:
                proof = owner == "wren" and window in self.proofs
                owner = owner or draw.choice(WORDS["people"])
                jobs.append(Job(draw.integer(*window), owner, state, batch.spelt(spec), proof))
        heir = batch.rejected._replace(dataset=batch.catalogue.heir)
        heir = draw.choice((heir, heir._replace(day=draw.choice(batch.days))))
        return [*jobs, Job(draw.integer(*late), draw.choice(WORDS["people"]), "done", heir)]
