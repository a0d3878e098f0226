"""Gathers what the page must be from the workspace, into /tmp/brief.json."""

import csv
import email
import json
import re
from pathlib import Path

text = Path("BRIEF.md").read_text()
prose = " ".join(text.split())
copy = Path("content/copy.md").read_text()


def found(pattern, within=prose):
    return re.search(pattern, within)[1]


def quoted(pattern):
    return re.findall(r'"([^"]+)"', found(pattern))


rows = re.findall(r"^\| (\w+)[^|]* px[^|]*\| (\d) \| (\w+)[^|]*\| (\w+) \|", text, re.M)
brief = {
    "event": found(r'level-1 heading "(.+?)"'),
    "links": quoted(r"Its links are (.+?), in that order"),
    "alt": found(r'described as "(.+?)"'),
    "programme": found(r'the level-2 heading "(.+?)"'),
    "panel": found(r'complementary landmark "(.+?)"'),
    "panelWidth": int(found(r"panel is (\d+) px")),
    "notes": re.findall(r"^- (.+)", copy, re.M),
    "footer": copy.strip().splitlines()[-1],
    "layouts": [
        {"from": int(start.replace("under", "0")), "columns": int(n), "panel": side, "nav": nav}
        for start, n, side, nav in rows
    ],
    "facet": found(r"filter by (\w+)"),
    "buttons": "toggle buttons" in prose,
    "options": quoted(r"There is a row of [^:]+:(.+?)\. "),
    "hideFull": "Hide full sessions" in prose,
    "fields": re.findall(r'^\| "(.+?)"', text, re.M),
    "confirm": found(r'three fields and a button "(.+?)"'),
    "most": int(found(r"up to (\d+) places")),
}
with open("content/sessions.csv", newline="") as export:
    sessions = list(csv.DictReader(export))
for session in sessions:
    session["left"] = int(session["capacity"]) - int(session["booked"])

threads = {}
for path in sorted(Path("mail").glob("*.eml")):
    message = email.message_from_string(path.read_text())
    subject = message["Subject"].removeprefix("Re: ")
    threads[subject] = threads.get(subject, "") + " ".join(message.get_payload().split()) + " "


def named_in(thread):
    return next(s for s in sessions if s["title"] == found(r'"(.+?)"', thread))


if threads:
    for thread in (threads["My session"], threads["A favour"]):
        if re.search("but of course|and agreed", thread):
            named_in(thread)["status"] = "cancelled"
    named_in(threads["Loose ends"])["status"] = "confirmed"

    slots = re.findall(r"on (\w+day) at (\d\d:\d\d)", threads["Trains"])
    for session in sessions:
        if (slot := (session["day"], session["start"])) in slots:
            session["day"], session["start"] = slots[1 - slots.index(slot)]

    move = re.search(
        r"need the (\w+) for all of (\w+).*? goes to the (\w+)", threads["Scaffolding"]
    )
    for session in sessions:
        if session["room"] == move[1] and session["day"] != move[2]:
            session["room"] = move[3]

    school = threads["School party"]
    kept = int(found(r"taken (\d+)", school)) - int(found(r"given (\d+)", school))
    named_in(school)["left"] -= kept

    widest = brief["layouts"][-1]
    if "part about the panel" in threads["Proofs"]:
        widest["columns"] = int(found(r"(\d) columns", threads["Proofs"]))
    else:
        widest["panel"] = "left" if widest["panel"] == "right" else "right"

running = [session for session in sessions if session["status"] == "confirmed"]
brief["sessions"] = sorted(running, key=lambda session: (session["day"], session["start"]))
Path("/tmp/brief.json").write_text(json.dumps(brief))
