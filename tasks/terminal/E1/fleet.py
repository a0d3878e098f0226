"""The fleet: which story each host gets, and the records that span hosts."""

import tomllib
from typing import NamedTuple

from evalledger.tasks import Draw, Level, fill

from .host import Host
from .release import BEGIN, END, FLEET_FAULTS, HIDDEN, MINUTE, WORDS, Release, during


class Story(NamedTuple):
    ends: str
    steps: list[str]
    why: str = ""
    hard: bool = False


STORIES = {name: Story(**table) for name, table in tomllib.loads(HIDDEN["stories.toml"]).items()}


def stories(level: Level, ends: str) -> list[str]:
    return [n for n, s in STORIES.items() if s.ends == ends and (level == "hard" or not s.hard)]


def cast(draw: Draw, level: Level, status: str) -> tuple[str, list[str]]:
    """A fault of the whole fleet, if any, and a story for each production host."""
    hard = level == "hard"
    fault, names = "", []
    if status == "failure":
        fault = draw.choice([*FLEET_FAULTS, *stories(level, "off")])
        if fault not in FLEET_FAULTS:
            fault, names = "", [fault]
        if hard:
            names += [draw.choice(stories(level, ends)) for ends in ("off", "unknown")]
    elif status == "insufficient_evidence":
        names = draw.sample(stories(level, "unknown"), 3 if hard else 1)
    harmless = [*stories(level, "on"), *stories(level, "out")]
    names += draw.sample(harmless, len(harmless) - 2)
    size = draw.integer(36, 40) if hard else draw.integer(12, 14)
    return fault, draw.shuffled([*names, *["plain"] * (size - len(names))])


class Fleet:
    def __init__(self, draw: Draw, level: Level, release: Release, names: list[str]) -> None:
        self._draw, self._release = draw, release
        staged = [STORIES[draw.choice(["fell-back", "booted", "hand-built"])] for _ in range(3)]
        told = [*(STORIES[name] for name in names), *staged]
        numbers = draw.sample(range(100, 1000), 2 * len(told))
        addresses = [f"10.20.0.{n}" for n in draw.sample(range(10, 250), len(told))]
        self.hosts: dict[Host, Story] = {}
        for n, story in enumerate(told):
            name, spare = (f"node-{numbers.pop()}" for _ in range(2))
            host = Host(draw, release, name, release.zones[n % len(release.zones)], addresses[n])
            host.live_through(story.steps, spare, resolves_tags=level == "standard")
            if n >= len(names):
                host.environment = "staging"
            self.hosts[host] = story
        self._swaps = self._swap_addresses()
        self._probe_at_random()

    def files(self) -> dict[str, str]:
        live = [h for h in self.hosts if h.environment == "production" and h.in_service(0)]
        return {
            **self._release.files(sorted(host.name_at(0) for host in live)),
            **{path: text for host in self.hosts for path, text in host.logs().items()},
            "inventory/hosts.csv": self._inventory(),
            "inventory/changes.log": self._changes(),
            "probes.csv": self._probes(),
            "chat.txt": self._chat(),
        }

    def _swap_addresses(self) -> list[tuple[int, Host, Host]]:
        partners = [host for host, story in self.hosts.items() if story == STORIES["plain"]]
        swaps = []
        for host in self.hosts:
            if (at := host.swaps_at) is not None:
                partner = partners.pop()
                host.addresses.append((at, partner.address_at(BEGIN)))
                partner.addresses.append((at, host.address_at(BEGIN)))
                partner.probes.append((probed := during(self._draw, 250), probed))
                swaps.append((at, host, partner))
        return swaps

    def _probe_at_random(self) -> None:
        """Never so late that it would settle, or muddle, what a story is about."""
        draw = self._draw
        for host in self.hosts:
            last = min(END, host.heard_until, *host.losses, *(t for t, _ in host.addresses[1:]))
            for _ in range(3):
                at = draw.integer(BEGIN + 120 * MINUTE, last - MINUTE)
                host.probes.append((at, at - draw.choice([0, 0, draw.integer(60, 7000)])))

    def _inventory(self) -> str:
        release = self._release
        rows = [
            f"{h.name_at(BEGIN)},{h.address_at(BEGIN)},{h.zone},{h.environment},{release.service}"
            for h in self.hosts
        ]
        taken = [name for host in self.hosts for _, name in host.names]
        roles = [role for role in WORDS["services"] if role != release.service]
        for n, number in enumerate(self._draw.sample(range(100, 1000), len(rows) // 2), 10):
            if f"node-{number}" not in taken:
                zone, role = self._draw.choice(release.zones), self._draw.choice(roles)
                rows.append(f"node-{number},10.20.1.{n},{zone},production,{role}")
        header = "name,address,zone,environment,role,state\n"
        return header + "".join(f"{row},in service\n" for row in sorted(rows))

    def _changes(self) -> str:
        entries = [
            (at, host, f"swap addresses of {host.name_at(at)} and {partner.name_at(at)}")
            for at, host, partner in self._swaps
        ]
        for host in self.hosts:
            entries += [(at, host, f"{verb} {host.name_at(at)}") for at, verb in host.changes]
            entries += [(at, host, f"rename {host.names[0][1]} to {n}") for at, n in host.names[1:]]
        entries.sort(key=lambda entry: entry[0])
        latest: dict[Host, int] = {}
        lines = []
        for number, (at, host, text) in enumerate(entries, self._draw.integer(2000, 7000)):
            if text.startswith("void"):
                said = f"void CH-{latest[host]}"
            else:
                said = f"{text} ({self._draw.choice(WORDS['reasons'])})"
            latest[host] = number
            lines.append(f"{self._release.stamp(at)} CH-{number} {said}\n")
        return "".join(lines)

    def _probes(self) -> str:
        images = {image.digest: image for image in self._release.images}
        rows = []
        for host in self.hosts:
            for at, answered in host.probes:
                image = images[host.service.digest_at(answered)]
                where = f"{self._release.stamp(at)},{host.address_at(answered)}"
                rows.append(f"{where},{image.version},{image.build},{at - answered}\n")
        return "time,address,version,build,age_s\n" + "".join(sorted(rows))

    def _chat(self) -> str:
        draw, release = self._draw, self._release
        first, second = (host.name_at(BEGIN) for host in draw.sample(list(self.hosts), 2))
        names = {"service": release.service, "sidecar": release.sidecar, "version": release.version}
        lines = []
        for message in WORDS["chat"]:
            minute, text = fill(message, first=first, second=second, **names).split(" ", 1)
            at = release.stamp(during(draw, int(minute)))
            lines.append(f"{at} <{draw.choice(WORDS['handles'])}> {text}\n")
        return "".join(lines)
