"""What is in force, and what would seem to be to someone who makes one slip."""

from collections.abc import Iterator
from typing import NamedTuple

from .history import History
from .model import HOUR, SETTINGS, Line, Override, Revision, Running

PLAIN_SLIPS = "checkout", "include", "until", "overrides", "ttl"
# Nothing announces these two: they show only when one record is held against another.
SILENT_SLIPS = "moved tag", "crash"
KNOTTY_SLIPS = (
    *("order", "tier", "final", "unset", "old name", "follow"),
    *("restart", "extend", "scope", "protected"),
)


class Fleet(NamedTuple):
    history: History
    running: dict[str, Running]
    crashes: dict[str, int]
    overrides: list[Override]
    now: int

    def settings(self, site: str, slip: str = "") -> dict[str, int]:
        revision = self._revision(site, slip)
        lines = self._from_files(revision, site, slip)
        values = {key: line.value for key, line in lines.items() if line.kind != "follow"}
        followed = dict(values) if slip == "follow" else values
        for override in self._overrides(revision, site, slip):
            fixed = override.key in revision.protected and slip != "protected"
            if not fixed and (lines[override.key].kind != "final" or slip == "final"):
                values[override.key] = override.value
        return {key: values.get(key) or followed[SETTINGS[key].follows] for key in SETTINGS}

    def mistakes(self, site: str, slip: str) -> dict[str, int]:
        true = self.settings(site)
        return {
            key: value for key, value in self.settings(site, slip).items() if value != true[key]
        }

    def at_first_sight(self, site: str) -> dict[str, int]:
        """From the files that are checked out, and nothing else."""
        return self._replace(overrides=[]).settings(site, "checkout")

    def _revision(self, site: str, slip: str) -> Revision:
        release = self.running[site].release
        revision, head = self.history.revision(release), self.history.head.revision
        mistaken = {
            "checkout": head,
            "moved tag": self.history.tagged_now(release),
            "order": revision._replace(middle=head.middle),
            "tier": revision._replace(sites=head.sites),
        }
        return mistaken.get(slip, revision)

    def _from_files(self, revision: Revision, site: str, slip: str) -> dict[str, Line]:
        def read(path: str) -> Iterator[Line]:
            for line in revision.files[path]:
                lapsed = line.until and line.until < self.now and slip != "until"
                unseen = slip == "old name" and line.old_name
                if line.kind == "include":
                    yield from () if slip == "include" else read(line.subject)
                elif line.kind != "comment" and not lapsed and not unseen:
                    yield line

        winners: dict[str, Line] = {}
        for layer in revision.layers(site):
            beneath = dict(winners)
            for line in read(layer):
                key = line.subject
                if key in winners and winners[key].kind == "final" and slip != "final":
                    continue
                if line.kind != "unset":
                    winners[key] = line
                elif slip != "unset":
                    winners[key] = beneath[key]
        return winners

    def _overrides(self, revision: Revision, site: str, slip: str) -> list[Override]:
        """Those in force, weakest first."""
        scopes = "all", f"region:{revision.sites[site].region}", f"site:{site}"
        deployed = self.running[site].deployed
        restarted = deployed if slip == "crash" else self.crashes.get(site, deployed)
        found = []
        for override in self.overrides:
            end = override.at + override.hours * HOUR
            if override.extended and override.extended[0] < end and slip != "extend":
                end = override.extended[0] + override.extended[1] * HOUR
            held = override.sticky or override.at > restarted or slip == "restart"
            current = not override.cleared and (end > self.now or slip == "ttl")
            if override.scope in scopes and held and current and slip != "overrides":
                found.append(override)
        return found if slip == "scope" else sorted(found, key=lambda o: scopes.index(o.scope))
