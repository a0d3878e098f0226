"""Reads the export into one list of entries, and follows their references to each other."""

import calendar
import re
from collections import namedtuple
from datetime import date, timedelta
from pathlib import Path

Entry = namedtuple("Entry", "date who place id text path")
MONTHS, WEEKDAYS = list(calendar.month_name), list(calendar.day_name)
MONTH = "|".join(MONTHS[1:])
DATE = rf"\d{{4}}-\d\d-\d\d|\d+ (?:{MONTH})|(?:{MONTH}) \d+"
REFERENCE = re.compile(
    r"(?:my|(\w+)'s) (?:\w+ in #(\w+)|(mail)|point at the (stand-up)|comment on (T-\d+)) "
    rf"(?:on )?(yesterday|{'|'.join(WEEKDAYS)}|{DATE})"
)
MENTION = rf"the step (?:mentioned|that came up) in (?:(?:message )?m\d+|{REFERENCE.pattern})"

HANDLES, TRACKS, STEPS, FIRST_OWNERS, PLANS = {}, {}, {}, {}, {}
for handle, chat_name, job in re.findall(
    r"^\| (\w+) \| (\w+) \| (.+) \|$", Path("people.md").read_text(), re.M
):
    HANDLES[handle] = HANDLES[chat_name] = handle
    if job == "team lead":
        LEAD = handle
for page in (path.read_text() for path in sorted(Path("tracks").iterdir())):
    name, alias, owner = re.search(r"# (\w+).*as: (.*?)\n.*kickoff: (\w+)", page, re.S).groups()
    TRACKS[name] = TRACKS[alias] = name
    FIRST_OWNERS[name], PLANS[name] = owner, re.findall(r"T-\d+", page)
    for ticket, title in re.findall(r"(T-\d+): (.*)", page):
        for spelling in (ticket, f"the {title} for {name}", f"the {title} for {alias}"):
            STEPS[spelling] = name, ticket


def rows(path):
    text, folder = path.read_text(), path.parts[0]
    if folder == "chat":
        for day, id, who, said in re.findall(r"^(\S+) \S+ (\w+) <(\w+)> (.*)", text, re.M):
            yield day, who, path.parent.name, id, said
    elif folder == "mail":
        who, day, id = re.search(r"From: (\w+).*Date: (\S+).*Id: (\w+)", text, re.S).groups()
        yield day, who, "mail", id, text.splitlines()[-1]
    elif folder == "standups":
        for who, said in re.findall(r"^- (\w+): (.*)", text, re.M):
            yield path.stem, who, "stand-up", None, said
    elif folder == "tickets":
        for day, who, said in re.findall(r"^- (\S+) (\w+): (.*)", text, re.M):
            yield day, who, path.stem, None, said


ROWS = [(*row, str(path)) for path in sorted(Path().rglob("*.*")) for row in rows(path)]
UNDER_FORMER_NAMES = {id for _, who, _, id, _, _ in ROWS if who not in HANDLES}
for _, who, _, _, said, _ in ROWS:
    if former := re.search(r"(?:looking for|tired of being|it used to be) (\w+)", said):
        HANDLES[former[1]] = HANDLES[who]
ENTRIES = [Entry(date.fromisoformat(day), HANDLES[who], *rest) for day, who, *rest in ROWS]
ENTRIES.sort(key=lambda entry: entry.date)
BY_ID = {entry.id: entry for entry in ENTRIES}
BY_PLACE = {entry[:3]: entry for entry in ENTRIES}


def day_of(words, today):
    if words == "yesterday":
        return today - timedelta(1)
    if words in WEEKDAYS:
        return today - timedelta(today.weekday() - WEEKDAYS.index(words))
    if "-" in words:
        return date.fromisoformat(words)
    day, month = sorted(words.split())
    return date(today.year, MONTHS.index(month), int(day))


def dates_in(entry):
    return [
        day_of(words, entry.date) for words in re.findall(DATE, re.sub(MENTION, "", entry.text))
    ]


def mentioned(entry):
    """The remark by which an entry names a step."""
    return _cited(entry) if re.search(MENTION, entry.text) else None


def referred_to(entry):
    """What an entry answers."""
    return None if mentioned(entry) else _cited(entry)


def _cited(entry):
    if id := re.search(r"\bm\d{5}\b", entry.text):
        return BY_ID[id[0]]
    if found := REFERENCE.search(entry.text):
        whose, *places, when = found.groups()
        who = HANDLES[whose] if whose else entry.who
        return BY_PLACE[day_of(when, entry.date), who, next(filter(None, places))]
    return None
