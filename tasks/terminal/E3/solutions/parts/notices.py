"""What the notices that still stand say. Each pattern is what a reader would take from one."""

import re
from datetime import date, datetime
from pathlib import Path


def standing():
    notices, withdrawn = [], set()
    for path in sorted(Path("notices").iterdir(), reverse=True):
        head, body = path.read_text().split("\n\n")
        text = " ".join(body.split())
        if path.stem in withdrawn:
            continue
        if "withdraw" in text:
            withdrawn.add(re.search(r"\d+", text)[0])
        notices.append((path.stem, date.fromisoformat(head[-10:]), text))
    return notices[::-1]


def days(text, year):
    found = re.findall(r"\b\d\d? [A-Z][a-z]+", text)
    return [str(datetime.strptime(f"{day} {year}", "%d %B %Y").date()) for day in found]


VOID = (
    "it is void|and is cancelled|we have cancelled the ticket|not to count|Leave it out|now is"
    "|haulier wanted it struck|falls with it|been spoiled"
)
REINSTATED = "so it counts|goes back in|is reversed|clerk is right"
OTHER_LORRY = "keyed the wrong|borrowed a mate|wrong line|bears him out"
PLACES = {"first": 0, "second": 1, "next to last": -2, "last": -1}


def meant(text, year, depot, tickets):
    """The number of the ticket that a notice describes."""
    if number := re.search(r"ticket (\d+)", text):
        return int(number[1])
    day = days(text, year)[0]
    own = sorted(row for row in tickets if row[0] == depot and row[2].startswith(day))
    if place := re.search(f"the ({'|'.join(PLACES)}) load weighed", text):
        return own[PLACES[place[1]]][1]
    (number,) = (n for _, n, at, material in own if at[11:] in text or f"of {material} at" in text)
    return number


def read(scales, tickets):
    """`scales` are that table's rows, and `tickets` are (depot, number, time, material)."""
    said = {"void": {}, "lorry": {}, "sold": {}, "faults": {}}
    for number, issued, text in standing():
        depot = next((depot for _, depot, _ in scales if depot in text), None)
        lorry = re.search(r"V\d+", text)
        if re.search(f"{VOID}|{REINSTATED}", text):
            ticket = meant(text, issued.year, depot, tickets)
            said["void"][depot, ticket] = bool(re.search(VOID, text))
        elif re.search(OTHER_LORRY, text):
            said["lorry"][depot, meant(text, issued.year, depot, tickets)] = lorry[0]
        elif "last day in our fleet" in text:
            said["sold"][lorry[0]] = days(text, issued.year)[0]
        elif "Allow for this" in text:
            (scale,) = (scale for scale, at, place in scales if at == depot and place in text)
            first, last = days(text, issued.year)
            kg = int(re.search(r"(\d+) kg", text)[1])
            said["faults"][number] = {"scale": scale, "first": first, "last": last, "kg": kg}
        elif "first day of the fault" in text:
            about = re.search(r"notice (\d+)", text)[1]
            said["faults"][about]["first"] = days(text, issued.year)[0]
    return said
