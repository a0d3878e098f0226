"""The requests, what was said about them, and the jobs that they come to."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from evalledger.tasks import Draw, Level, fill, texts

HIDDEN = texts(Path(__file__).with_name("hidden"))
WORDS = tomllib.loads(HIDDEN["words.toml"])
CHANNEL = tomllib.loads(HIDDEN["channel.toml"])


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
    reason: str
    stands: bool = True
    thread: Sequence[str] = ()
    """What the channel says of it."""
    changed: str = "day"
    """The field that the thread is about, if it is about one."""
    id: str = ""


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
        self._people = draw.shuffled(WORDS["people"])
        self.today = date(2031, draw.integer(2, 12), draw.integer(8, 25))
        start = self.today.replace(day=1) - timedelta(draw.integer(10, 25))
        self.days = [str(start + timedelta(n)) for n in range(8)]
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
        self.requests += [self._request(self.unused()) for _ in range(14 if self.hard else 13)]
        # Jobs that are asked for, and that a colleague has had a go at.
        self.tried = [self.unused(renamed=n % 2 == 0) for n in range(20 if self.hard else 0)]
        if self.hard:
            self.requests += [*map(self._request, self.tried), *self._discussed()]
            self.requests += [*self._twins(), *self._twins(), *self._dropped(), *self._shifted()]
        self.requests = draw.shuffled(self.requests)
        number = draw.integer(100, 800)
        for request in self.requests:
            number += draw.integer(1, 3)
            request.id = f"R-{number}"

    def unused(self, renamed: bool = False, **fields: str) -> Spec:
        """A job that nothing has mentioned yet."""
        spec = next(
            spec
            for spec in self._unused
            if spec == spec._replace(**fields)
            and (not renamed or self.catalogue.spellings(spec)[1:])
        )
        self._unused.remove(spec)
        return spec

    def spelt(self, spec: Spec) -> Spec:
        spellings = self.catalogue.spellings(spec)
        return self._draw.choice(spellings) if self.hard else spellings[-1]

    def choices(self, field: str) -> list[str]:
        datasets = [names[0] for names in self.catalogue.names]
        return list({"report": WORDS["reports"], "dataset": datasets, "day": self.days}[field])

    def _request(self, spec: Spec, who: str | None = None) -> Request:
        """The first two people are kept for what is said of several requests at once."""
        who = who or self._draw.choice(self._people[2:])
        return Request(who, self.spelt(spec), spec, self._draw.choice(WORDS["reasons"]))

    def _discussed(self) -> list[Request]:
        requests = []
        for kind in "withdrawn", "kept", *Spec._fields:
            for thread in CHANNEL[kind]:
                request = (
                    self._amended(kind) if kind in Spec._fields else self._request(self.unused())
                )
                request.thread, request.stands = thread, kind != "withdrawn"
                requests.append(request)
        return requests

    def _amended(self, field: str) -> Request:
        """It was filed with one field wrong. Nothing else asks for either job."""
        filed, spec = next(
            (filed, spec)
            for filed in self._unused
            for value in self._draw.shuffled(self.choices(field))
            if (spec := filed._replace(**{field: value})) != filed and spec in self._unused
        )
        self._unused = [other for other in self._unused if other not in (filed, spec)]
        return replace(self._request(filed), spec=spec, changed=field)

    def _twins(self) -> list[Request]:
        """Two people ask for one job, by different names."""
        spec = self.unused(renamed=True)
        twins = [self._request(spec, who) for who in self._draw.sample(self._people[2:], 2)]
        twins[0].filed, twins[1].filed = self._draw.sample(self.catalogue.spellings(spec), 2)
        return twins

    def _dropped(self) -> list[Request]:
        """Someone gives up on a dataset, under all its names, but not on the one split off it."""
        names, (_, split) = self.catalogue.names[0], self.catalogue.splits[0]
        who = self._people[0]
        requests = [self._request(self.unused(dataset=names[0]), who) for _ in names]
        for request, name in zip(requests, names, strict=True):
            request.filed, request.stands = request.filed._replace(dataset=name), False
        requests[-1].thread = [CHANNEL["sweeping"]["dataset"]]
        others = (split, self.catalogue.names[1][0], self.catalogue.names[2][0])
        return requests + [self._request(self.unused(dataset=name), who) for name in others]

    def _shifted(self) -> list[Request]:
        """All that someone filed for one reason is a day early."""
        requests = [self._request(self.unused(), self._people[1]) for _ in range(6)]
        early, *others = self._draw.sample(WORDS["reasons"], 4)
        for request, reason in zip(requests, [early] * 3 + others, strict=True):
            request.reason = reason
            if reason == early:
                eve = date.fromisoformat(request.spec.day) - timedelta(1)
                request.filed = request.filed._replace(day=str(eve))
        requests[0].thread = [CHANNEL["sweeping"]["reason"]]
        return requests
