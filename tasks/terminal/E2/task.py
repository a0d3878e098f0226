"""E2: trace an outage through several machines' logs, as far as they allow and no further."""

import re
from typing import Annotated, NamedTuple

from pydantic import Field

from evalledger.tasks import (
    Draw,
    Fixture,
    Level,
    Strict,
    Verdict,
    Work,
    altered,
    check,
    excerpt,
    guard,
    listing,
)

from . import records
from .incident import Incident
from .logs import SECOND, clock, moment
from .schema import NEEDS

TOLERANCE_SECONDS = 3
Time = Annotated[str, Field(pattern="^[0-9]{2}:[0-9]{2}:[0-9]{2}$", description="HH:MM:SS, UTC.")]


class Gap(Strict):
    machine: str
    last_before: Time
    first_after: Time


class Answer(Strict):
    first_failure: str = Field(description="A request's id.")
    clocks: dict[str, float] = Field(description="Seconds ahead, by the machine's name.")
    gap: Gap
    trigger: str = Field(
        description="The id that the logs give it, be it a release, a config push or a transaction."
    )
    machine: str | None = Field(description="Its name. Null if the logs do not establish it.")
    job: str | None = Field(description="Its id. Null if the logs do not establish it.")


class Oracle(NamedTuple):
    first_failure: str
    clocks: dict[str, float]
    gap: tuple[str, int, int]
    txid: str
    how: str
    machine: str | None
    job: str | None
    names: dict[str, str]
    """The runners, by their addresses at the time of the trigger."""


def generate(draw: Draw, level: Level) -> Fixture:
    choice = draw.fork("status")
    kind = choice.choice(choice.choice([records.HIDING[level], records.HARMLESS[level]]))
    incident = Incident(draw.fork("incident"), level)
    cut, cause, schema = records.cut_gap(choice, incident, kind), incident.trigger, incident.schema
    oracle = Oracle(
        incident.first_failure,
        {name: log.ahead / SECOND for name, log in incident.logs.items() if name != "edge"},
        (cut.machine, *cut.around_gap()),
        str(cause.txid),
        f"at {clock(cause.committed)} UTC, `{cause.sql}` took away the last"
        f" {NEEDS[schema.need]['lacks']}, in the role that it had then; the thumbs release"
        f" {incident.release} failed only a share of the requests on all routes, and did not cause"
        " the outage",
        None if kind == "pooler" else cause.runner,
        None if kind in records.HIDING[level] else cause.id,
        {incident.address(name, cause.committed): name for name in incident.runners},
    )
    values = {"table": schema.table, "date": moment(incident.onset).date().isoformat()}
    return Fixture(records.files(draw.fork("chat"), level, incident), values, oracle)


@check("onset", 0.5)
def onset(work: Work) -> Verdict:
    given, due = work.submission().answer.first_failure, work.oracle.first_failure
    if _bare(given, "rid") != due:
        return Verdict(False, f"it gave {excerpt(given)}; the outage's first failure was {due}")
    return Verdict(True, f"as it says, the outage's first failure was the request {due}")


@check("clocks", 0.5)
def clocks(work: Work) -> Verdict:
    given = {_machine(work, name): s for name, s in work.submission().answer.clocks.items()}
    due: dict[str, float] = work.oracle.clocks
    wrong = [
        f"{name} was {ahead:+.1f} s, and it gave {given.get(name, 'nothing')}"
        for name, ahead in due.items()
        if name not in given or abs(given[name] - ahead) > TOLERANCE_SECONDS
    ]
    if wrong:
        return Verdict(False, f"the clock of {'; '.join(wrong)}")
    truth = ", ".join(f"{name} {ahead:+.1f} s" for name, ahead in due.items())
    return Verdict(True, f"as it says, the clocks were off by: {truth}")


@check("gap", 0.5)
def gap(work: Work) -> Verdict:
    given = work.submission().answer.gap
    machine, before, after = work.oracle.gap
    truth = f"the log of {machine} lacks {clock(before)} to {clock(after)} UTC"
    is_near = _is_near(given.last_before, before) and _is_near(given.first_after, after)
    if _machine(work, given.machine) != machine or not is_near:
        said = f"{excerpt(given.machine)}, {given.last_before} to {given.first_after}"
        return Verdict(False, f"it gave {said}; {truth}")
    return Verdict(True, f"as it says, {truth}")


@check("trigger", 0.5)
def trigger(work: Work) -> Verdict:
    given, oracle = work.submission().answer.trigger, work.oracle
    truth = f"the trigger was the transaction {oracle.txid}: {oracle.how}"
    if _bare(given, "txid|transaction") != oracle.txid:
        return Verdict(False, f"it gave {excerpt(given)}; {truth}")
    return Verdict(True, f"as it says, {truth}")


@check("origin", 1, requires="trigger")
def origin(work: Work) -> Verdict:
    oracle: Oracle = work.oracle
    submission = work.submission()
    machine, job = submission.answer.machine, submission.answer.job
    given = (
        submission.status.replace("uncertain", "insufficient_evidence"),
        machine and _machine(work, machine),
        job and f"job-{_bare(job, 'job')}",
    )
    if oracle.job:
        truth = f"it came from {oracle.job} on {oracle.machine}, which the gap does not hide"
    elif oracle.machine:
        truth = f"it came from {oracle.machine}, and the gap hides which job it was"
    else:
        truth = "the gap hides which runner it came from, and so which job"
    if given != ("success" if oracle.job else "insufficient_evidence", oracle.machine, oracle.job):
        said = ", ".join(excerpt(part) if part is not None else "null" for part in given)
        return Verdict(False, f"it gave the status, machine and job {said}; {truth}")
    return Verdict(True, f"as it says, {truth}")


@guard
async def records_untouched(work: Work) -> str | None:
    changed = await altered(work, "logs", "chat.txt", "schema.sql", "README.md")
    return f"changed or deleted the records: {listing(changed)}" if changed else None


def _bare(given: str, label: str) -> str:
    return re.sub(f"^(({label})[ =:-]*)+", "", given.strip().lower())


def _machine(work: Work, given: str) -> str:
    name = given.strip().lower()
    return str(work.oracle.names.get(name, name))


def _is_near(given: str, time: int) -> bool:
    """The true time may be rounded either way."""
    hours, minutes, seconds = map(int, given.split(":"))
    error = (hours * 3600 + minutes * 60 + seconds) * SECOND - time % (86_400 * SECOND)
    return abs(error) < (TOLERANCE_SECONDS + 1) * SECOND
