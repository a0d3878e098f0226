"""Writes journals at a desk that has holds, so that each step can depend on how things stand."""

import json
import re
import tomllib
from datetime import date, timedelta
from types import SimpleNamespace

from evalledger.tasks import Case, Draw

from .rules import HIDDEN

STORIES = tomllib.loads(HIDDEN["stories.toml"])
_MEMBERS = "crake dunlin egret finch heron ibis knot lark pipit rook snipe stilt tern wren"
_TOOLS = "auger clamp drill grinder jack jigsaw ladder mower planer router sander tiller trimmer"

# The kinds of entry in a walk, each as often as it is listed.
OLD = "borrow " * 6 + "return " * 4 + "renew renew charge pay pay tier mend count "
HOLDS = "hold " * 9 + "collect collect cancel return "
RARE = "merge leave repair retire close close remind away away away refile watch watch "


class Journal:
    def __init__(self, draw: Draw, package: SimpleNamespace) -> None:
        self._draw, self._package, self._desk = draw, package, package.solved.Desk()
        # Tools keep their order, since the order of items' names decides that of notices.
        names = draw.sample(_MEMBERS.split(), 6) + sorted(draw.sample(_TOOLS.split(), 5))
        self._names = dict(zip("ABCDEFVWXYZ", names, strict=True))
        self._day = date(2024, 1, 8) + timedelta(draw.integer(0, 200))
        self._lines: list[str] = []
        self.tell(STORIES["opening"])

    @property
    def text(self) -> str:
        return "".join(self._lines)

    @property
    def output(self) -> str:
        return str(self._desk.output())

    def case(self, name: str, way: str = "run") -> Case:
        return Case(name, [way, self.text], json.dumps(self.output))

    def malformed(self, line: str) -> Case:
        text = f"{self.text}{self._day} {self._named(line)}\n"
        return Case(f"the line {self._named(line)!r}", ["run", text], "raises ValueError")

    def tell(self, story: str) -> "Journal":
        """stories.toml explains the steps."""
        for step in re.split(r"; |\n", self._named(story)):
            if step.startswith("+"):
                self._day += timedelta(int(step))
            elif step in ("@open", "@closed"):
                self._day += timedelta(1)
                while self._desk.opening.is_open(self._day) != (step == "@open"):
                    self._day += timedelta(1)
            elif step.startswith("@"):
                self._day = max(self._day, self._deadline(step[1:]))
            else:
                self._enter(re.sub(r"\{(.+?)\}", lambda name: self._value(name[1]), step))
        return self

    def walk(self, kinds: str, steps: int) -> "Journal":
        """A busy stretch at the desk, which may run into a new year."""
        self._day += timedelta(self._draw.choice((0, 130)))
        for _ in range(steps):
            self._day += timedelta(self._draw.choice((0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 3, 9)))
            kind = self._draw.choice(kinds.split())
            if entries := self._likely(kind):
                self._enter(self._draw.choice(entries))
        return self

    def _likely(self, kind: str) -> list[str]:
        desk = self._desk
        members = [self._names[letter] for letter in "ABCDE"]
        shelved = [item for item in desk.stock if item.place == "on the shelf"]
        match kind:
            case "borrow":
                return [f"borrow {m} {item.name}" for m in members for item in shelved]
            case "collect":
                return [f"borrow {hold.member.name} {hold.item.name}" for hold in desk.ready()]
            case "hold":
                # An item's name keeps the name that its tool had before any refiling.
                return [f"hold {m} {o.item.name[:-2]}" for m in members for o in desk.deadlines()]
            case "cancel":
                return [f"cancel {hold.member.name} {hold.tool}" for hold in desk.holds]
            case "return" | "renew":
                return [f"{kind} {i.name}" for i in desk.stock if i.place in ("out", "lost")]
            case "mend":
                return [f"mend {i.name}" for i in desk.stock if i.place == "in the workshop"]
            case "repair" | "retire" | "watch":
                return [f"{kind} {item.name}" for item in desk.stock]
            case "charge":
                return [
                    f"charge {m} {self._value(s)}" for m in members for s in ("block", "nearly")
                ]
            case "pay":
                owing = [(m.name, desk.owed(m)) for m in desk.members]
                return [f"pay {name} {cents / 100:.2f}" for name, cents in owing if cents]
            case "tier":
                return [f"tier {m} {tier}" for m in members for tier in ("basic", "plus")]
            case "merge":
                return [f"merge {old} {new}" for old in members for new in members]
            case "leave":
                return [f"leave {m}" for m in members]
            case "away":
                first = self._day + timedelta(self._draw.integer(0, 8))
                return [f"away {m} {first} {first + timedelta(n)}" for m in members for n in (2, 9)]
            case "refile":
                return [self._named(f"refile {pair}") for pair in ("Y Z", "Z Y", "W X", "V X")]
            case "close":
                return [f"close {o.due - timedelta(n)}" for o in desk.deadlines() for n in (0, 1)]
        return [kind]

    def _named(self, text: str) -> str:
        return re.sub(r"\b[A-Z]\b", lambda letter: self._names[letter[0]], text)

    def _value(self, name: str) -> str:
        if name in ("block", "nearly"):
            return f"{self._package.rules.block - 0.01 * (name == 'nearly'):.2f}"
        item, _, days = name.partition("+")
        return str(self._deadline(item) + timedelta(int(days or 0)))

    def _deadline(self, item: str) -> date:
        dates = (owner.due for owner in self._desk.deadlines() if owner.item.name == item)
        return next(dates, self._day)

    def _enter(self, words: str) -> None:
        self._lines.append(f"{self._day} {words}\n")
        self._desk.enter(*self._package.journal.parse(self._lines[-1]))
