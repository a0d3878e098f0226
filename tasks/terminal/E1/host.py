"""One host: it lives through a story, and leaves a log, probes and inventory changes."""

from dataclasses import dataclass, field

from evalledger.tasks import Draw

from .release import BEGIN, CUTOFF, END, MINUTE, Image, Lookup, Release, digits, during

OTHER = {"a": "b", "b": "a"}
LOSS = 40 * MINUTE
OUTAGE = 56 * MINUTE


@dataclass
class Unit:
    name: str
    slots: dict[str, str]
    live: str
    default: str
    history: list[tuple[int, str]] = field(default_factory=list)
    """When each digest went live."""

    def switch(self, time: int, slot: str) -> None:
        self.live = slot
        self.history.append((time, self.slots[slot]))

    def digest_at(self, time: int) -> str:
        return [digest for at, digest in self.history if at <= time][-1]


class Host:
    def __init__(self, draw: Draw, release: Release, name: str, zone: str, address: str) -> None:
        self._draw, self._release = draw, release
        self.names = [(BEGIN, name)]
        self.addresses = [(BEGIN, address)]
        self.zone, self.mirror, self.environment = zone, zone, "production"
        self.jobs: list[tuple[int, str]] = []
        self.lookups: list[Lookup] = []
        self.down = range(0)
        self._clock_error = (END, 0)
        """From when, and how far ahead."""
        self.changes: list[tuple[int, str]] = []
        self.probes: list[tuple[int, int]] = []
        """The time of the row, and of the answer."""
        self.swaps_at: int | None = None
        self.losses: list[int] = []
        self.heard_until = END
        self._lines: list[tuple[int, str]] = []
        self.service = self._open(release.service, [image.digest for image in release.older])
        self._sidecar = self._open(release.sidecar, [self._any_digest(), self._any_digest()])

    def name_at(self, time: int) -> str:
        return [name for at, name in self.names if at <= time][-1]

    def address_at(self, time: int) -> str:
        return [address for at, address in self.addresses if at <= time][-1]

    def in_service(self, time: int) -> bool:
        standing: list[tuple[int, str]] = []
        for change in self.changes:
            standing = standing[:-1] if change[1] == "void" else [*standing, change]
        past = [verb for at, verb in standing if at <= time]
        return not past or past[-1] == "resume"

    @property
    def counts(self) -> bool:
        return self.environment == "production" and self.in_service(CUTOFF)

    def live_through(self, steps: list[str], spare_name: str, resolves_tags: bool) -> None:
        """The sidecar's troubles look just like the service's, and are mixed in with them."""
        draw = self._draw
        noise = [
            f"{draw.integer(-450, -100)} deploy",
            f"{draw.integer(-80, 150)} {draw.choice(['deploy', 'trial', 'stall'])}",
            f"{draw.integer(170, 360)} {draw.choice(['deploy', 'stall', 'trip', 'trip'])}",
        ]
        timed = [
            (during(draw, int(step.split()[0])), unit, step.split()[1:])
            for unit, some in ((self.service, steps), (self._sidecar, noise))
            for step in some
        ]
        for time, _, words in timed:
            if words in (["boot", "slow"], ["boot", "late"]):
                self.down = range(time - OUTAGE, time)
        for time, unit, (verb, *rest) in sorted(timed, key=lambda step: step[0]):
            if time in self.down or time + MINUTE in self.down:
                continue
            match verb:
                case "sidecar":
                    self._install(time, self._sidecar, "deploy", *self._image(time, [], False))
                case "deploy" | "trial" | "stall":
                    self._install(time, unit, verb, *self._image(time, rest, resolves_tags))
                case "trip":
                    unit.default = OTHER[unit.live]
                    unit.switch(time, unit.default)
                    self._lines.append((time, f"{unit.name}: watchdog tripped"))
                case "boot":
                    for each in (self.service, self._sidecar):
                        each.switch(time, each.default)
                    self._lines.append((time, "host booted"))
                    # A slow clock went on from when the power failed. A fast one is on local time.
                    errors = {"slow": draw.integer(40, 200) - OUTAGE, "fast": 60 * MINUTE}
                    self._clock_error = (time, errors.get("".join(rest), 0))
                case "lose":
                    self.losses.append(time)
                    # Too many lines go missing for all of them to have been ticks.
                    self._lines += [(time + n, "") for n in range(draw.integer(5, 9))]
                case "silence":
                    self.heard_until = time
                case "probe":
                    self.probes.append((time, during(draw, int(rest[0])) if rest else time))
                case "rename":
                    self.names.append((time, spare_name))
                case "swap":
                    self.swaps_at = time
                case _:
                    self.changes.append((time, verb))

    def logs(self) -> dict[str, str]:
        first = BEGIN + self._draw.integer(60, 1700)
        beats = range(first, END, 1790 + self._draw.integer(0, 9))
        ticks = [(at, "tick") for at in beats if at not in self.down]
        wrong_from, error = self._clock_error
        lines = sorted([*self._lines, *ticks], key=lambda line: line[0])
        logs: dict[str, str] = {}
        for number, (at, text) in enumerate(lines, self._draw.integer(1000, 80_000)):
            if at < self.heard_until and not any(0 <= at - lost < LOSS for lost in self.losses):
                path = f"hosts/{self.name_at(at)}.log"
                stamp = self._release.stamp(at + error if at >= wrong_from else at)
                logs[path] = f"{logs.get(path, '')}{stamp} {number} {text}\n"
        return logs

    def _any_digest(self) -> str:
        return f"sha256:{digits(self._draw, 12)}"

    def _open(self, name: str, digests: list[str]) -> Unit:
        live = self._draw.choice("ab")
        unit = Unit(name, {OTHER[live]: digests[0], live: digests[1]}, live, live)
        unit.switch(BEGIN, live)
        slots = f"a={unit.slots['a']} b={unit.slots['b']}"
        self._lines.append((BEGIN, f"{name}: state {slots} live={live} default={live}"))
        return unit

    def _image(self, time: int, wanted: list[str], resolves_tags: bool) -> tuple[str, str]:
        """Its digest, and how the log refers to it."""
        release = self._release
        if wanted == ["tag"]:
            digest = release.tagged(self.mirror, time).digest
            tag = f"{release.service}:{release.version}"
            self.lookups.append(Lookup(time - 1, self.mirror, self.address_at(time), tag))
            return digest, f":{release.version}" + (f"@{digest}" if resolves_tags else "")
        named: dict[str, Image] = {"good": release.good, "hand": release.hand}
        digest = named[wanted[0]].digest if wanted else self._any_digest()
        return digest, f"@{digest}"

    def _install(self, time: int, unit: Unit, verb: str, digest: str, reference: str) -> None:
        slot = OTHER[unit.live]
        unit.slots[slot] = digest
        job = f"job-{digits(self._draw, 7)}"
        handed = time - self._draw.integer(2, 4)
        self.jobs.append((handed, f"{job} for {unit.name} handed to {self.name_at(handed)}"))
        said = [f"loaded {unit.name}{reference} into {slot} for {job}"]
        said += [f"check of {slot} failed"] * self._draw.integer(verb == "stall", 2)
        if verb != "stall":
            said += [f"check of {slot} passed", f"promoted {slot}"]
            unit.switch(time + 3 * (len(said) - 1), slot)
        if verb == "deploy":
            said.append(f"committed {slot}")
            unit.default = slot
        self._lines += [(time + 3 * n, f"{unit.name}: {text}") for n, text in enumerate(said)]
