"""The fleet: which story each host gets, and the records that span hosts."""

import tomllib
from typing import NamedTuple

from evalledger.tasks import Draw, Level, fill

from .host import Host
from .release import BEGIN, END, FLEET_FAULTS, HIDDEN, MINUTE, WORDS, Lookup, Release, during


class Story(NamedTuple):
    ends: str
    steps: list[str]
    why: str = ""
    hard: bool = False
    covert: bool = False
    zone: str = ""
    mirror: str = ""


STORIES = {name: Story(**table) for name, table in tomllib.loads(HIDDEN["stories.toml"]).items()}


def stories(level: Level, ends: str, covert: bool = False) -> list[str]:
    fitting = [n for n, s in STORIES.items() if (s.ends, s.covert) == (ends, covert)]
    return [name for name in fitting if level == "hard" or not STORIES[name].hard]


def cast(draw: Draw, level: Level, status: str) -> tuple[str, list[str]]:
    """A fault of the whole fleet, if any, and a story for each production host."""
    fault, names = "", []
    harmless = [*stories(level, "on"), *stories(level, "out")]
    if level == "hard":
        # Only covert stories are off, so the hosts' own logs never bear the verdict out.
        names = [*harmless, *draw.sample(harmless, 8), *stories(level, "on", covert=True)]
        if status != "success":
            names += draw.sample(stories(level, "unknown"), 6)
            names += stories(level, "unknown", covert=True)
        if status == "failure":
            names += stories(level, "off", covert=True)
    else:
        if status == "failure":
            fault = draw.choice([*FLEET_FAULTS, *stories(level, "off")])
            if fault not in FLEET_FAULTS:
                fault, names = "", [fault]
        elif status == "insufficient_evidence":
            names = [draw.choice(stories(level, "unknown"))]
        names += draw.sample(harmless, len(harmless) - 2)
    size = draw.integer(66, 70) if level == "hard" else draw.integer(12, 14)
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
            zones = {"stuck": release.zones[0], "fresh": draw.choice(release.zones[1:])}
            zone = zones.get(story.zone, release.zones[n % len(release.zones)])
            host = Host(draw, release, name, zone, addresses[n])
            host.mirror = zones.get(story.mirror, zone)
            host.live_through(story.steps, spare, resolves_tags=level == "standard")
            if n >= len(names):
                host.environment = "staging"
            self.hosts[host] = story
        self._swaps = self._swap_addresses()
        self._probe_at_random()

    def files(self) -> dict[str, str]:
        live = [h for h in self.hosts if h.environment == "production" and h.in_service(0)]
        inventory, lookups = self._inventory()
        lookups += [lookup for host in self.hosts for lookup in host.lookups]
        return {
            **self._release.files(sorted(host.name_at(0) for host in live), lookups),
            "queue.log": self._release.log([job for host in self.hosts for job in host.jobs]),
            **{path: text for host in self.hosts for path, text in host.logs().items()},
            "inventory/hosts.csv": inventory,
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
        for host, story in self.hosts.items():
            last = min(END, host.heard_until, *host.losses, *(t for t, _ in host.addresses[1:]))
            last = 0 if story.covert or host.down else last
            for _ in range(3):
                at = draw.integer(BEGIN + 120 * MINUTE, last - MINUTE)
                host.probes.append((at, at - draw.choice([0, 0, draw.integer(60, 7000)])))

    def _inventory(self) -> tuple[str, list[Lookup]]:
        """With the hosts of other services, and what those asked of the mirrors."""
        draw, release, lookups = self._draw, self._release, []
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
                tag = f"{role}:{len(role)}.{draw.integer(10, 12)}.0"
                times = [draw.integer(BEGIN, END) for _ in range(5)]
                lookups += [Lookup(at, zone, f"10.20.1.{n}", tag) for at in times]
        header = "name,address,zone,environment,role,state\n"
        return header + "".join(f"{row},in service\n" for row in sorted(rows)), lookups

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
                said = f"{text} ({self._draw.choice(WORDS['reasons'][text.split()[0]])})"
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
        sound = [host for host, story in self.hosts.items() if story.ends == "on"]
        sound = [host for host in sound if len(host.names) == 1 and not self.hosts[host].covert]
        first, second = (host.name_at(BEGIN) for host in draw.sample(sound, 2))
        names = {"service": release.service, "sidecar": release.sidecar, "version": release.version}
        lines = []
        for message in WORDS["chat"]:
            minute, text = fill(message, first=first, second=second, **names).split(" ", 1)
            at = release.stamp(during(draw, int(minute)))
            lines.append(f"{at} <{draw.choice(WORDS['handles'])}> {text}\n")
        return "".join(lines)
