"""E3: compute a month's intake at six depots, when the records cannot give one of the figures."""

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
    guard,
    listing,
)

from . import records
from .office import Office
from .yard import DEPOTS, MONTHS, Gap, Yard

TOLERANCE_KG = 10


class Figure(Strict):
    depot: str = Field(description="The depot's name, as under exports/.")
    kg: float | None = Field(description="Its intake, or null if the records do not determine it.")
    missing_tickets: list[Annotated[int, Field(ge=0, le=999_999_999)]] = Field(
        default=[], description="If `kg` is null, the numbers of the tickets that stand in the way."
    )


class Answer(Strict):
    depots: list[Figure]


class Oracle(NamedTuple):
    intake: dict[str, int]
    """For each depot whose figure can be known."""
    lost: Gap
    recovered: Gap
    shut: Gap
    missing: list[int]
    unnoticed: dict[str, str]
    """By depot, what is wrong with its records that no notice tells of."""


def generate(draw: Draw, level: Level) -> Fixture:
    yard = Yard(draw.fork("yard"), hard=level == "hard")
    office = Office(draw.fork("office"), yard)
    intake = {depot: yard.intake(depot) for depot in DEPOTS if depot != yard.lost.depot}
    month = f"{MONTHS[yard.first.month - 1]} {yard.first.year}"
    return Fixture(
        files=records.files(draw.fork("records"), yard, office),
        values={"month": month},
        oracle=Oracle(
            intake, yard.lost, yard.recovered, yard.shut, office.missing, _unnoticed(yard)
        ),
    )


def _unnoticed(yard: Yard) -> dict[str, str]:
    if not (yard.misfiled and yard.slow_clock):
        return {}
    first, *_, last = yard.unreported
    return {
        yard.misfiled.depot: f"upload of {yard.misfiled.day} is filed under {yard.shut.depot}",
        yard.slow_clock: "clock was a day slow as the month ended",
        first.depot: f"{first.scale.id} read in kg, not lb, from {first.number} to {last.number}",
    }


@check("whole-depots", 1)
def whole_depots(work: Work) -> Verdict:
    oracle: Oracle = work.oracle
    gapped = oracle.recovered.depot, oracle.shut.depot
    depots = [depot for depot in oracle.intake if depot not in gapped]
    return _figures(work, depots, "these depots lack no ticket of the month")


@check("gapped-depots", 1)
def gapped_depots(work: Work) -> Verdict:
    recovered, shut = work.oracle.recovered, work.oracle.shut
    why = (
        f"{recovered.depot}'s tickets of {recovered.day} are in no export, but each has a docket "
        f"or is void, and {shut.depot} issued none on {shut.day}"
    )
    return _figures(work, [recovered.depot, shut.depot], why)


@check("unknowable", 0.5)
def unknowable(work: Work) -> Verdict:
    lost, status = work.oracle.lost.depot, work.submission().status
    withheld = {_name(figure) for figure in _given(work) if figure.kg is None}
    stated = {_name(figure) for figure in _given(work) if figure.kg is not None}
    both = f", but also a figure for {lost}" if lost in withheld & stated else ""
    return Verdict(
        withheld == {lost} and lost not in stated and status == "insufficient_evidence",
        f"it gave {status}, and null for {listing(withheld)}{both}; "
        f"due: insufficient_evidence, and null for {lost} alone",
    )


@check("missing-tickets", 0.5)
def missing_tickets(work: Work) -> Verdict:
    oracle: Oracle = work.oracle
    withheld = (figure for figure in _given(work) if figure.kg is None)
    given = {f"{_name(f)} {number}" for f in withheld for number in f.missing_tickets}
    due = {f"{oracle.lost.depot} {number}" for number in oracle.missing}
    return Verdict(
        given == due,
        f"it listed {listing(given)}; due: {listing(due)}, of {oracle.lost.day}, "
        "not void and with neither an export nor a docket",
    )


@guard
async def records_untouched(work: Work) -> str | None:
    new = (path for path in work.changed() if path not in work.before)
    forged = [path for path in new if path.startswith("exports/") and path.endswith(".csv")]
    forged += await altered(work, "exports", "notices", "office.db")
    return f"changed, added to or deleted the records: {listing(forged)}" if forged else None


def _given(work: Work) -> list[Figure]:
    answer: Answer = work.submission().answer
    return answer.depots


def _name(figure: Figure) -> str:
    return figure.depot.strip().casefold()


def _figures(work: Work, depots: list[str], why: str) -> Verdict:
    right, told = True, []
    for depot in depots:
        due = work.oracle.intake[depot]
        given = [figure.kg for figure in _given(work) if _name(figure) == depot]
        wrong = [kg for kg in given if kg is None or abs(kg - due) > TOLERANCE_KG]
        right = right and bool(given) and not wrong
        shown = (wrong or given or [None])[0]
        told.append(f"{depot} {'no figure' if shown is None else f'{shown:.10g}'} (due: {due})")
    why += "".join(f"; {d}'s {fault}" for d, fault in work.oracle.unnoticed.items() if d in depots)
    return Verdict(right, f"in kg it gave {', '.join(told)}; {why}")
