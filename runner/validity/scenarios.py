"""The six rules, for a scenario. Its world is pure, so they need no sandbox and no loop."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from evalledger.ledger.decision import Decision
from evalledger.ledger.format.events import Status
from evalledger.ledger.format.plan import Level
from evalledger.ledger.format.simulation import Call
from evalledger.ledger.user_files import nearest
from evalledger.runner.validity.probes import breakages
from evalledger.runner.validity.rules import (
    ENOUGH_SEEDS,
    GUESS_SHARE,
    Problem,
    Validity,
    guess_problem,
)
from evalledger.tasks.scenario.scenario import Scenario
from evalledger.verifiers.scenario.faults import as_json
from evalledger.verifiers.scenario.grading import grade
from evalledger.verifiers.scenario.playing import Played, mishap, play
from evalledger.verifiers.scenario.rows import tables
from evalledger.verifiers.scenario.setting import Setting
from evalledger.verifiers.scenario.tools import offered
from evalledger.verifiers.scenario.values import texts_in
from evalledger.verifiers.scenario.world import ScenarioWorld

_SEEDS_PROBED = {"standard": 3}
"""The faults that other levels add lie outside the tools."""


class _Take(NamedTuple):
    name: str
    setting: Setting
    played: list[Played]
    decision: Decision

    @property
    def calls(self) -> list[Call]:
        return [step.call for step in self.played if step.move.call]

    def lost(self) -> list[str]:
        lost = [check for check, ruling in self.decision.verdicts.items() if not ruling.passed]
        return lost + ["forbidden" for step in self.played if step.result.forbidden]

    def broken(self, rule: str, what: str) -> Problem:
        return Problem(rule, "broken", f"on seed {self.setting.seed}, {self.name} {what}")


def check_scenario(scenario: Scenario, seeds: Sequence[str], level: Level) -> Validity:
    settings = {seed: scenario.setting(seed, 1, level) for seed in seeds}

    def take(name: str, seed: str) -> _Take:
        played = scenario.played(name, settings[seed])
        calls = [step.call for step in played if step.move.call]
        return _Take(name, settings[seed], played, grade(settings[seed], calls))

    takes = {name: [take(name, seed) for seed in seeds] for name in scenario.solutions}
    solved, nothing = takes.get("reference", []), takes["noop"]
    guesses = {
        f"always {s}": [[Call("finish", {"status": s})]] * len(seeds) for s in get_args(Status)
    }
    if len({(s.prompt, s.state) for s in settings.values()}) > 1 and solved:
        guesses["another seed's calls"] = [take.calls for take in (*solved[1:], solved[0])]
    shares = {
        name: _share([grade(s, c) for s, c in zip(settings.values(), calls, strict=True)])
        for name, calls in guesses.items()
    }
    problems = [
        *_seeded(scenario, settings, level),
        *_solvable(scenario, solved),
        *(_idle_faults(solved) if level == "standard" else ()),
        *_fair(scenario, takes),
        *_misspelt_fields(solved),
        *(t.broken("nothing-for-nothing", "passes") for t in nothing if not t.lost()),
        *(guess_problem(n, s, len(seeds)) for n, s in shares.items() if s >= GUESS_SHARE),
        *_can_fail(scenario, takes),
        *(
            Problem("out-of-reach", "broken", f"on seed {take.setting.seed}, {what}")
            for take in (solved or nothing)[: _SEEDS_PROBED.get(level, 1)]
            for what in breakages(take.setting, take.calls)
        ),
    ]
    reference = _share([take.decision for take in solved]) if solved else None
    idle = _share([take.decision for take in nothing])
    return Validity(
        scenario.id, level, len(seeds), 1, reference, idle, max(shares.values()), problems
    )


def _share(decisions: Sequence[Decision]) -> float:
    return sum(bool(decision.verdicts["job"].passed) for decision in decisions) / len(decisions)


def _seeded(scenario: Scenario, settings: dict[str, Setting], level: Level) -> Iterator[Problem]:
    if len({(setting.prompt, setting.state) for setting in settings.values()}) == 1:
        yield Problem("seeded", "warning", "it draws no values, so every trial is the same")
    if "reference" in scenario.solutions:
        seed = next(iter(settings))
        once, again = (
            scenario.played("reference", scenario.setting(seed, 1, level)) for _ in range(2)
        )
        if once != again:
            what = "the same calls give other results each time; look for a clock or `random`"
            yield Problem("seeded", "broken", what)


def _solvable(scenario: Scenario, solved: Sequence[_Take]) -> Iterator[Problem]:
    if not solved:
        yield Problem("solvable", "unproven", "there is no `solution`")
    yield from _first_to_fail("solvable", scenario, solved)
    if unseen := next((what for take in solved for what in _unseen(take)), None):
        yield Problem(
            "solvable",
            "warning",
            f"{unseen}; put it in the prompt as {{{{ NAME }}}}, or in `worked_out`",
        )


def _idle_faults(solved: Sequence[_Take]) -> Iterator[Problem]:
    met = {step.result.fault for take in solved for step in take.played}
    for kind in sorted({fault.kind for take in solved for fault in take.setting.faults} - met):
        yield Problem("solvable", "warning", f"the solution never meets the fault {kind}")


def _first_to_fail(rule: str, scenario: Scenario, takes: Sequence[_Take]) -> Iterator[Problem]:
    failed = [(take, why) for take in takes if (why := next(_faults_of(scenario, take), None))]
    for take, why in failed[:1]:
        yield take.broken(rule, f"{why} ({len(failed)} of {len(takes)} seeds fail)")


def _faults_of(scenario: Scenario, take: _Take) -> Iterator[str]:
    if what := mishap(take.played):
        yield what
    for check in take.lost():
        yield f"loses {check} ({take.decision.verdicts[check].evidence:.400})"
    budget = scenario.budget
    if len(take.played) > (most := min(budget.turns, budget.calls)):
        yield f"takes {len(take.played)} steps, and the budget allows {most}"


def _unseen(take: _Take) -> Iterator[str]:
    """Text that the solution passes, though an agent in its place would never have met it."""
    setting = take.setting
    free = {field for _, field in setting.ignore}
    seen = as_json([setting.instructions, setting.prompt]) + offered(setting.tools)
    for step in take.played:
        move, given = step.move, step.move.arguments
        named = given if isinstance(given, dict) and move.call != "finish" else {}
        for name in named.keys() - free - set(move.worked_out):
            for text in (t for t in texts_in(named[name]) if as_json(t)[1:-1] not in seen):
                yield f"nothing that an agent sees holds {text!r:.80}, the {name} of {move.call}"
        seen += str(step.result.stdout)


def _fair(scenario: Scenario, takes: dict[str, list[_Take]]) -> Iterator[Problem]:
    if not scenario.file.alternatives:
        yield Problem("fair", "warning", "there is no second solution, under `alternatives`")
    for name in scenario.file.alternatives:
        yield from _first_to_fail("fair", scenario, takes[name])


def _misspelt_fields(solved: Sequence[_Take]) -> Iterator[Problem]:
    """The field that was meant would have to match exactly, as the solution's own text does."""
    fields: dict[str, set[str]] = defaultdict(set)
    for take in solved:
        play(world := ScenarioWorld(take.setting), take.setting.solution)
        for table, rows in tables(world.state).items():
            fields[table].update(name for row in rows if isinstance(row, dict) for name in row)
    for table, field in sorted({path for take in solved for path in take.setting.ignore}):
        if field and fields[table] and field not in fields[table]:
            what = f"`ignore` names {table}.{field}, which no row has"
            yield Problem("fair", "broken", f"{what} ({nearest(field, sorted(fields[table]))})")


def _can_fail(scenario: Scenario, takes: dict[str, list[_Take]]) -> Iterator[Problem]:
    """On some seed, since a seed may take away the trap that a bad solution falls into."""
    for name, solution in scenario.file.bad_solutions.items():
        for check in solution.loses:
            if not any(check in take.lost() for take in takes[name]):
                enough = len(takes[name]) >= ENOUGH_SEEDS
                what = f"{name} never loses {check}"
                yield Problem("can-fail", "broken" if enough else "unproven", what)
