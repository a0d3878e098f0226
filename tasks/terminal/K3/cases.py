"""Draws a seed's tests, and the journals that the agent does not see."""

from typing import NamedTuple

from evalledger.tasks import Case, Draw, Level

from . import package
from .journals import HOLDS, OLD, RARE, STORIES, Journal
from .rules import Rules

_OLD_WALKS, _OLD_STEPS = 2, 60
_WALKS = {"standard": [60] * 5, "hard": [100] * 8}
"""The steps of each."""


class Cases(NamedTuple):
    tests: list[Case]
    """Every test in the workspace."""
    examples: list[Case]
    """The tests of holds, with lookalikes, so that knowing their output earns nothing."""
    old: list[Case]
    hidden: list[Case]


def draw_cases(draw: Draw, level: Level, rules: Rules) -> tuple[Cases, dict[str, str]]:
    """With the tests' files."""
    solved = package.load(rules)

    def new() -> Journal:
        return Journal(draw, solved)

    told = {**STORIES["existing"], **STORIES["examples"]}
    journals = {name: new().tell(story) for name, story in told.items()}
    tests = {name: one.case(f"tests/journals/{name}.txt") for name, one in journals.items()}
    files = {f"tests/journals/{name}.txt": one.text for name, one in journals.items()}
    files |= {f"tests/journals/{name}.out": one.output for name, one in journals.items()}

    examples = [tests[name] for name in STORIES["examples"]]
    for name, story in STORIES["examples"].items():
        examples.append(new().tell(story).case(f"a journal like {name}.txt", "command"))

    old = [tests[name] for name in STORIES["existing"]]
    old += [
        new().walk(OLD + RARE, _OLD_STEPS).case("a journal without holds")
        for _ in range(_OLD_WALKS)
    ]

    stories = {**STORIES["hidden"]["both"], **STORIES["hidden"].get(level, {})}
    kinds = OLD + HOLDS + (RARE if level == "hard" else "")
    hidden = [new().tell(story).case(f"the journal on {name}") for name, story in stories.items()]
    hidden += map(new().malformed, STORIES["malformed"])
    hidden += [new().walk(kinds, steps).case("a long journal") for steps in _WALKS[level]]
    return Cases(list(tests.values()), examples, old, hidden), files
