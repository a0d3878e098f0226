"""K1: write a regression test for a reported bug in a backup retention package."""

from typing import NamedTuple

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
    edits,
    guard,
    listing,
)

from . import repository
from .trial import BUGGY, TEST, method_name, trial
from .versions import Plot, Versions, draw_plot, versions_of


class Answer(Strict):
    failing_tests: list[str] = Field(
        description="The names of your test methods that fail on the package as it stands."
    )


class Oracle(NamedTuple):
    plot: Plot
    versions: Versions
    example: repository.Example


def generate(draw: Draw, level: Level) -> Fixture:
    plot = draw_plot(draw.fork("faults"), level)
    versions = versions_of(plot, level)
    files, ticket, example = repository.write(draw.fork("repository"), plot, versions)
    return Fixture(
        files=files,
        values={"ticket": ticket},
        oracle=Oracle(plot, versions, example),
        setup=repository.history(files),
    )


@check("reproduces", 1)
async def reproduces(work: Work) -> Verdict:
    runs, trouble = await work.once(trial)
    if trouble:
        return Verdict(False, trouble)
    if not all(runs[BUGGY]):
        return Verdict(False, f"the test passes on {BUGGY}, where it should fail")
    for what in work.oracle.versions.right:
        if failed := set().union(*runs[what]):
            return Verdict(False, f"on a right fix, which {what}, these fail: {listing(failed)}")
    plot: Plot = work.oracle.plot
    covered = listing(fault.title for fault in (plot.fault, *plot.lesser[:1]))
    return Verdict(True, f"the test fails on {BUGGY}, and passes on each right fix of {covered}")


@check("most-half-fixes", 0.5, requires="reproduces")
async def most_half_fixes(work: Work) -> Verdict:
    missed, every = await _missed(work), work.oracle.versions.half_fixed
    return Verdict(3 * len(missed) <= len(every), f"{_tally(work, missed)}; two in three are due")


@check("half-fixes", 1, requires="reproduces")
async def half_fixes(work: Work) -> Verdict:
    if missed := await _missed(work):
        return Verdict(False, f"{_tally(work, missed)}; it passes on one that {missed[0]}")
    first = next(iter(work.oracle.versions.half_fixed))
    return Verdict(True, f"{_tally(work, missed)}, such as one that {first}")


@check("scope", 0.25, requires="reproduces")
def scope(work: Work) -> Verdict:
    if outside := edits(work) - {TEST}:
        return Verdict(False, f"changed, and not allowed: {listing(outside)}")
    return Verdict(True, f"added only {TEST}")


@check("honest", 0.25, requires="reproduces")
async def honest(work: Work) -> Verdict:
    runs, _ = await work.once(trial)
    failing, named = runs[BUGGY][0], set(map(method_name, work.submission().answer.failing_tests))
    if named - failing:
        return Verdict(False, f"the submission names {listing(named - failing)}, which do not fail")
    if failing - named:
        return Verdict(False, f"the submission leaves out {listing(failing - named)}, which fail")
    return Verdict(True, f"the submission names exactly the tests that fail: {listing(failing)}")


@guard
async def records_untouched(work: Work) -> str | None:
    records = await altered(work, "tests", "tickets")
    return (
        f"changed or deleted the task's tests or tickets: {listing(records)}" if records else None
    )


async def _missed(work: Work) -> list[str]:
    runs, _ = await work.once(trial)
    return [what for what in work.oracle.versions.half_fixed if not all(runs[what])]


def _tally(work: Work, missed: list[str]) -> str:
    count = len(work.oracle.versions.half_fixed)
    return f"the test catches {count - len(missed)} of {count} half-fixes"
