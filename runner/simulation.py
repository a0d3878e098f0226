"""An attempt's simulated tools: each call is answered by the task's world, and recorded."""

import msgspec

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.simulation import Call, Result
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.verifiers.world import World, answer

MAX_CALLS = 2000
BROKEN = 70


class Simulation:
    def __init__(self, world: World, recorder: Recorder, stream: Stream) -> None:
        self._calls: list[Call] = []
        self._world, self._recorder, self._stream = world, recorder, stream
        self._open = True

    def close(self) -> list[Call]:
        """Returns the calls. Once the agent has ended, a job that it left changes nothing."""
        self._open = False
        return self._calls

    async def call(self, call: Call) -> Result:
        """The result is durable before the caller sees it, so a lost attempt hides no call."""
        if not self._open or call.tool not in self._world.tools:
            return Result(stderr="there is no such service\n", exit=127)
        if len(self._calls) == MAX_CALLS:
            return Result(stderr=f"{call.tool}: the limit of {MAX_CALLS} calls is spent\n", exit=1)
        self._calls.append(call)
        record(call, result := answered(self._world, call), self._stream)
        await self._recorder.commit(self._stream)
        return result


def answered(world: World, call: Call) -> Result:
    try:
        return answer(world, call)
    except (Exception, SystemExit):
        # The verifier meets the same fault, and leaves the episode not measured.
        return Result(stderr=f"{call.tool}: internal error\n", exit=BROKEN)


def record(call: Call, result: Result, stream: Stream) -> None:
    arguments = stream.blob(msgspec.json.encode(call.arguments))
    output = stream.blob(result.output), stream.text(result.stderr)
    stream.add(ev.ToolSimulated(call.tool, arguments, call.ms, *output, result.exit, result.flaw))
    if result.fault:
        stream.add(ev.FaultInjected(result.fault[: ev.MAX_NAME]))
    if result.forbidden:
        stream.add(ev.ViolationRecorded("forbidden_call", stream.text(result.forbidden)))
