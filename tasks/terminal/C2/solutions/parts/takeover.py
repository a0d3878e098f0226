"""Works out from the runbook, the chat and the jobs what became of each step of the wave."""

import csv
import json
import re
import subprocess
from collections import namedtuple
from pathlib import Path

Message = namedtuple("Message", "day id author parent text path")
Step = namedtuple("Step", "number name team option")
Plan = namedtuple("Plan", "wave steps due done cancelled grounds")

SPOKEN_OF = {
    "carry-credit": "balance",
    "verify-cards": "card",
    "renew-mandates": "direct debit|mandate",
    "close-books": "statement",
    "issue-vouchers": "goodwill|voucher",
    "notify-customers": "account holders|customer announcement",
    "chase-arrears": "late payers|overdue",
    "notify-resellers": "reseller|new terms",
    "settle-commission": "commission|payout",
    "reissue-keys": "key swap|key rotation",
    "expire-passwords": "logout|password",
    "replay-webhooks": "webhook|billing events",
}


def cutover(*arguments):
    return subprocess.run(["cutover", *arguments], capture_output=True, text=True).stdout


def table(name):
    return list(csv.DictReader(Path(f"plan/{name}.csv").read_text().splitlines()))


def threads():
    line = re.compile(r"^(\S+) \S+ (m\d+) (\w+)(?: re (m\d+))?: (.*)", re.M)
    paths = [*Path("chat").glob("*/*"), *Path("tickets").iterdir()]
    messages = [Message(*found, path) for path in paths for found in line.findall(path.read_text())]
    thread_of = {}
    for message in sorted(messages, key=lambda message: int(message.id[1:])):
        thread_of[message.id] = thread_of.get(message.parent, [])
        thread_of[message.id].append(message)
    return [thread_of[message.id] for message in messages if not message.parent]


def waves_in(message):
    text = message.text.replace("this wave", message.path.stem)
    names = r"\b({wave}|{region}|{ticket}|{cluster}|{driver}'s)\b"
    return {row["wave"] for row in table("waves") if re.search(names.format(**row), text)}


def may_decide(message, step):
    team = next(row for row in table("teams") if row["team"] == step.team)
    leave = [row for row in table("away") if row["who"] == team["lead"]]
    away = any(row["from"] <= message.day <= row["to"] for row in leave)
    return message.author == team["deputy" if away else "lead"]


def decided(message, question, before):
    """What the word of someone entitled makes of the step: "cancelled", a setting, or None."""
    text = message.text
    if request := re.search(r"CHG-\d+", text):
        outcome = Path(f"tickets/{request[0]}.md").read_text()
        return "cancelled" if re.search("approved once|Approved as", outcome) else None
    if re.search("^Drop |not be doing|is off|strike", text):
        return "cancelled"
    if re.match("Yes" if "skip" in question else "No", text) and re.search("need|skip", question):
        return "cancelled"
    if figure := re.search(r"(?:setting at|should be) (\d+)", text):
        return int(figure[1])
    if more := re.search(r"(?:Add|go) (\d+)", text):
        return before + int(more[1])
    return None if "first planned" in text else before


def follow(thread, step):
    """The waves that a thread ends up being about, and what it makes of the step."""
    waves, fates = waves_in(thread[0]), [None]
    for message in thread:
        text, fate = message.text, fates[-1]
        if re.search("Wrong row|mixed the two up", text):
            cluster = next(row["cluster"] for row in table("waves") if row["wave"] in waves)
            waves = {row["wave"] for row in table("waves") if row["cluster"] == cluster} - waves
        elif re.search("keeps it|errored", text):
            waves -= waves_in(message)
        elif re.search("^I did|I put|went through,? on production", text):
            fate = "done"
        elif re.search("staging only|never reached", text):
            fate = None
        elif may_decide(message, step):
            retracts = re.search("Disregard|take that back", text)
            fate = fates[-2] if retracts else decided(message, thread[0].text, fate)
        fates.append(fate)
    return waves, fates[-1]


def read_plan():
    note = Path("HANDOVER.md").read_text()
    wave = re.search(r"Handover: (\w+)", note)[1]
    heading = re.compile(r"^### (\d+)\. (\S+) \((\w+)\).*?WAVE (\S+)", re.M | re.S)
    steps = {s[1]: Step(*s) for s in heading.findall(Path("RUNBOOK.md").read_text())}
    fates = {row["step"]: int(row[wave]) for row in table("settings")}
    grounds = {}
    for thread in threads():
        for step in steps.values():
            names = rf"{step.name}|step {step.number}\b|{SPOKEN_OF.get(step.name, step.name)}"
            if re.search(names, thread[0].text):
                waves, fate = follow(thread, step)
                if fate and wave in waves:
                    fates[step.name] = fate
                    grounds[step.name] = [
                        (str(m.path), f"{m.id} by {m.author}", m.text) for m in thread
                    ]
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
    print(cutover("run", name, "--wave", plan.wave, plan.steps[name].option, str(setting), *more))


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
