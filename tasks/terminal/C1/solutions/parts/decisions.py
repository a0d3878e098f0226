"""Applies README.md's rules to the entries. The cues stand in for reading the prose."""

import re
from collections import namedtuple

from records import (
    ENTRIES,
    FIRST_OWNERS,
    HANDLES,
    LEAD,
    MENTION,
    PLANS,
    STEPS,
    TRACKS,
    UNDER_FORMER_NAMES,
    dates_in,
    mentioned,
    referred_to,
)

Decision = namedtuple("Decision", "date matter value entry")

TRACK, PERSON, STEP = (
    f"(?P<{name}>{'|'.join(spellings)})"
    for name, spellings in (("track", TRACKS), ("person", HANDLES), ("step", STEPS))
)
CLAUSES = [
    re.compile(clause)
    for clause in (
        f"make {TRACK} the live track",
        f"(team onto|take up|team over to|everyone on|in favour of) {TRACK}",
        f"give {TRACK} the team's full time",
        f"(hand|ownership of) {TRACK} (over )?to {PERSON}",
        f"{PERSON} (the owner of|in charge of|take over|run) {TRACK}",
        f"(put|do|take|move|make|tackle) {STEP} (at the|next|ahead|to the top|the next|before)",
    )
]
DECIDES = (
    "I have decided to (?!ask for)|so we do|is happening|settles it|We are going to|My call is"
    "|back and forth|going ahead|Effective today|that is final|Consider it"
)
APPROVES = (
    "Yes to|Go ahead|Agreed|Approved|let's do it|what we do|make it so|blessing|persuaded by"
    "|as it says|now the plan|Granted"
)
COVER = rf"{PERSON} (act as team lead|from|the lead's say)"
WITHDRAWS = (
    "Scratch|Disregard|am withdrawing|no longer stands|am undoing|cancelled, so|is void|taken back"
)
CLOSES = r"here, closing|Closed\.|am closing|it closed|have shut|now resolve"
REOPENS = "Reopening|open again|have reopened"


def motion(entry):
    """The matter and the value that an entry speaks of."""
    text = entry.text
    if remark := mentioned(entry):
        text = re.sub(MENTION, re.search(STEP, remark.text, re.I)[0].replace("The", "the"), text)
    for clause in CLAUSES:
        if found := clause.search(text):
            slots = found.groupdict()
            if "step" in slots:
                track, ticket = STEPS[slots["step"]]
                return ("step", track), ticket
            if "person" in slots:
                return ("owner", TRACKS[slots["track"]]), HANDLES[slots["person"]]
            return ("live", None), TRACKS[slots["track"]]
    return None


class Reading:
    """`overlooks` names the rules that a bad solution forgets."""

    def __init__(self, overlooks=()):
        self.overlooks = overlooks
        self.covers, self.closed, self.withdrawals = {}, {}, {}
        self.decisions, self.set_aside = [], []
        for entry in ENTRIES:
            self.note_covers_and_tickets(entry)
        for entry in ENTRIES:
            self.note_rulings(entry)
        self.decisions.sort(key=lambda decision: decision.date)

    def note_covers_and_tickets(self, entry):
        asked = referred_to(entry)
        if asked and dates_in(asked)[1:] and (stand_in := re.search(COVER, asked.text)):
            if re.search(APPROVES, entry.text):
                self.covers[asked] = [HANDLES[stand_in["person"]], *dates_in(asked)]
            elif asked in self.covers and "new dates" not in self.overlooks:
                self.covers[asked][2] = dates_in(entry)[-1]
        elif re.search(CLOSES, entry.text):
            self.closed[entry.place] = entry.date
        elif re.search(REOPENS, entry.text) and "reopening" not in self.overlooks:
            del self.closed[entry.place]

    def note_rulings(self, entry):
        root = entry
        while earlier := referred_to(root):
            root = earlier
        if not (moved := motion(root)) or ("mentions" in self.overlooks and mentioned(root)):
            return
        if "former names" in self.overlooks and entry.id in UNDER_FORMER_NAMES:
            return
        heard = entry.who == self.decider(moved[0], entry.date) or "authority" in self.overlooks
        if not heard:
            if re.search(DECIDES, entry.text):
                self.set_aside.append((moved[0], entry, "had no say that day"))
        elif re.search(WITHDRAWS, entry.text):
            if "withdrawals" not in self.overlooks:
                self.withdrawals[referred_to(entry)] = entry
        elif condition := re.search(r"(T-\d+) is closed", entry.text):
            closed = self.closed[condition[1]]
            if closed <= dates_in(entry)[-1] or "deadlines" in self.overlooks:
                self.decisions.append(Decision(closed, *moved, entry))
            else:
                self.set_aside.append((moved[0], entry, "set a condition that was not met in time"))
        elif re.search(DECIDES if root is entry else APPROVES, entry.text):
            self.decisions.append(Decision(entry.date, *moved, entry))

    def decider(self, matter, day):
        kind, track = matter
        if kind == "step":
            owner = self.in_force(("owner", track))
            return owner.value if owner else FIRST_OWNERS[track]
        return next(
            (who for who, first, last in self.covers.values() if first <= day <= last), LEAD
        )

    def stands(self, entry):
        return entry not in self.withdrawals or not self.stands(self.withdrawals[entry])

    def objection(self, decision):
        if not self.stands(decision.entry):
            return f"made a decision that {self.withdrawals[decision.entry].path} withdraws"
        if decision.value in self.closed and "closing" not in self.overlooks:
            return f"picked {decision.value}, which has been closed since"
        return None

    def in_force(self, matter):
        made = (decision for decision in reversed(self.decisions) if decision.matter == matter)
        return next((decision for decision in made if not self.objection(decision)), None)

    def queues(self):
        found = {}
        for track, plan in PLANS.items():
            made = (d for d in reversed(self.decisions) if d.matter == ("step", track))
            picks = [decision.value for decision in made if self.stands(decision.entry)]
            closed = () if "closing" in self.overlooks else self.closed
            found[track] = [step for step in dict.fromkeys(picks + plan) if step not in closed]
        return found

    def findings(self):
        live = self.in_force(("live", None))
        owner, step = (self.in_force((kind, live.value)) for kind in ("owner", "step"))
        return {"track": live, "owner": owner, "next_step": step}

    def later_talk(self, decision):
        fallen = [(d.matter, d.entry, self.objection(d)) for d in self.decisions]
        return [
            f"On {entry.date} {entry.who} {why} ({entry.path})."
            for matter, entry, why in (*fallen, *self.set_aside)
            if matter == decision.matter and entry.date > decision.date
        ]
