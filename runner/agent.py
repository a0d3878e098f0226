"""The agent loop: ask the model, run its calls, and go on until it stops or the budget does."""

from typing import Literal, NamedTuple, Protocol

from evalledger.ledger.format import events as ev
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.runner.budget import Meter
from evalledger.runner.conversation import Conversation
from evalledger.runner.models.client import Call, Reply


class Ending(NamedTuple):
    end: ev.End
    limit: Literal["turns", "calls", "seconds"] | None = None


class Tools(Protocol):
    @property
    def finished(self) -> bool:
        """The agent has said so by a call. The other calls of that reply are still made."""

    async def call(self, call: Call, meter: Meter) -> str | Ending:
        """Runs a call and records its result. Returns what the model reads, or an ending."""


async def play(
    conversation: Conversation, tools: Tools, meter: Meter, recorder: Recorder, stream: Stream
) -> Ending:
    while True:
        if meter.out_of_time:
            return _overrun("seconds")
        if meter.turns == meter.budget.turns:
            return _overrun("turns")
        meter.turns += 1

        reply = await conversation.ask(meter)
        if not isinstance(reply, Reply):
            return _ending_of(reply)
        if meter.out_of_time:
            return _overrun("seconds")
        if not reply.calls:
            return Ending("truncated" if reply.truncated else "finished")

        for call in reply.calls:
            if meter.out_of_time:
                return _overrun("seconds")
            if meter.calls == meter.budget.calls:
                return _overrun("calls")
            meter.calls += 1

            arguments = conversation.quote(call.arguments)
            stream.add(ev.ToolCalled(call.name[: ev.MAX_NAME], arguments, call.made_up_id))
            await recorder.commit(stream)
            result = await tools.call(call, meter)
            if isinstance(result, Ending):
                return result
            conversation.add_result(call, result)
        if tools.finished:
            return Ending("finished")


def _overrun(limit: Literal["turns", "calls", "seconds"]) -> Ending:
    return Ending("unfinished_at_deadline", limit)


def _ending_of(failure: ev.FailureKind) -> Ending:
    if failure == "deadline":
        return _overrun("seconds")
    if failure == "context_overflow" or failure == "unparsable_call":
        return Ending(failure)
    return Ending("provider_error")
