"""What the notices that still stand say. Each pattern is what a reader would take from one."""

import re
from datetime import date, datetime, timedelta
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


def read(scales):
    """`scales` are the rows of that table."""
    said = {"void": {}, "void_last": [], "sold": {}, "faults": {}}
    for number, issued, text in standing():
        depot = next((depot for _, depot, _ in scales if depot in text), None)
        ticket = re.search(r"ticket (\d+)", text)
        about = re.search(r"notice (\d+)", text)
        if ticket and re.search(r"is void\.|counts after all", text):
            said["void"][depot, int(ticket[1])] = "counts after all" not in text
        elif "last lorry weighed" in text:
            said["void_last"].append((depot, str(issued - timedelta(1))))
        elif "last day in our fleet" in text:
            said["sold"][re.search(r"V\d+", text)[0]] = days(text, issued.year)[0]
        elif "Allow for this" in text:
            here = [(place not in text, scale) for scale, at, place in scales if at == depot]
            (_, scale), (_, other) = sorted(here)
            first, last = days(text, issued.year)
            kg = int(re.search(r"(\d+) kg", text)[1])
            fault = {"scale": scale, "other": other, "first": first, "last": last, "kg": kg}
            said["faults"][number] = fault
        elif "other weighbridge" in text:
            said["faults"][about[1]]["scale"] = said["faults"][about[1]]["other"]
        elif "first day of the fault" in text:
            said["faults"][about[1]]["first"] = days(text, issued.year)[0]
    return said
