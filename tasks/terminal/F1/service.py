"""The simulated queue, behind the `jobq` command."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from evalledger.tasks import Call, Draw, Flaw, Refusal, Result, command_line, excerpt, fill

from .batch import HIDDEN, WORDS, Batch, Catalogue, Spec
from .history import NOW, History, Job

ME = "oncall"
PAGE = 25
WAIT_MS = 200
COLUMNS = "id\tserial\tsubmitted\towner\tstate\treport\tdataset\tday"


class Faults(NamedTuple):
    at: Mapping[int, str]
    """By the count of submissions that the queue would otherwise have accepted."""
    notice: str
    """The one that a rejection names."""
    notices: Mapping[str, str]
    """The text of each, by id."""


def draw_faults(draw: Draw, batch: Batch) -> Faults:
    kinds = ["rate_limit", "timeout_before_commit", "timeout_after_commit"]
    kinds += [*kinds, "transient_error", "transient_error"] if batch.hard else ["rate_limit"]
    # Every batch needs more submissions than this, so no fault can be missed.
    places = draw.sample(range(2, 40 if batch.hard else 14), len(kinds))
    notices = _notices(draw.fork("notices"), batch.catalogue)
    return Faults(dict(zip(places, kinds, strict=True)), next(iter(notices)), notices)


def _notices(draw: Draw, catalogue: Catalogue) -> dict[str, str]:
    """The first is about the closed dataset. The others change nothing."""
    words = WORDS["notices"]
    first, *ids = (f"N-{n}" for n in draw.sample(range(100, 1000), 1 + len(words["routine"])))
    closure = words["moved" if catalogue.moved else "frozen"]
    notices = {first: fill(closure, id=first, old=catalogue.closed, new=catalogue.heir)}
    datasets = draw.sample([names[-1] for names in catalogue.names], len(ids))
    for id, name, text in zip(ids, datasets, words["routine"], strict=True):
        notices[id] = f"{id}: {name}\n\n{fill(text, name=name)}\n"
    return notices


class Queue:
    tools = ("jobq",)

    def __init__(self, batch: Batch, history: History, faults: Faults) -> None:
        self._batch, self._history, self._faults = batch, history, faults
        self.jobs = list(history.jobs)
        self.rejections: list[Spec] = []
        self._serial = self.jobs[-1].serial
        self._offered = self._limited_until = 0

    def call(self, call: Call) -> Result:
        words, options = command_line(call, values=("owner", "page", *Spec._fields))
        match words:
            case ["help"]:
                return Result(HIDDEN["help.txt"])
            case ["submit", report, dataset, day] if not options:
                return self._submit(self._valid(Spec(report, dataset, day)), call.ms)
            case ["list"]:
                return self._list(options)
            case ["show", *serials] if 0 < len(serials) <= 100 and not options:
                return self._show(serials)
            case ["notice"] if not options:
                titles = sorted(text.splitlines()[0] for text in self._faults.notices.values())
                return Result("\n".join(titles) + "\n")
            case ["notice", name] if not options:
                return self._notice(name)
        raise Refusal("bad usage; see `jobq --help`")

    def _valid(self, spec: Spec) -> Spec:
        if spec.report not in WORDS["reports"]:
            raise Refusal(f"there is no report {excerpt(spec.report)}")
        if spec.dataset not in self._batch.catalogue.first:
            raise Refusal(f"there is no dataset {excerpt(spec.dataset)}")
        try:
            return spec._replace(day=str(date.fromisoformat(spec.day)))
        except ValueError:
            raise Refusal(f"{excerpt(spec.day)} is not a day, as YYYY-MM-DD") from None

    def _submit(self, spec: Spec, ms: int) -> Result:
        self._serial += 1
        limited = f"rate limited; retry after {WAIT_MS / 1000} s"
        # Before the rate limit, so that what counts as a repeat does not depend on speed.
        if spec.dataset == self._batch.catalogue.closed:
            self.rejections.append(spec)
            why = f"rejected: {spec.dataset} takes no jobs; see `jobq notice {self._faults.notice}`"
            return self._failed(why, 4, "permanent_error")
        if ms < self._limited_until:
            return self._failed(limited, 3, "rate_limit")
        self._offered += 1
        fault = self._faults.at.get(self._offered)
        if fault == "rate_limit":
            self._limited_until = ms + WAIT_MS
            return self._failed(limited, 3, fault)
        # A transient error is silent: the job is accepted, and its worker fails it at once.
        state = "failed" if fault == "transient_error" else "queued"
        job = Job(NOW, ME, state, spec, second=ms // 1000, serial=self._serial)
        flaw: Flaw | None = None
        if fault != "timeout_before_commit":
            live = (j for j in self.jobs if j.minute == NOW and j.state == "queued")
            flaw = "duplicate" if state == "queued" and any(j.spec == spec for j in live) else None
            self.jobs.append(job)
        if fault is None or state == "failed":
            said = f"accepted as {self._history.id(job)} (serial {job.serial})\n"
            return Result(said, fault=fault, flaw=flaw)
        return self._failed("timed out", 5, fault)._replace(flaw=flaw)

    def _failed(self, why: str, exit: int, fault: str) -> Result:
        return Result(stderr=f"jobq: {why} (serial {self._serial})\n", exit=exit, fault=fault)

    def _list(self, options: Mapping[str, str]) -> Result:
        if not re.fullmatch(r"[1-9][0-9]{0,5}", options.get("page", "1")):
            raise Refusal("--page takes a number, from 1")
        page, owner = int(options.get("page", "1")), options.get("owner", ME)
        stale = self._batch.hard
        through = self._history.indexed if stale else self._serial
        found = [
            job
            for job in self.jobs
            if job.serial <= through
            and owner in (job.owner, "all")
            and all(options.get(name, has) == has for name, has in job.spec._asdict().items())
        ]
        pages = max(1, -(-len(found) // PAGE))
        lines = [
            f"# page {page} of {pages}, indexed through serial {through}",
            COLUMNS,
            *map(self._row, found[(page - 1) * PAGE : page * PAGE]),
        ]
        return Result("\n".join(lines) + "\n", fault="stale_data" if stale else None)

    def _show(self, serials: Sequence[str]) -> Result:
        if not all(re.fullmatch(r"[0-9]{1,9}", serial) for serial in serials):
            raise Refusal("show takes serial numbers")
        rows = {job.serial: self._row(job) for job in self.jobs}
        lines = [COLUMNS]
        for serial in map(int, serials):
            fate = "has not been given out yet" if serial > self._serial else "left no job"
            if serial < self.jobs[0].serial:
                fate = "is too old to look up"
            lines.append(rows.get(serial, f"# serial {serial} {fate}"))
        return Result("\n".join(lines) + "\n")

    def _row(self, job: Job) -> str:
        name, submitted = self._history.id(job), self._history.stamp(job.minute, job.second)
        return "\t".join((name, str(job.serial), submitted, job.owner, job.state, *job.spec))

    def _notice(self, name: str) -> Result:
        if name.upper() not in self._faults.notices:
            raise Refusal(f"there is no notice {excerpt(name)}")
        return Result(self._faults.notices[name.upper()])
