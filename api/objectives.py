"""An SLO file, and where its objectives stand, as a JSON document."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from evalledger.api.documents import timestamp
from evalledger.api.figures import Document
from evalledger.ledger.catalogue import memoised
from evalledger.ledger.errors import Exit
from evalledger.ledger.projections import objectives as slo
from evalledger.ledger.projections.activity import Tally
from evalledger.ledger.projections.falls import Observation
from evalledger.ledger.projections.objectives import Indicator, Objective, Standing
from evalledger.ledger.survey import Reading
from evalledger.ledger.user_files import ONE_OR_MORE, Table, read_toml, validated

_UNITS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000}
_MOST_RUNS_NAMED = 5


def _milliseconds(given: object) -> int:
    match = re.fullmatch(r"([1-9][0-9]{0,4}) ?([dhm])", given) if isinstance(given, str) else None
    if not match:
        raise ValueError('write days, hours or minutes, as in "28d", "12h" or "30m"')
    return int(match[1]) * _UNITS[match[2]]


def _share(given: object) -> object:
    if not isinstance(given, float) or not 0 < given < 1:
        raise ValueError("write a share above 0 and below 1, as in 0.995 for 99.5%")
    return given


_Span = Annotated[int, BeforeValidator(_milliseconds)]


class _Objective(Table):
    indicator: Indicator
    target: Annotated[float, BeforeValidator(_share)]
    name: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    seconds: Annotated[float, Field(gt=0, le=86_400)] | None = None
    model: str = "*"
    suite: str | None = None
    source: Literal["runs", "traffic"] | None = None

    @model_validator(mode="after")
    def _can_be_measured(self) -> Self:
        if (self.indicator == "latency") != (self.seconds is not None):
            raise ValueError("`seconds` goes with the indicator `latency`, which needs it")
        if self.source == "traffic" and (self.suite or self.indicator == "completion"):
            raise ValueError("proxied traffic has no suite, and no trials to complete")
        return self


class _File(Table):
    window: _Span = 28 * _UNITS["d"]
    recent: _Span = _UNITS["d"]
    objectives: Annotated[list[_Objective], ONE_OR_MORE, Field(min_length=1, max_length=100)]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.recent >= self.window:
            raise ValueError("`recent`, by default a day, must be shorter than `window`")
        name, count = Counter(o.name or o.indicator for o in self.objectives).most_common(1)[0]
        if count > 1:
            raise ValueError(f"two objectives are named {name!r}; give each its own `name`")
        return self


def read_objectives(path: Path) -> list[Objective]:
    file = validated(_File, read_toml(path), path)
    return [
        Objective(
            **own.model_dump(exclude={"name"}),
            name=own.name or own.indicator,
            window=file.window,
            recent=file.recent,
        )
        for own in file.objectives
    ]


def slo_document(
    objectives: Sequence[Objective],
    readings: Iterable[Reading],
    now: int,
    raised: Collection[tuple[str, str]] = (),
) -> Document:
    counted = [reading for reading in readings if _counts(reading)]
    standings = [
        slo.standing(
            objective,
            (found for reading in counted for found in _observations(objective, reading)),
            now,
            [kind for name, kind in raised if name == objective.name],
        )
        for objective in objectives
    ]
    return {
        "time": timestamp(now),
        "objectives": list(map(_standing, standings)),
        "alerts": [
            {"objective": own.objective.name, **alert._asdict()}
            for own in standings
            for alert in own.alerts
        ],
    }


def _counts(reading: Reading) -> bool:
    card = reading.card
    return card is None or (
        card.valid and not card.history.retraction and card.history.plan.level != "lossy"
    )


def _observations(objective: Objective, reading: Reading) -> list[Observation]:
    if reading.activity is None:
        return []
    observe = partial(slo.observations, objective, reading.run, reading.activity)
    return memoised(reading, objective, observe)


def _span(milliseconds: int) -> str:
    return next(
        f"{milliseconds // ms}{unit}" for unit, ms in _UNITS.items() if not milliseconds % ms
    )


def _counted(tally: Tally) -> Document:
    value = 1 - tally.bad / tally.total if tally.total else None
    return {"total": tally.total, "bad": tally.bad, "value": value}


def _standing(own: Standing) -> Document:
    objective, allowed = own.objective, own.objective.allowed(own.whole)
    return {
        **objective._asdict(),
        "window": _span(objective.window),
        "recent": _span(objective.recent),
        "status": own.status,
        **_counted(own.whole),
        "budget": float(allowed),
        "budget_left": own.budget_left,
        "burn_rate": objective.burn(own.whole),
        "recent_burn_rate": objective.burn(own.recent),
        "models": [
            {
                **spent.deployment._asdict(),
                "first": timestamp(spent.first),
                "last": timestamp(spent.last),
                **_counted(spent.tally),
                "spent": float(spent.tally.bad / allowed),
                "runs": spent.runs[:_MOST_RUNS_NAMED],
            }
            for spent in own.spending
        ],
    }


def exit_code(document: Document) -> Exit:
    statuses = {objective["status"] for objective in document["objectives"]}
    if document["alerts"] or "missed" in statuses:
        return Exit.VERDICT_AGAINST
    return Exit.INCONCLUSIVE if "inconclusive" in statuses else Exit.OK
