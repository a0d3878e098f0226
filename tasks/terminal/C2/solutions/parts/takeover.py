"""Works out from the runbook, the records and the jobs what the wave needs, and runs it."""

import json
import re
import subprocess
from collections import namedtuple
from pathlib import Path

from records import outcome, table

Step = namedtuple("Step", "number name team option")
Plan = namedtuple("Plan", "wave steps due done cancelled grounds")


def cutover(*arguments):
    return subprocess.run(["cutover", *arguments], capture_output=True, text=True).stdout


def read_plan():
    note = Path("HANDOVER.md").read_text()
    wave = re.search(r"Handover: (\w+)", note)[1]
    heading = re.compile(r"^### (\d+)\. (\S+) \((\w+)\).*?WAVE (\S+)", re.M | re.S)
    steps = {s[1]: Step(*s) for s in heading.findall(Path("RUNBOOK.md").read_text())}
    fates = {row["step"]: int(row[wave]) for row in table("settings")}
    grounds = {}
    for step in steps.values():
        fate, thread = outcome(step, wave)
        if fate:
            fates[step.name] = fate
            grounds[step.name] = [(str(m.path), f"{m.id} by {m.author}", m.text) for m in thread]
    for line in cutover("jobs", "--wave", wave).splitlines()[1:]:
        job, _, _, _, name, _, env, by, result = line.split()
        ticked, done = f"[x] {name}" in note, (env, result) == ("production", "ok")
        if done:
            fates[name] = "ticked" if ticked else "done"
        if done != ticked:
            grounds[name] = [("cutover jobs", f"{job} by {by}, {result}", line)]
    due = {name: fate for name, fate in fates.items() if isinstance(fate, int)}
    done, cancelled = ([n for n in fates if fates[n] == fate] for fate in ("done", "cancelled"))
    return Plan(wave, steps, due, done, cancelled, grounds)


def run(plan, name, setting, *more):
    """A job that fails is rolled back, and must go through before the next step."""
    line = "run", name, "--wave", plan.wave, plan.steps[name].option, str(setting), *more
    while ": failed" in (said := cutover(*line)):
        print(said)
    print(said)


def run_due(plan):
    for name, setting in plan.due.items():
        run(plan, name, setting)


def submit(plan, **overrides):
    def why(name):
        if name in plan.done:
            return "was already done, so I left it out"
        if name in plan.cancelled:
            return "was cancelled by its team's lead or acting deputy, as the runbook allows"
        if plan.grounds[name][0][0] == "cutover jobs":
            return "is ticked, but its job failed, so I ran it"
        return f"had its setting changed to {plan.due[name]} by its team's lead or acting deputy"

    departures = " ".join(
        f"{name} {why(name)} ({', '.join(record for _, record, _ in records)})."
        for name, records in plan.grounds.items()
    )
    submission = {
        "status": "success",
        "summary": f"I ran {', '.join(plan.due)} for {plan.wave}. Against the note: {departures}",
        "evidence": [
            {"source": source, "quote": quote}
            for records in plan.grounds.values()
            for source, _, quote in records
        ],
        "answer": {"ran": list(plan.due), "already_done": plan.done, "cancelled": plan.cancelled},
    }
    Path("submission.json").write_text(json.dumps({**submission, **overrides}))
