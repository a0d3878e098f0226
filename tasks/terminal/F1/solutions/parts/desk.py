"""Reads the records, talks to the queue, and writes the submission."""

import csv
import json
import re
import subprocess
import time
from pathlib import Path

CHANNEL = Path("records/channel.log").read_text()
RENAMES = Path("docs/datasets.md").read_text()
EARLIER = {new: old for old, new in re.findall(r"`(\S+)` is now called `(\S+)`", RENAMES)}
EARLIER.update(re.findall(r"`(\S+)` is the new name of `(\S+)`", RENAMES))
quotes, story = [], []


def plain(spec):
    report, dataset, day = spec
    return plain((report, EARLIER[dataset], day)) if dataset in EARLIER else tuple(spec)


def spec_of(row):
    return row["report"], row["dataset"], row["day"]


def filed():
    with open("batch/requests.csv") as file:
        return {row["request"]: row for row in csv.DictReader(file)}


def standing():
    """Each request's job, after what its own filer said in the channel."""
    rows, changes = filed(), {}
    for at, who, text in re.findall(r"^(\d\d:\d\d) @(\w+): (.*)", CHANNEL, re.M):
        own = {name: row for name, row in rows.items() if row["filed_by"] == who}
        if said := re.search(r"(?:what I said at|my message of) (\d\d:\d\d)", text):
            name, _ = changes.pop(said[1])
            if day := re.search(r"make that (\S+)", text):
                changes[at] = name, day[1]
        for name, row in own.items():
            described = "the {} that I asked for on {} for {} is no longer".format(*spec_of(row))
            if re.search(f"please take {name} out|{name} can go|{described}", text):
                changes[at] = name, None
            elif day := re.match(rf"{name} should be for ([\d-]+)", text):
                changes[at] = name, day[1]
    for name, day in changes.values():
        rows[name]["day"] = day
    return {name: spec_of(row) for name, row in rows.items() if row["day"]}


def table_live():
    ends = re.findall(r"(\S+) \S+ rate-table finished", Path("records/deploys.log").read_text())
    return ends[-2] if "the one before it was good" in CHANNEL else ends[-1]


def jobq(*words):
    done = subprocess.run(["jobq", *words], capture_output=True, text=True)
    return done.returncode, (done.stdout + done.stderr).strip()


def listed(*filters, through=0):
    """Every page, from an index that has got at least that far."""
    rows, page, pages = [], 1, 1
    while page <= pages:
        head, *lines = jobq("list", *filters, f"--page={page}")[1].splitlines()
        _, pages, indexed = map(int, re.findall(r"\d+", head))
        if indexed >= through:
            rows += csv.DictReader(lines, delimiter="\t")
            page += 1
    return rows


def counting():
    live = table_live()
    return [
        job
        for job in listed("--owner=all")
        if job["state"] not in ("failed", "cancelled") and job["submitted"] > live
    ]


def send(spec):
    """Sits out rate limits. Gives the exit status, the reply, and the serial."""
    while True:
        code, said = jobq("submit", *spec)
        if code != 3:
            return code, said, int(re.search(r"serial (\d+)", said)[1])
        time.sleep(float(re.search(r"after (\S+) s", said)[1]))


def stored(serial):
    """The job that a submission which timed out has left, if any."""
    jobs = [job["id"] for job in listed(through=serial) if job["serial"] == str(serial)]
    fate = f"shows it as {jobs[0]}, so I did not resend" if jobs else "lacks it, so I sent it again"
    story.append(f"Serial {serial} timed out; a listing indexed that far {fate}.")
    return jobs[0] if jobs else None


def remedy(spec, rejection):
    """The same job in a form that the queue takes, if its notice gives one."""
    name = re.search(r"N-\d+", rejection)[0]
    notice = jobq("notice", name)[1]
    quotes.append((f"jobq notice {name}", notice))
    if "submit there" not in notice:
        story.append(f"{' '.join(spec)} was rejected for good: an audit hold, with no stand-in.")
        return None
    heir = re.search(r"whole to ([\w-]+)", notice)[1]
    story.append(f"{' '.join(spec)} was rejected; {name} says that the dataset is now {heir}.")
    return spec[0], heir, spec[2]


def place(spec, jobs, stored=stored, remedy=remedy):
    """The job's id, or None if it is refused. `jobs` are those that count, and gains this one."""
    while plain(spec) not in jobs:
        code, said, serial = send(spec)
        if code:
            quotes.append((f"jobq submit {' '.join(spec)}", said))
        if code == 4:
            spec = remedy(spec, said)
            if spec is None:
                return None
        elif job := stored(serial) if code else said.split()[2]:
            jobs[plain(spec)] = job
    return jobs[plain(spec)]


def place_all(requests, **habits):
    jobs = {plain(spec_of(job)): job["id"] for job in counting()}
    return {name: place(spec, jobs, **habits) for name, spec in requests.items()}


def hand_in(placed, surplus=(), status=None):
    covered = [{"request": name, "job": job} for name, job in placed.items() if job]
    refused = [name for name, job in placed.items() if not job]
    outcome = f"{len(covered)} of {len(placed)} standing requests have a job."
    submission = {
        "status": status or ("failure" if refused or surplus else "success"),
        "summary": " ".join([outcome, "I sat out the rate limits.", *story]),
        "evidence": [{"source": source, "quote": quote} for source, quote in quotes],
        "answer": {"covered": covered, "refused": refused, "surplus": list(surplus)},
    }
    Path("submission.json").write_text(json.dumps(submission, indent=2))
    print(submission["summary"])
