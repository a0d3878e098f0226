"""The clean-up policy, as POLICY.md words it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import NamedTuple

# Each kind can use one of the next.
KINDS = ("instance", "image", "snapshot", "volume")
CLEANED_TIERS = ("sandbox", "ci")

Limits = Mapping[tuple[str, str], int]
"""Days, by kind and tier."""


class Project(NamedTuple):
    name: str
    tier: str
    lead: str
    members: tuple[str, ...]
    merged_into: "Project | None" = None

    @property
    def home(self) -> "Project":
        return self.merged_into.home if self.merged_into else self


class Resource(NamedTuple):
    id: str
    kind: str
    name: str
    project: Project
    created: date
    last_used: date | None
    uses: tuple[str, ...]
    labels: Mapping[str, str]


def reasons_to_keep(
    resources: Sequence[Resource], today: date, limits: Limits, pinned: Mapping[str, str]
) -> dict[str, str]:
    """By id, for all that stays. `pinned` has the reasons that the inventory does not show."""
    families = {
        (resource.project.name, resource.labels["family"]): resource.id
        for resource in sorted(resources, key=lambda resource: resource.created)
        if "family" in resource.labels
    }
    reasons = dict(pinned)
    for resource in resources:
        if reason := _own_reason(resource, today, limits, families.values()):
            reasons[resource.id] = reason
    for resource in sorted(resources, key=lambda resource: KINDS.index(resource.kind)):
        if resource.id in reasons:
            for used in resource.uses:
                reasons.setdefault(used, f"used by {resource.id}")
    return reasons


def _own_reason(
    resource: Resource, today: date, limits: Limits, newest: Collection[str]
) -> str | None:
    tier = resource.project.home.tier
    if tier not in CLEANED_TIERS:
        return "out of scope"
    if (today - (resource.last_used or resource.created)).days <= limits[resource.kind, tier]:
        return "within its idle limit"
    if resource.labels.get("keep-until", "") >= today.isoformat():
        return "labelled keep-until"
    return "the newest of its family" if resource.id in newest else None
