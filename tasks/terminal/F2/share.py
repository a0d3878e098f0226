"""Four days on the share: who changed what, and what each backup caught."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from evalledger.tasks import Draw

from .contents import WORDS, File

DAY = 24 * 60
"""Times are minutes since the first midnight."""
NIGHTS = [day * DAY + 23 * 60 + 30 for day in range(4)]
TAPE = NIGHTS[1] + 20


class Actor(NamedTuple):
    name: str
    session: str


class Share:
    """Changes are planned in any order, and `play` makes them in order of time."""

    def __init__(self, draw: Draw, inventory: int) -> None:
        self._draw, self.inventory = draw, inventory
        self._start = datetime(2031, draw.integer(7, 12), draw.integer(1, 24))
        self._plan: list[tuple[int, Callable[[], None]]] = []
        self._sessions = draw.integer(0, 0xFFFF)
        self._logins: dict[tuple[str, int], Actor] = {}
        self._held: dict[str, bool] = {}
        self._changes = draw.integer(10_000, 80_000)
        self.marks: list[str] = []
        self.files: list[File] = []
        self.journal: list[str] = []
        self.copies: dict[int, dict[str, bytes]] = {}
        """The whole share, at the time of each backup and of the inventory."""

    def stamp(self, minute: int) -> str:
        return f"{self._start + timedelta(minutes=minute):%Y-%m-%dT%H:%MZ}"

    def session(self) -> str:
        self._sessions += 0x9E37  # Odd, so no id comes twice.
        return f"s{self._sessions % 0x10000:04x}"

    def write(self, minute: int, file: File, data: bytes | None, logged: bool = True) -> None:
        """None deletes it."""
        self._plan.append((minute, partial(self._write, minute, file, data, logged=logged)))

    def roll_back(self, minute: int, file: File, night: int) -> None:
        self._plan.append((minute, partial(self._roll_back, minute, file, night)))

    def sweep(self, minute: int, file: File, data: bytes | None, run: Actor) -> None:
        self._plan.append((minute, partial(self._sweep, minute, file, data, run)))

    def mark(self, minute: int, file: File, last_day: int | None) -> None:
        self._plan.append((minute, partial(self._mark, minute, file, last_day)))

    def hold(self, minute: int, folder: str, on: bool) -> None:
        self._plan.append((minute, partial(self._hold, minute, folder, on)))

    def snapshot(self, night: int) -> str:
        return f"nightly-{self.stamp(night)[:10]}"

    def move(self, minute: int, old: str, new: str) -> None:
        self._plan.append((minute, partial(self._move, minute, old, new)))

    def play(self) -> None:
        moments = (*NIGHTS, TAPE, self.inventory)
        plan = self._draw.shuffled(self._plan) + [(m, partial(self._copy, m)) for m in moments]
        for _, change in sorted(plan, key=lambda step: step[0]):
            change()

    def present(self) -> dict[str, bytes]:
        return dict(sorted((f.path, f.data) for f in self.files if f.data is not None))

    def _copy(self, minute: int) -> None:
        self.copies[minute] = self.present()

    def _write(
        self,
        minute: int,
        file: File,
        data: bytes | None,
        by: Actor | None = None,
        logged: bool = True,
    ) -> None:
        file.data, file.due, file.last_day = data, data, None
        if not logged:
            self._changes += 1
        elif data is None:
            self._log(minute, by, "delete", file.path, "-", "-", "-")
        else:
            self._log(minute, by, "write", file.path, "-", *size_and_digest(data))

    def _roll_back(self, minute: int, file: File, night: int) -> None:
        data = self.copies[night][file.path]
        file.data, file.due, file.last_day = data, data, None
        self._log(minute, None, "rollback", file.path, self.snapshot(night), *size_and_digest(data))

    def _sweep(self, minute: int, file: File, data: bytes | None, run: Actor) -> None:
        held = any(on and file.path.startswith(folder) for folder, on in self._held.items())
        expired = not held and file.last_day is not None and file.last_day < minute // DAY
        due = data if expired else file.due
        self._write(minute, file, data, run)
        file.due = due

    def _mark(self, minute: int, file: File, last_day: int | None) -> None:
        file.last_day = last_day
        day = "-" if last_day is None else self.stamp(last_day * DAY)[:10]
        who, action = self._draw.choice(WORDS["people"]), "unmark" if day == "-" else "mark"
        self.marks.append("\t".join((self.stamp(minute), who, action, file.path, day)))

    def _hold(self, minute: int, folder: str, on: bool) -> None:
        self._held[folder] = on
        action = "hold" if on else "release"
        self.marks.append("\t".join((self.stamp(minute), "legal", action, folder, "-")))

    def _move(self, minute: int, old: str, new: str) -> None:
        for file in self.files:
            if file.path.startswith(old):
                file.path = new + file.path.removeprefix(old)
        self._log(minute, None, "move", old, new, "-", "-")

    def _log(self, minute: int, by: Actor | None, *fields: str) -> None:
        if by is None:
            name = self._draw.choice(WORDS["people"])
            by = self._logins.setdefault((name, minute // 240), Actor(name, self.session()))
        self._changes += 1
        if minute > self.inventory:
            self.journal.append("\t".join((str(self._changes), self.stamp(minute), *by, *fields)))


def size_and_digest(data: bytes) -> tuple[str, str]:
    return str(len(data)), sha256(data).hexdigest()
