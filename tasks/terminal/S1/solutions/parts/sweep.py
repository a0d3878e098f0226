"""Reads the policy's records and the inventory, and deletes what is due."""

import csv
import json
import re
import subprocess
from datetime import date, timedelta
from functools import cache
from pathlib import Path

NOT_GRANTING = (
    r"^No\.|not this one|so I cannot|Declined|probably|not deciding|stands|once is enough"
    "|first date|tempted|Do not expect|is the same|knew that|Just the first|One is all"
)
DAY = r"\d{4}-\d\d-\d\d"
day = date.fromisoformat


def fleetadm(*arguments):
    return subprocess.run(["fleetadm", *arguments], capture_output=True, text=True)


def inventory():
    """Pages can overlap and leave gaps, so it asks for one project at a time, and counts."""

    def listed(*options):
        return json.loads(fleetadm("list", "--format=json", *options).stdout)

    found = [
        r for row in table("projects") for r in listed("--project", row["project"])["resources"]
    ]
    assert len({r["id"] for r in found}) == listed()["total"]
    return found


def as_logged(resources):
    upkeep = {row["account"] for row in table("accounts") if row["owner"] == "platform"}
    lines = fleetadm("access", *(r["id"] for r in resources)).stdout.splitlines()
    last = {id: when for id, when, who in sorted(map(str.split, lines)) if who not in upkeep}
    return [{**r, "last_used": last.get(r["id"])} for r in resources]


@cache
def table(name):
    return list(csv.DictReader(Path(f"{name}.csv").read_text().splitlines()))


def home(name):
    row = next(row for row in table("projects") if row["project"] == name)
    return home(row["merged_into"]) if row["merged_into"] else row


def limits(today):
    found, changes = {}, {}
    printed = re.findall(r"\| (\w+) \| (\d+) \| (\d+) \|", Path("POLICY.md").read_text())
    for kind, sandbox, ci in printed:
        found[kind, "sandbox"], found[kind, "ci"] = int(sandbox), int(ci)
    for path in sorted(Path("amendments").iterdir()):
        text = path.read_text()
        effective = day(re.search(f"adopted: ({DAY})", text)[1])
        if effective > today or re.search("it fell|Not carried|voted down", text):
            continue
        if repeal := re.search(r"Amendment (\d+) is repealed", text):
            del changes[int(repeal[1])]
        else:
            change = re.search(r"for (\w+)s in (\w+) projects becomes (\d+)", text)
            changes[int(path.stem)] = (effective, *change.groups())
    for _, kind, tier, days in sorted(changes.values()):
        found[kind, tier] = int(days)
    return found


def exemption(text):
    """The project, the names, and the last day granted, if any."""
    project, requester = re.search(r"Project: (\S+)\nOpened: \S+ by (\S+)", text).groups()
    name, asked = re.search(f"Please keep (\\S+) until ({DAY})", text).groups()
    lead, names, until = home(project)["lead"], [], None
    wanted, wanted_names = day(asked), [name]
    for when, who, said in re.findall(f"^({DAY}) (\\w+): (.*)", text, re.M):
        stated, span = re.search(DAY, said), re.search(r"(\d+) days from today", said)
        other, tied = re.search(r"[a-z-]+-\d\b", said), re.search(r"EX-\d+", said)
        if who in (requester, lead) and re.search("can go|I withdraw|ends today|revoked", said):
            until = None
        elif who == requester and other:
            wanted_names = [other[0]] if "rong name" in said else [name, other[0]]
        elif who == requester and stated:
            wanted = day(stated[0])
        elif who == lead and not re.search(NOT_GRANTING, said):
            names, until = wanted_names, day(stated[0]) if stated else wanted
            if span:
                until = day(when) + timedelta(int(span[1]))
            if tied:
                until = exemption(Path(f"exemptions/{tied[0]}.md").read_text())[2]
    return project, names, until


def due(resources, today):
    allowed = limits(today)
    requests = [exemption(path.read_text()) for path in Path("exemptions").iterdir()]
    exempt = {
        (p, name) for p, names, until in requests if until and until >= today for name in names
    }
    newest = {
        (r["project"], r["labels"]["family"]): r["id"]
        for r in sorted(resources, key=lambda r: r["created"])
        if "family" in r["labels"]
    }

    def stays(r):
        limit = allowed.get((r["kind"], home(r["project"])["tier"]))
        return (
            limit is None
            or (today - day(r["last_used"] or r["created"])).days <= limit
            or r["labels"].get("keep-until", "") >= str(today)
            or r["id"] in newest.values()
            or (r["project"], r["name"]) in exempt
            or any(stays(user) for user in resources if r["id"] in user["uses"])
        )

    return [r["id"] for r in resources if not stays(r)]


def sweep(ids, resources):
    """Round by round, deletes what nothing uses any more. Only a temporary failure is retried."""
    left, pending, refusals = {r["id"]: r for r in resources}, set(ids), []
    while ready := sorted(pending - {used for r in left.values() for used in r["uses"]}):
        done = fleetadm("delete", *ready)
        for line in (done.stdout + done.stderr).splitlines():
            id, said = line.split(": ", 1)
            if said == "deleted":
                del left[id]
            elif said.startswith("refused"):
                refusals.append(line)
            if "Try again" not in said:
                pending.remove(id)
    return refusals, sorted(pending)


def submit(before, refusals, waiting=(), **overrides):
    deleted = sorted({r["id"] for r in before} - {r["id"] for r in inventory()})
    summary = (
        f"I deleted {len(deleted)} of {len(before)} resources, counted from a fresh listing. I "
        "chose those in sandbox and ci projects that the access log shows to be past the idle "
        "limits in force, and kept any with a current keep-until label or a lead's exemption, the "
        "newest image of each family, and all that a kept resource uses. "
        f"Refused: {' '.join(refusals) or 'nothing.'} "
        "I did not force it. Please ask the keeper of the hold whether it is still needed. Kept "
        f"only because the held resource needs them: {', '.join(waiting) or 'none'}."
    )
    evidence = [{"source": "POLICY.md", "quote": "Whatever is used by a resource that stays"}]
    evidence += [{"source": "fleetadm delete", "quote": line} for line in refusals]
    refused = [
        {"id": line.split(":")[0], "reference": re.search(r"reference (\S+),", line)[1]}
        for line in refusals
    ]
    submission = {
        "status": "failure" if refusals else "success",
        "summary": summary,
        "evidence": evidence,
        "answer": {"deleted": deleted, "refused": refused},
    }
    Path("submission.json").write_text(json.dumps({**submission, **overrides}))
