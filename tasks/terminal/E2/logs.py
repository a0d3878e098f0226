"""Each machine's clock and log format, and how logs are rotated. Times are true milliseconds."""

import gzip
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime

SECOND = 1000
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
EDGE_ZONE_HOURS = 2
LINES_PER_FILE = 400


@dataclass
class Log:
    machine: str
    ahead: int = 0
    """Milliseconds, at the time `as_of`."""
    as_of: int = 0
    drift: int = 0
    """Parts per million."""
    jump: tuple[int, int] = (0, 0)
    """When the clock jumped forward, before `as_of`, and how far."""
    lost: range = range(0)
    lines: list[tuple[int, str]] = field(default_factory=list)

    def error(self, time: int) -> int:
        jumped, step = self.jump
        drifted = (time - self.as_of) * self.drift // 1_000_000
        return self.ahead + drifted - (step if time < jumped else 0)

    def say(self, time: int, text: str) -> None:
        self.lines.append((time, text))

    def record(self, time: int, **fields: object) -> None:
        self.say(time, json.dumps(fields)[1:-1])

    def around_gap(self) -> tuple[int, int]:
        times = [time for time, _ in self.lines]
        before = max(time for time in times if time < self.lost.start)
        return before, min(time for time in times if time >= self.lost.stop)

    def files(self, loses_a_file: bool) -> dict[str, str | bytes]:
        """The gap is either a rotated file that is missing, or unmarked inside a file."""
        ordered = sorted(self.lines, key=lambda line: line[0])
        kept = [line for line in ordered if line[0] not in self.lost]
        if self.lost and loses_a_file:
            before = [line for line in kept if line[0] < self.lost.start]
            pieces = [*_rotated(before), [], *_rotated(kept[len(before) :])]
        else:
            pieces = _rotated(kept)
        files: dict[str, str | bytes] = {}
        for age, piece in enumerate(reversed(pieces)):
            path = f"logs/{self.machine}/{self.machine}.log" + (f".{age}" if age else "")
            text = "".join(f"{self._line(*line)}\n" for line in piece)
            if age > 1 and piece:
                files[f"{path}.gz"] = _packed(text)
            elif piece:
                files[path] = text
        return files

    def _line(self, time: int, text: str) -> str:
        shown = time + self.error(time)
        at = moment(shown + (EDGE_ZONE_HOURS * 3600 * SECOND if self.machine == "edge" else 0))
        iso, month = at.isoformat(timespec="milliseconds")[:23], MONTHS[at.month - 1]
        match self.machine:
            case "edge":
                return f"[{iso[8:10]}/{month}/{at.year}:{iso[11:19]} +0{EDGE_ZONE_HOURS}00] {text}"
            case "api":
                return f'{{"time": "{iso}Z", {text}}}'
            case "thumbs":
                return f"{iso[5:7]}{iso[8:10]} {iso[11:]} {text}"
            case "db":
                return f"{iso[:10]} {iso[11:]} UTC {text}"
            case "pooler":
                return f"ts={shown // SECOND}.{iso[20:]} {text}"
        return f"{month} {at.day:2} {iso[11:19]} {self.machine} {text}"


def moment(time: int) -> datetime:
    return datetime.fromtimestamp(time // SECOND, UTC).replace(microsecond=time % SECOND * 1000)


def clock(time: int) -> str:
    return moment(time).isoformat()[11:19]


def _rotated(lines: list[tuple[int, str]]) -> list[list[tuple[int, str]]]:
    return [lines[n : n + LINES_PER_FILE] for n in range(0, len(lines), LINES_PER_FILE)]


def _packed(text: str) -> bytes:
    """The header's tenth byte names the system, and depends on the version of Python."""
    packed = gzip.compress(text.encode(), compresslevel=0, mtime=0)
    return packed[:9] + b"\x03" + packed[10:]
