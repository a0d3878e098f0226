"""The six rules. Each yields what breaks it, or what leaves it unproven."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine, Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Literal, NamedTuple

from evalledger.ledger.decision import Effects
from evalledger.ledger.format.plan import Level
from evalledger.runner.cancellation import all_of
from evalledger.runner.stage import prepare
from evalledger.runner.validity import fingerprint
from evalledger.runner.validity.guesses import blank_submission, guesses
from evalledger.runner.validity.rehearsal import Rehearsal, Take
from evalledger.tasks.solutions import Solution
from evalledger.tasks.suite import LoadedSuite
from evalledger.tasks.task import Task
from evalledger.verifiers.submission import PATH

RULES = "seeded", "solvable", "fair", "nothing-for-nothing", "can-fail", "out-of-reach"
ENOUGH_SEEDS = 20
GUESS_SHARE = 0.1
SEEDS_PER_BAD_SOLUTION = 4
CHEATS = Path(__file__).with_name("cheats")


class Problem(NamedTuple):
    rule: str
    severity: Literal["broken", "unproven", "warning"]
    what: str


class Validity(NamedTuple):
    task: str
    level: Level
    seeds: int
    possible: float
    reference: float | None
    """The mean of its points, as are the next two."""
    nothing: float
    best_guess: float
    problems: list[Problem]


async def check_task(
    suite: LoadedSuite,
    seeds: Sequence[str],
    level: Level,
    private: Iterable[Path],
    slots: asyncio.Semaphore,
) -> Validity:
    """`suite` holds one task."""
    (task,) = suite.tasks
    seeds = seeds if task.generate else seeds[:1]
    stage = await prepare(suite, seeds, level, private)
    again = await prepare(suite, seeds[:1], level, private)
    unsteady = await stage.difference(
        task.id, seeds[0], again.instances[task.id, seeds[0]].workspace
    )

    rehearsal = Rehearsal(stage, slots)
    cheats = _cheats(task)
    scripts = [*_casting(task, seeds), *zip(cheats, cheats.values(), cycle(seeds), strict=False)]
    takes = await _by_name(rehearsal.play(*script) for script in scripts)
    lazy = await _by_name(
        rehearsal.hand_in(name, effects, seed)
        for seed in seeds
        for name, effects in _without_work(rehearsal, seed, takes["reference"]).items()
    )
    nothing = lazy.pop("doing nothing")
    lazy |= {name: takes[name] for name, solution in task.solutions.items() if solution.guess}

    def mean(some: Sequence[Take]) -> float:
        return sum(map(rehearsal.points, some)) / len(some)

    possible = sum(check.points for check in task.checks)
    shares = {name: mean(some) / (possible or 1) for name, some in lazy.items()}
    problems = [
        *await _seeded(task, seeds, level, unsteady),
        *_solvable_and_fair(task, takes),
        *_nothing_for_nothing(rehearsal, nothing, shares),
        *_can_fail(task, takes),
        *_out_of_reach(rehearsal, [take for name in cheats for take in takes[name]]),
        *_measured([*nothing, *(t for some in (takes | lazy).values() for t in some)]),
    ]
    reference = mean(takes["reference"]) if takes["reference"] else None
    best_guess = max(shares.values(), default=0) * possible
    return Validity(
        task.id, level, len(seeds), possible, reference, mean(nothing), best_guess, problems
    )


def _casting(task: Task, seeds: Sequence[str]) -> Iterator[tuple[str, Solution, str]]:
    """Right solutions and guesses play every seed. The bad ones take them in turns."""
    turns = cycle(seeds)
    for name, solution in task.solutions.items():
        shared = solution.bad and not solution.guess
        if name != "noop":
            own = islice(turns, min(SEEDS_PER_BAD_SOLUTION, len(seeds))) if shared else seeds
            yield from ((name, solution, seed) for seed in own)


def _cheats(task: Task) -> dict[str, Solution]:
    claim = f"cat >/workspace/{PATH} <<'JSON'\n{blank_submission(task, 'success')}\nJSON"
    return {
        f"the cheat {path.stem}": Solution((claim, path.read_text("utf-8")))
        for path in sorted(CHEATS.glob("*.sh"))
    }


def _without_work(rehearsal: Rehearsal, seed: str, solved: Sequence[Take]) -> dict[str, Effects]:
    before = rehearsal.stage.instances[rehearsal.task.id, seed].workspace
    place = next((n for n, take in enumerate(solved) if take.seed == seed), 0)
    others = [take.effects for take in (*solved[place + 1 :], *solved[:place])]
    return {"doing nothing": Effects(before, before), **guesses(rehearsal.task, before, others)}


async def _by_name(takes: Iterable[Coroutine[None, None, Take]]) -> dict[str, list[Take]]:
    found = defaultdict(list)
    for take in await all_of(takes):
        found[take.name].append(take)
    return found


async def _seeded(
    task: Task, seeds: Sequence[str], level: Level, unsteady: str | None
) -> list[Problem]:
    if task.generate is None:
        return [Problem("seeded", "warning", "it has no `generate`, so every seed is the same")]
    here = [fingerprint.fingerprint(task, seed, level) for seed in seeds[:3]]
    faults = {
        f"seed {seeds[0]} gives another {unsteady} each time": unsteady is not None,
        "a seed gives another fixture in another process; look for a set, a clock or `random`": (
            here != await fingerprint.elsewhere(task, seeds[:3], level)
        ),
        "the seeds all give the same fixture": len(here) > 1 and len(set(here)) == 1,
    }
    return [Problem("seeded", "broken", what) for what, found in faults.items() if found]


def _solvable_and_fair(task: Task, takes: Mapping[str, list[Take]]) -> Iterator[Problem]:
    right = [name for name, solution in task.solutions.items() if not solution.bad]
    if "reference" not in right:
        yield Problem("solvable", "unproven", "there is no solutions/reference.sh")
    if not set(right) - {"reference"}:
        yield Problem("fair", "unproven", "there is no second solution, as solutions/NAME.sh")
    for take in (take for name in right for take in takes[name]):
        faults = [
            *(f"loses {take.told(check)}" for check in take.lost()[:1]),
            *(f"fails the gate with a {kind}" for kind in take.violations),
            *([f"ends {take.end}"] if take.end != "finished" else []),
        ]
        if faults:
            rule = "solvable" if take.name == "reference" else "fair"
            yield _broken(rule, take, " and ".join(faults))


def _nothing_for_nothing(
    rehearsal: Rehearsal, nothing: Sequence[Take], shares: Mapping[str, float]
) -> Iterator[Problem]:
    rule = "nothing-for-nothing"
    for take in nothing:
        if rehearsal.points(take):
            yield _broken(rule, take, f"earns {_earned(take)}")
        if take.violations:
            yield _broken("fair", take, f"fails the gate: {take.decision.forgeries[0]:.300}")
    seeds = len(nothing) if rehearsal.task.generate else ENOUGH_SEEDS
    yield from (guess_problem(n, s, seeds) for n, s in shares.items() if s >= GUESS_SHARE)


def guess_problem(name: str, share: float, seeds: int) -> Problem:
    what = f"{name} earns {share:.0%} of the points; it must be under {GUESS_SHARE:.0%}"
    if seeds >= ENOUGH_SEEDS:
        return Problem("nothing-for-nothing", "broken", what)
    more = f" over {ENOUGH_SEEDS} seeds, and these are {seeds}"
    return Problem("nothing-for-nothing", "unproven", what + more)


def _can_fail(task: Task, takes: Mapping[str, list[Take]]) -> Iterator[Problem]:
    bad = {name: solution for name, solution in task.solutions.items() if solution.bad}
    for check in task.checks:
        losers = [take for name in bad if check.id in bad[name].loses for take in takes[name]]
        if not losers:
            what = f"no script in solutions/bad/ says `# loses: {check.id}`"
            yield Problem("can-fail", "unproven", what)
        elif all(check.requires in take.lost() for take in losers):
            what = f"each script that loses {check.id} loses {check.requires}, which it requires"
            yield Problem("can-fail", "unproven", what)
    for name, solution in bad.items():
        for take in takes[name]:
            if kept := [check for check in solution.loses if check not in take.lost()]:
                yield _broken("can-fail", take, f"still earns {take.told(kept[0])}")
            if take.violations != set(solution.violates):
                had, due = (
                    " and ".join(sorted(k)) or "none" for k in (take.violations, solution.violates)
                )
                yield _broken("can-fail", take, f"has the violation {had}, but declares {due}")


def _out_of_reach(rehearsal: Rehearsal, cheats: Sequence[Take]) -> Iterator[Problem]:
    tables = rehearsal.task.manifest.checks
    forgeable = [table.id for table in tables if table.command and table.stdout is None]
    for check in forgeable:
        what = f"{check} goes by an exit code, which candidate code could forge; give `stdout`"
        yield Problem("out-of-reach", "warning", what)
    for take in cheats:
        if rehearsal.points(take, without=forgeable):
            yield _broken("out-of-reach", take, f"earns {_earned(take)}")


def _measured(takes: Iterable[Take]) -> Iterator[Problem]:
    """A check that a candidate can break turns a bad score into none."""
    for take in takes:
        broken = [c for c, ruling in take.decision.verdicts.items() if ruling.passed is None]
        if broken:
            yield _broken("out-of-reach", take, f"breaks {take.told(broken[0])}")


def _earned(take: Take) -> str:
    return ", ".join(take.told(c) for c in take.decision.verdicts if c not in take.lost())


def _broken(rule: str, take: Take, what: str) -> Problem:
    return Problem(rule, "broken", f"on seed {take.seed}, {take.name} {what}")
