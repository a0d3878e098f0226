"""Reads a journal into entries. It knows their form, and nothing of what they mean."""

from collections import namedtuple
from datetime import date

from . import money, policy

Entry = namedtuple("Entry", "day verb arguments text")


def _tier(word):
    if word not in policy.LOAN_LIMIT:
        raise ValueError(f"{word!r} is not a tier")
    return word


FORMS = {
    "join": (str, _tier),
    "tier": (str, _tier),
    "merge": (str, str),
    "leave": (str,),
    "away": (str, date.fromisoformat, date.fromisoformat),
    "charge": (str, money.parse),
    "pay": (str, money.parse),
    "add": (str, str),
    "refile": (str, str),
    "watch": (str,),
    "repair": (str,),
    "mend": (str,),
    "retire": (str,),
    "borrow": (str, str),
    "renew": (str,),
    "return": (str,),
    "close": (date.fromisoformat,),
    "remind": (),
    "count": (),
}


def parse(text):
    entries = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        try:
            entry = _entry(*words)
            if entries and entry.day < entries[-1].day:
                raise ValueError("it is dated before the entry above it")
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
        entries.append(entry)
    return entries


def _entry(day, verb="", *words):
    if verb not in FORMS:
        raise ValueError(f"{verb!r} is not a kind of entry")
    if len(words) != len(FORMS[verb]):
        raise ValueError(f"{verb} takes {len(FORMS[verb])} words")
    arguments = [read(words[place]) for place, read in enumerate(FORMS[verb])]
    return Entry(date.fromisoformat(day), verb, arguments, " ".join([verb, *words]))
