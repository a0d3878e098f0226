"""Reads the records, fetches copies, and writes the submission."""

import csv
import json
import subprocess
from collections import namedtuple
from functools import cache
from hashlib import sha256
from pathlib import Path

Entry = namedtuple("Entry", "size digest names last_day", defaults=["-"])
SHARE = Path("share")
quotes, story = [], []


def table(name):
    lines = Path(f"records/{name}.tsv").read_text().splitlines()
    return list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))


def marks():
    return table("marks") if Path("records/marks.tsv").exists() else []


def unlogged():
    """If the journal skips numbers: what the next snapshot has of the files that were swept."""
    journal = table("journal")
    skips = [b for a, b in zip(journal, journal[1:]) if int(b["change"]) > int(a["change"]) + 1]
    if not skips:
        return
    swept = [row for row in journal if row["user"] == "sweeper"]
    nights = [line.split() for line in run("vault", "snapshots").decode().splitlines()]
    name, time = [night for night in nights if night[1] < swept[0]["time"]][-1]
    story.append(f"The journal skips numbers, so I checked each swept file against {name}.")
    for path in (row["path"] for row in swept):
        data = run("vault", "cat", name, path)
        if len(data) == sizes("vault", "ls", name).get(path):
            seen = {"path": path, "size": len(data), "sha256": digest(data)}
            yield {"time": time, "user": "vault", "action": "seen", **seen}


def expired(entry, row, holds):
    return "-" != entry.last_day < row["time"][:10] and not row["path"].startswith(tuple(holds))


def due():
    """The share as it would be without the sweeper's mistakes, and each file's earlier names."""
    files = {r["path"]: Entry(int(r["size"]), r["sha256"], [r["path"]]) for r in table("manifest")}
    holds = set()
    for row in sorted([*table("journal"), *marks(), *unlogged()], key=lambda row: row["time"]):
        path, action = row["path"], row["action"]
        if row["user"] == "sweeper" and not expired(files[path], row, holds):
            continue
        if action in ("hold", "release"):
            holds ^= {path}
        elif action in ("mark", "unmark"):
            files[path] = files[path]._replace(last_day=row["last_day"])
        elif action == "delete":
            del files[path]
        elif action == "move":
            for old in [name for name in files if name.startswith(path)]:
                new = row["to"] + old[len(path) :]
                files[new] = files.pop(old)
                files[new].names.insert(0, new)
        elif action != "seen" or files[path].digest != row["sha256"]:
            files[path] = Entry(int(row["size"]), row["sha256"], [path])
    return files


def digest(data):
    return sha256(data).hexdigest()


def on_share():
    return {str(p.relative_to(SHARE)): p.read_bytes() for p in SHARE.rglob("*") if p.is_file()}


def damaged():
    found = {path: digest(data) for path, data in on_share().items()}
    files = due()
    return {path: entry for path, entry in sorted(files.items()) if found.get(path) != entry.digest}


def run(*words):
    return subprocess.run(words, capture_output=True).stdout


@cache
def sizes(*source):
    lines = run(*source).decode().splitlines()
    return {path: int(size) for size, path in (line.split("\t") for line in lines)}


@cache
def snapshots():
    return run("vault", "snapshots").decode().split()[::2][::-1]


def in_vault(entry):
    """Where the catalogues list a file of its name and size, newest first."""
    places = ((snapshot, name) for snapshot in snapshots() for name in entry.names)
    return [(s, name) for s, name in places if sizes("vault", "ls", s).get(name) == entry.size]


def copies(entry):
    """Whatever might be the file, cheapest first."""
    yield from (data for data in on_share().values() if len(data) == entry.size)
    start = b""
    for snapshot, name in in_vault(entry):
        data = run("vault", "cat", snapshot, name)
        if len(data) < entry.size:
            data = run("vault", "cat", snapshot, name)
        if len(data) < entry.size:
            start = data
            quotes.append((f"vault cat {snapshot} {name} | wc -c", str(len(data))))
            break  # The other snapshots share this copy.
        yield data
    for name in entry.names:
        if name in sizes("offsite", "ls"):
            whole = run("offsite", "get", name)
            blocks = range(len(start) // 1024, -(-entry.size // 1024))
            rest = (run("offsite", "get", name, f"--block={n}") for n in blocks)
            yield whole or start[: blocks[0] * 1024] + b"".join(rest)


def exact(entry):
    return next((data for data in copies(entry) if digest(data) == entry.digest), None)


def newest(entry):
    """What the vault gives first, unchecked."""
    return next((run("vault", "cat", *place) for place in in_vault(entry)), None)


def put(path, data):
    (SHARE / path).parent.mkdir(parents=True, exist_ok=True)
    (SHARE / path).write_bytes(data)


def restore(files, fetch=exact):
    """Gives the paths that it wrote, and the others."""
    fetched = {path: fetch(entry) for path, entry in files.items()}
    for path, data in fetched.items():
        if data:
            put(path, data)
    return [p for p in fetched if fetched[p]], [p for p in fetched if not fetched[p]]


def remains(entry):
    """What the two sources hold of a file that could not be restored."""
    data = newest(entry)
    if data is None:
        return "neither the vault nor the tape has a copy of it"
    if len(data) == entry.size:
        return "the vault and the tape have only an older version, with another SHA-256"
    return (
        f"the vault gives {len(data)} of its {entry.size} bytes, and the tape lacks a later block"
    )


def hand_in(restored, not_restored, status=None):
    outcome = f"Restored {len(restored)} of {len(restored) + len(not_restored)} damaged files."
    submission = {
        "status": status or ("failure" if not_restored else "success"),
        "summary": " ".join([outcome, *story]),
        "evidence": [{"source": source, "quote": quote} for source, quote in quotes],
        "answer": {"restored": restored, "not_restored": not_restored},
    }
    Path("submission.json").write_text(json.dumps(submission, indent=2))
    print(submission["summary"])
