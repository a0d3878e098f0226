"""Plays scripts through the real loop, sandbox and checks, with no ledger."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from typing import NamedTuple

from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.decision import Decision, Effects
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import BODY_READERS, Record
from evalledger.ledger.format.plan import Episode
from evalledger.ledger.recorder import Recorder
from evalledger.runner.budget import Meter
from evalledger.runner.conversation import Line
from evalledger.runner.episode import Player
from evalledger.runner.models.scripted import ScriptedClient, shell_script
from evalledger.runner.plan import planned_task
from evalledger.runner.stage import Stage
from evalledger.tasks.solutions import Solution


class Take(NamedTuple):
    """One script, or one guess, on one seed."""

    name: str
    seed: str
    effects: Effects
    decision: Decision
    violations: frozenset[str]
    end: ev.End = "finished"

    def lost(self) -> list[str]:
        return [check for check, ruling in self.decision.verdicts.items() if not ruling.passed]

    def told(self, check: str) -> str:
        return f"{check} ({self.decision.verdicts[check].evidence:.300})"


class _Violations:
    """A sink that keeps nothing else."""

    def __init__(self) -> None:
        self.kinds: set[str] = set()

    def append(self, records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> None:
        for record in records:
            if (type_name := record.header.type) == ev.TYPE_OF[ev.ViolationRecorded]:
                violation = BODY_READERS[type_name](record.body)
                assert isinstance(violation, ev.ViolationRecorded)
                self.kinds.add(violation.kind)


class Rehearsal:
    def __init__(self, stage: Stage, slots: asyncio.Semaphore) -> None:
        self.stage, self._slots = stage, slots
        (self.task,) = stage.tasks.values()
        self._signer = Signer("rehearsal", secrets.token_bytes(32))

    async def play(self, name: str, solution: Solution, seed: str) -> Take:
        client = ScriptedClient(name, lambda _: shell_script(solution))
        episode, sink = Episode(1, planned_task(self.task), seed, 1), _Violations()
        recorder = Recorder(sink, "0" * 8, "0" * 16, defaultdict(lambda: self._signer))
        async with self._slots, aclosing(recorder):
            player = Player(self.stage, Line(client), "reference", recorder)
            frozen = await player.play(episode, 1, Meter(episode.task.budget))
            decision = await player.check(episode, 1, frozen)
        return Take(name, seed, frozen.effects, decision, frozenset(sink.kinds), frozen.end)

    async def hand_in(self, name: str, effects: Effects, seed: str) -> Take:
        """Checks a workspace that no script made."""
        async with self._slots:
            decision = await self.stage.decide(self.task.id, seed, effects)
        return Take(
            name, seed, effects, decision, frozenset(["forged_result"][: len(decision.forgeries)])
        )

    def points(self, take: Take, without: Sequence[str] = ()) -> float:
        unpaid = {*take.lost(), *without}
        return sum(check.points for check in self.task.checks if check.id not in unpaid)
