"""Plays scripts on a built-in task, through the real loop, sandbox and checks."""

import asyncio
from functools import cache

from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.runner.stage import prepare
from evalledger.runner.validity.rehearsal import Rehearsal
from evalledger.tasks import texts
from evalledger.tasks.solutions import read_solutions
from evalledger.tasks.suite import BUILT_IN, load_suite

LEVELS = ("standard", "hard")


@cache
def _suite(task):
    return load_suite(str(BUILT_IN["terminal"] / task))


def load(task):
    return _suite(task).tasks[0]


async def rehearse(task, seeds, level):
    return Rehearsal(await prepare(_suite(task), seeds, level, []), asyncio.Semaphore(3))


async def play(task, script, seeds=("s1",), level="standard"):
    """A take for each seed. The script may `# include:` any file of the task's solutions/."""
    folder = load(task).folder
    files = {**texts(folder / "solutions"), "played.sh": script}
    source = Workspace({f"solutions/{p}": Node("file", text.encode()) for p, text in files.items()})
    solution = read_solutions(source, folder)["played"]
    rehearsal = await rehearse(task, seeds, level)
    takes = await asyncio.gather(*(rehearsal.play("played", solution, seed) for seed in seeds))
    for take in takes:
        assert None not in [ruling.passed for ruling in take.decision.verdicts.values()], (
            take.decision
        )
    return takes
