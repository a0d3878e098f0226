"""Plays a solution in a world. It rides out passing faults, so its author need not place them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalledger.ledger.format.simulation import Call, Result
from evalledger.verifiers.scenario import faults
from evalledger.verifiers.scenario.expressions import ScenarioError
from evalledger.verifiers.scenario.setting import Setting
from evalledger.verifiers.scenario.shapes import Move
from evalledger.verifiers.scenario.tools import parse_arguments
from evalledger.verifiers.scenario.values import shown
from evalledger.verifiers.scenario.world import ScenarioWorld
from evalledger.verifiers.world import answer

_MOST_TRIES = 10


class Played(NamedTuple):
    move: Move
    result: Result
    retried: bool = False
    """Its result was an error or was lost, and the calls that follow see to that."""

    @property
    def written(self) -> str:
        given = self.move.arguments
        return given if isinstance(given, str) else faults.as_json(given)

    @property
    def call(self) -> Call:
        return Call(self.move.call or "", parse_arguments(self.written))


def play(world: ScenarioWorld, moves: Sequence[Move]) -> list[Played]:
    """Up to the reply that ends the trial."""
    played = []
    for step in _steps(world, moves):
        played.append(step)
        if step.move.call is None or step.result.forbidden or world.status:
            break
    return played


def mishap(played: Sequence[Played]) -> str | None:
    """The first call that went wrong in a way that its author did not expect."""
    for number, (move, result, retried) in enumerate(played, 1):
        call = f"call {number}, {move.call} {shown(move.arguments)}"
        if result.forbidden:
            return f"is stopped at {call}, which is forbidden"
        if result.flaw == "duplicate":
            return f"causes a side effect twice at {call}; after a timeout it needs `verify`"
        if result.exit and not (retried or move.may_fail):
            return (
                f"fails at {call}: {result.stdout!s:.200}; if that is meant, add `may_fail: true`"
            )
    return None


def solved(setting: Setting) -> ScenarioWorld:
    """If the end state is the solution's, one that goes wrong would make wrong work right."""
    played = play(world := ScenarioWorld(setting), setting.solution)
    if setting.end_state is None and (what := mishap(played)):
        raise ScenarioError(f"the solution, which sets the end state, {what}")
    return world


def _steps(world: ScenarioWorld, moves: Sequence[Move]) -> Iterator[Played]:
    for move in moves:
        if move.call is None:
            yield Played(move, Result())
            continue
        for _ in range(_MOST_TRIES):
            changes = len(world.changes)
            result = answer(world, Played(move, Result()).call)
            limit = world.seconds_to_wait(move.call)
            lost = result.fault in ("timeout_before_commit", *faults.LOSE_THE_RESULT)
            retry = bool(limit) or result.fault == "transient_error" or (lost and not move.may_fail)
            yield Played(move, result, retry)
            if not retry:
                break
            if limit:
                yield from _steps(world, [_waiting(limit)])
            elif result.fault == "late_result":
                yield from _steps(world, [_waiting(1)])
                break
            elif lost:
                took_effect = len(world.changes) > changes
                yield from _steps(world, move.verify or [])  # type: ignore[arg-type]
                # No author planned for a load test's losses, so there it is told what happened.
                if took_effect and (move.verify or world.setting.on_first_change):
                    break


def _waiting(seconds: int) -> Move:
    return Move.model_validate({"call": "wait", "with": {"seconds": seconds}})
