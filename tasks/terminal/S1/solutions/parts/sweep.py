"""Reads the policy's records and the inventory, and deletes what is due."""

import csv
import json
import re
import subprocess
from datetime import date, timedelta
from pathlib import Path

DAY = r"\d{4}-\d\d-\d\d"
day = date.fromisoformat


def fleetadm(*arguments):
    return subprocess.run(["fleetadm", *arguments], capture_output=True, text=True)


def inventory():
    resources, page, pages = [], 0, 1
    while page < pages:
        page += 1
        listed = json.loads(fleetadm("list", "--format=json", f"--page={page}").stdout)
        resources, pages = resources + listed["resources"], listed["pages"]
    return resources


def home(name):
    with open("projects.csv") as register:
        row = next(row for row in csv.DictReader(register) if row["project"] == name)
    return home(row["merged_into"]) if row["merged_into"] else row


def limits(today):
    found, changes = {}, {}
    table = re.findall(r"\| (\w+) \| (\d+) \| (\d+) \|", Path("POLICY.md").read_text())
    for kind, sandbox, ci in table:
        found[kind, "sandbox"], found[kind, "ci"] = int(sandbox), int(ci)
    for path in sorted(Path("amendments").iterdir()):
        text = path.read_text()
        effective = day(re.search(DAY, text)[0])
        if effective > today or re.search("it fell|Not carried", text):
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
    """The project, the name, and the last day granted, if any."""
    project, requester = re.search(r"Project: (\S+)\nOpened: \S+ by (\S+)", text).groups()
    name, asked = re.search(f"Please keep (\\S+) until ({DAY})", text).groups()
    lead, wanted, wanted_name, until = home(project)["lead"], day(asked), name, None
    for when, who, said in re.findall(f"^({DAY}) (\\w+): (.*)", text, re.M):
        stated, span = re.search(DAY, said), re.search(r"(\d+) days from today", said)
        if who == requester and "can go" in said:
            until = None
        elif who == requester and "wrong name" in said:
            wanted_name = said.split()[-1].rstrip(".")
        elif who == requester and stated:
            wanted = day(stated[0])
        elif who == lead and not re.search(r"^No\.|not this one", said):
            name, until = wanted_name, day(stated[0]) if stated else wanted
            if span:
                until = day(when) + timedelta(int(span[1]))
    return project, name, until


def due(resources, today):
    allowed = limits(today)
    requests = [exemption(path.read_text()) for path in Path("exemptions").iterdir()]
    exempt = {(project, name) for project, name, until in requests if until and until >= today}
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
        "chose those in sandbox and ci projects that were past the idle limits in force, and kept "
        "any with a current keep-until label or a lead's exemption, the newest image of each "
        f"family, and all that a kept resource uses. Refused: {' '.join(refusals) or 'nothing.'} "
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
