"""The release: its commits and images, its ticket, and what its tag meant where and when."""

import json
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from evalledger.tasks import Draw, Level, fill, texts

HIDDEN = texts(Path(__file__).with_name("hidden"))
WORDS = tomllib.loads(HIDDEN["words.toml"])
THREADS = tomllib.loads(HIDDEN["tickets.toml"])

# Times are seconds after the pipeline queued its jobs.
MINUTE = 60
BEGIN, CUTOFF, END = -480 * MINUTE, 300 * MINUTE, 420 * MINUTE
FLEET_FAULTS = {
    "stale-mirror": "its zone's mirror was stale, so the tag gave a cut that is not signed off",
    "wrong-commit": "the release run built a commit that is not signed off",
}


class Image(NamedTuple):
    digest: str
    build: str
    commit: str
    version: str
    builder: str
    pushed: int


class Lookup(NamedTuple):
    time: int
    mirror: str
    address: str
    tag: str


def digits(draw: Draw, count: int) -> str:
    return f"{draw.integer(16 ** (count - 1), 16**count - 1):x}"


def during(draw: Draw, minute: int) -> int:
    """Within nine minutes, and never on a whole one, which is when mirrors sync."""
    return (minute + draw.integer(0, 8)) * MINUTE + draw.integer(5, 40)


class Release:
    def __init__(self, draw: Draw, level: Level, fault: str) -> None:
        self._draw, self._level = draw, level
        self._zero = 1_930_000_000 // 86_400 * 86_400 + draw.integer(0, 300) * 86_400
        self._zero += draw.integer(18, 26) * 30 * MINUTE
        self.service: str = draw.choice(WORDS["services"])
        self.sidecar: str = draw.choice(WORDS["sidecars"])
        self.zones: list[str] = draw.sample(WORDS["zones"], 4 if level == "hard" else 3)
        major, minor = draw.integer(2, 9), draw.integer(3, 40)
        self.version = f"{major}.{minor}.0"
        self._build = draw.integer(1000, 8000)
        self.images: list[Image] = []
        self.older = [
            self._push(digits(draw, 10), f"{major}.{minor - age}.0", -4000 * age) for age in (2, 1)
        ]
        cuts = [self._push(digits(draw, 10), self.version, minute) for minute in (-400, -320, -240)]
        self._pulls = dict(zip(cuts, sorted(draw.sample(range(300, 340), 3)), strict=True))
        self.good, self._bad, self._other = draw.shuffled(cuts)

        # A run that built the wrong commit does no harm if the tag is moved back in time.
        put_right = fault != "wrong-commit" and level == "hard" and draw.integer(0, 1) == 1
        misbuilt = put_right or fault == "wrong-commit"
        self.run = self._push((self._bad if misbuilt else self.good).commit, self.version, -55)
        self.hand = self._push(self.good.commit, self.version, 60, "workstation")
        self._push(self._other.commit, self.version, 145)
        self._tags = [(image.pushed, image) for image in self.images if image.builder == "ci"]
        if put_right:
            self._tags = sorted([*self._tags, (during(draw, -44), self.good)])

        stuck_on = self._bad if fault == "stale-mirror" else self.good
        self._syncs = {zone: self._mirror(zone, stuck_on) for zone in self.zones}

    @property
    def counting(self) -> list[Image]:
        return [i for i in self.images if (i.commit, i.builder) == (self.good.commit, "ci")]

    def stamp(self, time: int) -> str:
        return datetime.fromtimestamp(self._zero + time, UTC).isoformat()[:19] + "Z"

    def log(self, lines: list[tuple[int, str]]) -> str:
        return "".join(f"{self.stamp(at)} {text}\n" for at, text in sorted(lines))

    def tagged(self, zone: str, time: int) -> Image:
        synced = max(at for at, finished in self._syncs[zone] if finished and at < time)
        return [image for at, image in self._tags if at < synced][-1]

    def files(self, targets: list[str], lookups: list[Lookup]) -> dict[str, str]:
        built = [image for image in self.images if image.builder == "ci"]
        return {
            **{f"ci/{image.build}.log": self._build_log(image, targets) for image in built},
            **{f"registry/mirrors/{z}.log": self._mirror_log(z, lookups) for z in self.zones},
            "registry/events.jsonl": self._events(),
            "source/main.txt": self._commits(),
            f"tickets/release-{self.version}.md": self._ticket(),
        }

    def _push(self, commit: str, version: str, minute: int, builder: str = "ci") -> Image:
        draw = self._draw
        self._build += draw.integer(1, 9)
        digest = f"sha256:{digits(draw, 12)}"
        build = str(self._build) if builder == "ci" else f"local-{commit[:7]}"
        self.images.append(Image(digest, build, commit, version, builder, during(draw, minute)))
        return self.images[-1]

    def _mirror(self, zone: str, stuck_on: Image) -> list[tuple[int, bool]]:
        """The first zone's mirror is stuck for most of the day. The rest fail when it is safe."""
        times = range(BEGIN + self._draw.integer(0, 29) * MINUTE, END, 30 * MINUTE)
        if zone == self.zones[0]:
            return [(at, not stuck_on.pushed + 30 * MINUTE < at < 270 * MINUTE) for at in times]
        return [
            (at, -40 * MINUTE < at < 190 * MINUTE or self._draw.integer(0, 2) > 0) for at in times
        ]

    def _mirror_log(self, zone: str, lookups: list[Lookup]) -> str:
        def outcome(finished: bool) -> str:
            if finished:
                return f"finished, {self._draw.integer(210, 214)} tags compared"
            return f"gave up, {self._draw.choice(WORDS['sync_failures'])}"

        lines = [(at, f"sync {outcome(ok)}") for at, ok in self._syncs[zone]]
        lines += [(at, f"lookup {tag} by {by}") for at, of, by, tag in lookups if of == zone]
        return self.log(lines)

    def _events(self) -> str:
        events: list[tuple[int, dict[str, object]]] = []
        for i in self.images:
            labels = {"version": i.version, "commit": i.commit, "build": i.build}
            push = {"event": "push", "digest": i.digest, "builder": i.builder, "labels": labels}
            events.append((i.pushed, dict(push)))
        for at, i in self._tags:
            tag = f"{self.service}:{i.version}"
            events.append((at, {"event": "tag", "tag": tag, "digest": i.digest}))
        events.sort(key=lambda event: event[0])
        return "".join(json.dumps({"time": self.stamp(at), **rest}) + "\n" for at, rest in events)

    def _commits(self) -> str:
        subjects = self._draw.sample(WORDS["subjects"], 5)
        pulls = {self.older[0]: 281, self.older[1]: 294, **self._pulls}
        lines = [
            f"{image.commit} {self.stamp(image.pushed - 7 * MINUTE)} {subject} (#{pull})\n"
            for (image, pull), subject in zip(pulls.items(), subjects, strict=True)
        ]
        return "".join(reversed(lines))

    def _ticket(self) -> str:
        draw = self._draw
        roles = ("owner", "heir", "tester", "author")
        people = dict(zip(roles, draw.sample(WORDS["handles"], 4), strict=True))
        thread = draw.choice(THREADS[self._level])
        times = [self.stamp(during(draw, -220 + 18 * n)) for n in range(len(thread))]
        cuts = {"good": self.good, "bad": self._bad, "other": self._other}
        values = {
            **people,
            **{name: f"#{self._pulls[image]}" for name, image in cuts.items()},
            **{f"at{n}": time[11:16] for n, time in enumerate(times, 1)},
        }
        parts = [
            f"# Release {self.service} {self.version}",
            f"Opened and owned by {people['owner']}. A cut goes by the pull request it ends with.",
        ]
        for time, comment in zip(times, thread, strict=True):
            role, text = comment.split(": ", 1)
            parts.append(f"**{people[role]}**, {time}\n{fill(text, **values)}")
        return "\n\n".join(parts) + "\n"

    def _build_log(self, image: Image, targets: list[str]) -> str:
        is_release = image == self.run
        steps = [
            "staging: soak passed",
            *(f"deploy: {host} <- {self.service}:{self.version} ok" for host in targets),
            f"deploy: {len(targets)} of {len(targets)} ok",
        ]
        return fill(
            HIDDEN["build.txt"],
            **image._asdict() | {"pushed": self.stamp(image.pushed)},
            service=self.service,
            trigger="a release run" if is_release else "a merge or a re-run",
            start=self.stamp(image.pushed - 6 * MINUTE),
            tested=self.stamp(image.pushed - MINUTE),
            tests=self._draw.integer(410, 419),
            rollout="".join(f"{self.stamp(0)} {step}\n" for step in steps if is_release),
            end=self.stamp(2 if is_release else image.pushed + 2),
        )
