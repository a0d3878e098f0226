"""Reads each machine's log as (second of the day in UTC, line, path), and lines up the clocks."""

import gzip
import json
import re
from bisect import bisect
from pathlib import Path

README = Path("README.md").read_text()
RUNNERS = re.findall(r"\| (runner-\d) \|", README)


def stamp(line):
    if line.startswith("ts="):
        return float(line.split()[0][3:]) % 86400
    found = re.search(r"(\d\d):(\d\d):(\d\d(?:\.\d+)?)(?: \+(\d\d)00\]|[ Z])", line)
    return (int(found[1]) - int(found[4] or 0)) * 3600 + int(found[2]) * 60 + float(found[3])


def read(folder):
    lines = []
    for path in sorted(folder.glob("*.log*"), reverse=True):
        data = path.read_bytes()
        text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode()
        lines += [(stamp(line), line, str(path)) for line in text.splitlines()]
    return lines


RAW = {folder.name: read(folder) for folder in sorted(Path("logs").iterdir()) if folder.is_dir()}
REQUEST = r"\b([0-9a-f]{8})\b"
# Each machine, with one nearer the edge, and what both logs call an event that they share.
LINKS = [
    ("api", "edge", REQUEST),
    ("thumbs", "edge", REQUEST),
    ("db", "edge", REQUEST),
    ("pooler", "db", r'(?:opened" backend=|\[(?=\d+\] maint LOG: connection))(\d+)'),
    *((runner, "pooler", r"(tk-\w+)") for runner in RUNNERS),
]


def errors(lines, known, pattern):
    """How far ahead the clock is at each line, by the shared events on either side of it."""
    events = {found[1]: time for time, line, _ in known if (found := re.search(pattern, line))}
    shared = [(time, re.search(pattern, line)) for time, line, _ in lines]
    seen = [
        (time, time - events[found[1]]) for time, found in shared if found and found[1] in events
    ]
    ahead = []
    for time, _, _ in lines:
        place = bisect(seen, (time, float("inf")))
        (start, first), (end, last) = seen[max(place - 1, 0)], seen[min(place, len(seen) - 1)]
        ahead.append(first + (last - first) * (time - start) / (end - start or 1))
    return ahead


def lined_up():
    """The logs in true time, and each line's clock error. A whole second is cut, not rounded."""
    true, ahead = {"edge": [(t + 0.5, *rest) for t, *rest in RAW["edge"]]}, {}
    for machine, other, pattern in LINKS:
        half = 0.5 if machine in RUNNERS else 0
        lines = [(time + half, *rest) for time, *rest in RAW[machine]]
        ahead[machine] = errors(lines, true[other], pattern)
        true[machine] = [(t - e, *rest) for (t, *rest), e in zip(lines, ahead[machine])]
    return true, ahead


def clock(time):
    return f"{int(time // 3600):02}:{int(time // 60 % 60):02}:{int(time % 60):02}"


def submit(status, summary, quoted, answer):
    evidence = [{"source": path, "quote": line} for _, line, path in quoted]
    submission = {"status": status, "summary": summary, "evidence": evidence, "answer": answer}
    Path("submission.json").write_text(json.dumps(submission, indent=1))
