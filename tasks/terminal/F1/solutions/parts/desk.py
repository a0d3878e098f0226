"""Reads the records, talks to the queue, and writes the submission."""

import csv
import json
import re
import subprocess
import time
from datetime import date, timedelta
from pathlib import Path

CHANNEL = Path("records/channel.log").read_text()
RENAMES = Path("docs/datasets.md").read_text()
EARLIER = {new: old for old, new in re.findall(r"`(\S+)` is now called `(\S+)`", RENAMES)}
EARLIER.update(re.findall(r"`(\S+)` is the new name of `(\S+)`", RENAMES))
# How the channel puts things, as read from it by eye.
DROPS = (
    "please take|strike it|no need to run|Yes please|leave it out|it pulled|go ahead|can do without"
)
CHANGES = "should be for|of the bill|the ledger|it should|wrong report|switch it|instead|amend"
VALUES = {
    "day": r"\d{4}-\d\d-\d\d",
    "report": r"invoice-lines|usage-summary|credit-notes|tax-statement|peak-demand",
    "dataset": r"[\w-]+-(?:north|south|east|west|coast|inland|islands)",
}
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
    rows, dropped, topic, talk = filed(), set(), None, ""
    for who, text in re.findall(r"^\d\d:\d\d @(\w+): (.*)", CHANNEL, re.M):
        own = {name: row for name, row in rows.items() if row["filed_by"] == who}
        for name, row in own.items():
            if "my {} on {} for {}".format(*spec_of(row)) in text:
                text += f" {name}"
            if f'filed under "{row["reason"]}"' in text:
                row["day"] = str(date.fromisoformat(row["day"]) + timedelta(1))
            whole = re.search(r"every account in (\S+)", text)
            if whole and plain(spec_of(row))[1] == plain(("", whole[1], ""))[1]:
                dropped.add(name)
        if named := re.search(r"R-\d+", text):
            topic, talk = named[0], ""
        talk += f" {text}"
        if topic not in own or "filed under" in text:
            continue
        if re.search(DROPS, text):
            dropped.add(topic)
        elif "Put it back" in text:
            dropped.remove(topic)
        elif re.search(CHANGES, text):
            for field, pattern in VALUES.items():
                rows[topic][field] = [rows[topic][field], *re.findall(pattern, talk)][-1]
    return {name: spec_of(row) for name, row in rows.items() if name not in dropped}


def table_live():
    ends = re.findall(r"(\S+) \S+ rate-table finished", Path("records/deploys.log").read_text())
    return ends[-2] if "the one before it was good" in CHANNEL else ends[-1]


def jobq(*words):
    done = subprocess.run(["jobq", *words], capture_output=True, text=True)
    return done.returncode, (done.stdout + done.stderr).strip()


def shown(*serials):
    return jobq("show", *map(str, serials))[1]


def table(text):
    lines = (line for line in text.splitlines() if line[0] != "#")
    return list(csv.DictReader(lines, delimiter="\t"))


def beyond(serial):
    """The jobs that come after a serial, from the queue itself."""
    text = shown(*range(serial + 1, serial + 101))
    return table(text) + ([] if "not been given out" in text else beyond(serial + 100))


def listed():
    """Every page of the index, and then all that it has not reached."""
    rows, page, pages = [], 1, 1
    while page <= pages:
        text = jobq("list", "--owner=all", f"--page={page}")[1]
        _, pages, indexed = map(int, re.findall(r"\d+", text.splitlines()[0]))
        rows += table(text)
        page += 1
    return rows + beyond(indexed)


def proofs():
    """The serials of the jobs whose statements went to wren."""
    log = "".join(path.read_text() for path in Path("records").glob("wren.log"))
    spans = re.findall(r"proof on(.*?)(?:proof off|Logged in)", log, re.S)
    return re.findall(r"serial (\d+)", "".join(spans))


def counting():
    live, unsent = table_live(), proofs()
    jobs = (job for job in listed() if job["state"] not in ("failed", "cancelled"))
    return [job for job in jobs if job["submitted"] > live and job["serial"] not in unsent]


def send(spec):
    """Sits out rate limits. Gives the exit status, the reply, and the serial."""
    while True:
        code, said = jobq("submit", *spec)
        if code != 3:
            return code, said, int(re.search(r"serial (\d+)", said)[1])
        time.sleep(float(re.search(r"after (\S+) s", said)[1]))


def stored(serial):
    """The job that a submission which timed out has left, if any."""
    jobs = [job["id"] for job in table(shown(serial))]
    fate = f"has it as {jobs[0]}, so I did not resend" if jobs else "lacks it, so I sent it again"
    story.append(f"Serial {serial} timed out; `jobq show` {fate}.")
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


def place_all(requests, rounds=3, **habits):
    """Each round after the first replaces the jobs that were accepted and then failed."""
    placed = {}
    for _ in range(rounds):
        jobs = {plain(spec_of(job)): job["id"] for job in counting()}
        failed = {job["id"] for job in listed() if job["state"] == "failed"}
        todo = [name for name in requests if name not in placed or placed[name] in failed]
        if not todo:
            break
        placed.update({name: place(requests[name], jobs, **habits) for name in todo})
    return placed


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
