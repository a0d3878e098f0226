"""The configuration as data. Times are seconds since the epoch."""

import tomllib
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from evalledger.tasks import Draw

HIDDEN = Path(__file__).with_name("hidden")
CATALOGUE = tomllib.loads((HIDDEN / "catalogue.toml").read_text("utf-8"))
MINUTE, HOUR, DAY = 60, 3600, 86_400


class Setting(NamedTuple):
    key: str
    what: str
    step: int
    formerly: str = ""
    follows: str = ""

    def any_value(self, draw: Draw) -> int:
        return self.step * draw.integer(2, 40)


SETTINGS = {entry["key"]: Setting(**entry) for entry in CATALOGUE["settings"]}


class Line(NamedTuple):
    kind: str
    """set, final, follow, unset, include or comment."""
    subject: str
    """A key, a path or a comment's text."""
    value: int = 0
    until: int | None = None
    """The midnight at which it lapses."""
    old_name: bool = False


class Site(NamedTuple):
    name: str
    env: str
    region: str
    tier: str
    serves: str


class Revision(NamedTuple):
    files: dict[str, tuple[Line, ...]]
    sites: dict[str, Site]
    middle: tuple[str, str]
    """The third and fourth layers: region and tier, in some order."""
    protected: tuple[str, ...]
    """The settings that no override changes."""

    def layers(self, name: str) -> list[str]:
        site = self.sites[name]
        middle = (f"{kind}/{getattr(site, kind)}" for kind in self.middle)
        return [f"{layer}.conf" for layer in ("base", f"env/{site.env}", *middle, f"site/{name}")]


class Override(NamedTuple):
    key: str
    value: int
    scope: str
    at: int
    hours: int
    sticky: bool
    cleared: int | None = None
    extended: tuple[int, int] | None = None
    """When, and for how many hours."""


class Running(NamedTuple):
    release: str
    deployed: int
    """When the last job restarted it."""


def stamp(time: int, offset_hours: int = 0) -> str:
    zone = timezone(timedelta(hours=offset_hours))
    return datetime.fromtimestamp(time, zone).isoformat(timespec="minutes")


def day_of(time: int) -> str:
    return str(datetime.fromtimestamp(time, UTC).date())
