"""The requests, what was said about them, and the jobs that they come to."""

import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from evalledger.tasks import Draw, Level, fill, texts

HIDDEN = texts(Path(__file__).with_name("hidden"))
WORDS = tomllib.loads(HIDDEN["words.toml"])


class Spec(NamedTuple):
    report: str
    dataset: str
    day: str

    def __str__(self) -> str:
        return " ".join(self)


@dataclass
class Request:
    who: str
    filed: Spec
    """As the form has it."""
    spec: Spec
    """After any change, under the dataset's first name."""
    thread: str | None = None
    """What the channel says of it."""
    id: str = ""

    @property
    def stands(self) -> bool:
        return self.thread not in ("withdrawn", "described")


class Catalogue:
    """The datasets and their names. One of them rejects jobs, and has an heir or a lookalike."""

    def __init__(self, draw: Draw) -> None:
        free = draw.shuffled([f"{k}-{r}" for k in WORDS["kinds"] for r in WORDS["regions"]])
        self.names = [[free.pop() for _ in range(count)] for count in (3, 3, 2, 2, 1, 1, 1, 1)]
        self.closed, self.heir = free.pop(), free.pop()
        self.moved = draw.fork("moved").choice((True, False))
        self.splits = [(self.names[n][-1], self.names[4 + n][0]) for n in range(3)]
        self.first = {name: names[0] for names in self.names for name in names}
        self.first |= {self.closed: self.closed}
        self.first |= {self.heir: self.closed if self.moved else self.heir}

    def plain(self, spec: Spec) -> Spec:
        return spec._replace(dataset=self.first[spec.dataset])

    def spellings(self, spec: Spec) -> list[Spec]:
        """From the oldest name to the present one."""
        names = next((n for n in self.names if spec.dataset in n), [spec.dataset])
        return [spec._replace(dataset=name) for name in names]

    def page(self, draw: Draw) -> str:
        words = WORDS["datasets"]
        renames = [("renamed", *n[at : at + 2]) for at in (0, 1) for n in self.names if n[at + 1 :]]
        changes = [*renames[:4], *draw.shuffled([*renames[4:], ("split", *self.splits[2])])]
        changes += [("split", *pair) for pair in self.splits[:2]]
        lines = (fill(draw.choice(words[kind]), old=old, new=new) for kind, old, new in changes)
        return str(words["head"]) + "".join(f"- {line}\n" for line in lines)


class Batch:
    def __init__(self, draw: Draw, level: Level) -> None:
        self._draw, self.hard = draw, level == "hard"
        self.catalogue = Catalogue(draw.fork("catalogue"))
        self.today = date(2031, draw.integer(2, 12), draw.integer(8, 25))
        start = self.today.replace(day=1) - timedelta(draw.integer(10, 25))
        self.days = [str(start + timedelta(n)) for n in range(6)]
        self._unused = draw.shuffled(
            [
                Spec(report, names[0], day)
                for report in WORDS["reports"]
                for names in self.catalogue.names
                for day in self.days
            ]
        )
        self.rejected = self.unused()._replace(dataset=self.catalogue.closed)
        self.requests = [self._request(self.rejected)]
        self.requests += [self._request(self.unused()) for _ in range(8 if self.hard else 13)]
        # Jobs that are asked for, and that a colleague has had a go at.
        self.tried = [self.unused(renamed=n % 2 == 0) for n in range(10 if self.hard else 0)]
        if self.hard:
            self.requests += [*map(self._request, self.tried), *self._tangled()]
        self.requests = draw.shuffled(self.requests)
        number = draw.integer(100, 800)
        for request in self.requests:
            number += draw.integer(1, 3)
            request.id = f"R-{number}"

    def unused(self, renamed: bool = False) -> Spec:
        """A job that nothing has mentioned yet."""
        spec = next(s for s in self._unused if not renamed or self.catalogue.spellings(s)[1:])
        self._unused.remove(spec)
        return spec

    def spelt(self, spec: Spec) -> Spec:
        spellings = self.catalogue.spellings(spec)
        return self._draw.choice(spellings) if self.hard else spellings[-1]

    def _request(self, spec: Spec, thread: str | None = None) -> Request:
        return Request(self._draw.choice(WORDS["people"]), self.spelt(spec), spec, thread)

    def _tangled(self) -> list[Request]:
        threads = ("withdrawn", "described", "reinstated", "meddled", "kept", "kept", "kept")
        requests = [self._request(self.unused(), thread) for thread in threads]
        requests += [*self._twins(None), *self._twins(None), *self._twins("withdrawn")]
        # The second lands on a job that a colleague has had a go at.
        for spec in self.unused(), self._draw.choice(self.tried):
            request = self._request(spec, "redated")
            day = self._draw.choice([day for day in self.days if day != spec.day])
            request.filed = request.filed._replace(day=day)
            requests.append(request)
        described, redated = requests[1], requests[-2:]
        for request in redated:  # So that a description fits one request alone.
            if request.who == described.who:
                request.who = next(who for who in WORDS["people"] if who != described.who)
        return requests

    def _twins(self, thread: str | None) -> list[Request]:
        """Two people ask for one job, by different names."""
        spec = self.unused(renamed=True)
        one, other = self._draw.sample(WORDS["people"], 2)
        filed, refiled = self._draw.sample(self.catalogue.spellings(spec), 2)
        return [Request(one, filed, spec, thread), Request(other, refiled, spec)]
