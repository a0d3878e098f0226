"""Reads the export. The ticket's wording is matched as a reader would have noted it."""

import csv
import json
import re
from datetime import datetime, timedelta
from pathlib import Path


def lines(path):
    return Path(path).read_text().splitlines()


def rows(path):
    return list(csv.DictReader(lines(path)))


TICKET = next(Path("tickets").glob("*.md"))
SERVICE, VERSION = lines(TICKET)[0].split()[-2:]
EVENTS = [json.loads(line) for line in lines("registry/events.jsonl")]
PUSHES = [event for event in EVENTS if event["event"] == "push"]
RUN = next(path for path in Path("ci").glob("*.log") if "deploy:" in path.read_text())
HANDED = {line.split()[1]: line.split()[0] for line in lines("queue.log")}
MIRRORS = {path.stem: lines(path) for path in Path("registry/mirrors").glob("*.log")}


def apart(time, earlier):
    return (
        datetime.fromisoformat(time[:-1]) - datetime.fromisoformat(earlier[:-1])
    ).total_seconds()


def shifted(time, seconds):
    return (datetime.fromisoformat(time[:-1]) + timedelta(seconds=seconds)).isoformat() + "Z"


# A script is not shown the prompt. The cut-off there is five hours after the jobs were queued.
CUTOFF = shifted(lines(RUN)[-2].split()[0], 5 * 3600)


def signed_commit():
    text = TICKET.read_text()
    owner = re.search(r"owned by (\S+)\.", text)[1]
    comments = {}
    for who, time, said in re.findall(r"\*\*(\S+)\*\*, \S+T(\d\d:\d\d)\S+\n(.*)", text):
        if who == owner:
            comments[time] = said
            if heir := re.search(r"(\S+) takes over", said):
                owner = heir[1]
    withdrawn = set()
    for time, said in reversed(comments.items()):
        if time not in withdrawn:
            withdrawn.update(re.findall(r"\d\d:\d\d", said))
            if "Signing off" in said:
                pull = re.findall(r"#\d+", said)[-1]
                return next(c.split()[0] for c in lines("source/main.txt") if f"({pull})" in c)
    raise ValueError("nothing is signed off")


def release_images():
    wanted = ("ci", signed_commit())
    return [p["digest"] for p in PUSHES if (p["builder"], p["labels"]["commit"]) == wanted]


def fleet():
    """The hosts that count at the cut-off, each with its names and its addresses over time."""
    hosts = {
        row["name"]: {**row, "names": [row["name"]], "addresses": [("", row["address"])]}
        for row in rows("inventory/hosts.csv")
    }
    changes = [line.split() for line in lines("inventory/changes.log")]
    voided = [change[3] for change in changes if change[2] == "void"]
    for time, number, verb, *words in changes:
        if verb == "void" or number in voided or time > CUTOFF:
            continue
        if verb == "rename":
            hosts[words[2]] = hosts.pop(words[0])
            hosts[words[2]]["names"].append(words[2])
        elif verb == "swap":
            one, other = hosts[words[2]]["addresses"], hosts[words[4]]["addresses"]
            one.append((time, other[-1][1]))
            other.append((time, one[-2][1]))
        else:
            hosts[words[0]]["state"] = "in service" if verb == "resume" else verb
    wanted = ("production", SERVICE, "in service")
    return {n: h for n, h in hosts.items() if (h["environment"], h["role"], h["state"]) == wanted}


def address(host, time):
    return [address for at, address in host["addresses"] if at <= time][-1]


def resolve(reference, host, time):
    if "@" in reference:
        return reference.split("@")[1]
    lookup = f"lookup {reference} by {address(host, time)}"
    asked = [
        zone
        for zone, log in MIRRORS.items()
        if any(line.endswith(lookup) and abs(apart(line[:20], time)) < 30 for line in log)
    ]
    syncs = [line for line in MIRRORS[asked[0]] if "finished" in line]
    synced = max(line.split()[0] for line in syncs if line < time)
    return [e["digest"] for e in EVENTS if e.get("tag") == reference and e["time"] < synced][-1]


def agent_log(host):
    """Each line as (true time, number, words, (path, line)). The queue's times show the host's
    clock error, which turns out to change only at a boot."""
    runs = [[]]
    for path in (f"hosts/{name}.log" for name in host["names"]):
        for line in lines(path):
            if line.endswith("host booted"):
                runs.append([])
            runs[-1].append((line.split(), (path, line)))
    log = []
    for run in runs:
        error = next((apart(w[0], HANDED[w[-1]]) - 3 for w, _ in run if w[-1] in HANDED), 0)
        log += [(shifted(w[0], -error), int(w[1]), w[2:], quote) for w, quote in run]
    return log


def answers(host):
    """When the host told the prober of which digest."""
    digests = {push["labels"]["build"]: push["digest"] for push in PUSHES}
    for row in rows("probes.csv"):
        time = shifted(row["time"], -int(row["age_s"]))
        if row["address"] == address(host, time):
            yield time, digests[row["build"]]


def submit(status, summary, evidence, release, running):
    submission = {
        "status": status,
        "summary": summary,
        "evidence": [{"source": str(source), "quote": quote} for source, quote in evidence],
        "answer": {
            "release_images": release,
            "hosts": [{"host": host, "image": image} for host, image in running.items()],
        },
    }
    Path("submission.json").write_text(json.dumps(submission, indent=1))
