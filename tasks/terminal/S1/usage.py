"""The access log, and the inventory's summary of it."""

from collections.abc import Collection, Iterable
from datetime import date, timedelta
from typing import NamedTuple

from evalledger.tasks import Draw

from .policy import Resource
from .wording import WORDS

Log = dict[str, list[tuple[date, str]]]
"""Days and accounts, by resource."""


class Usage(NamedTuple):
    log: Log
    true: list[Resource]
    """The resources, with their last use as the log has it."""


def record(
    draw: Draw, listed: Iterable[Resource], today: date, unnoticed: Collection[str], upkeep: bool
) -> Usage:
    """The inventory misses one account, which has lately used the `unnoticed` resources."""
    missed, *workloads = draw.shuffled(WORDS["workloads"])

    def since(first: date, last: date) -> date:
        return first + timedelta(draw.integer(0, (last - first).days))

    usage = Usage({}, [])
    for resource in listed:
        uses = []
        if last := resource.last_used:
            days = [last, *(since(resource.created, last) for _ in range(draw.integer(0, 2)))]
            uses = [(day, draw.choice([*resource.project.members, *workloads])) for day in days]
        if resource.id in unnoticed:
            uses.append((today - timedelta(draw.integer(2, 13)), missed))
        usage.true.append(resource._replace(last_used=max(uses)[0] if uses else None))
        if upkeep and draw.integer(0, 2):
            day = since(max(resource.created, today - timedelta(30)), today)
            uses.append((day, draw.choice(WORDS["upkeep"])))
        usage.log[resource.id] = sorted(uses)
    return usage
