"""The `terminal` tool: runs a call in the sandbox, records the result, and words it."""

import time
from typing import Annotated

import msgspec

from evalledger.ledger.format import events as ev
from evalledger.ledger.recorder import Stream
from evalledger.runner.agent import Ending
from evalledger.runner.budget import Meter, milliseconds
from evalledger.runner.contract import COMMAND_SECONDS, FormatFeedback
from evalledger.runner.conversation import Conversation
from evalledger.runner.models.client import Call
from evalledger.runner.sandbox.terminal import Terminal
from evalledger.verifiers import submission


class _Arguments(msgspec.Struct):
    command: str
    timeout: Annotated[float, msgspec.Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        if "\0" in self.command:
            raise ValueError("a command cannot hold a NUL character")


_read_arguments = msgspec.json.Decoder(_Arguments, strict=False).decode


class TerminalTool:
    finished = False

    def __init__(
        self,
        terminal: Terminal,
        feedback: FormatFeedback | None,
        conversation: Conversation,
        stream: Stream,
    ) -> None:
        self._terminal, self._feedback = terminal, feedback
        self._quote, self._stream = conversation.quote, stream

    async def call(self, call: Call, meter: Meter) -> str | Ending:
        if call.name != "terminal":
            return self._refuse("there is no such tool; the only one is `terminal`")
        try:
            arguments = _read_arguments(call.arguments)
        except (msgspec.DecodeError, RecursionError) as error:
            return self._refuse(f'the arguments must be JSON like {{"command": "ls"}}: {error}')

        timeout = min(arguments.timeout or COMMAND_SECONDS, meter.seconds_left)
        started = time.monotonic()
        output, exit_status, problem = await self._terminal.run(arguments.command, timeout)
        meter.spend(elapsed := time.monotonic() - started)

        text, exact = output.readable(), output.data
        shown = self._quote(text)
        as_it_is = text.encode() == exact
        self._stream.add(
            ev.ToolReturned(
                output=shown if as_it_is else self._stream.blob(exact),
                size=output.size,
                ms=milliseconds(elapsed),
                exit=exit_status,
                cut_at=output.cut_at,
                shown=None if as_it_is else shown,
                error=problem,
            )
        )
        if problem == "terminal_lost":
            return Ending("terminal_lost")
        status = f"killed after {timeout:.3g} s" if problem else f"exit status {exit_status}"
        line_break = "" if not text or text.endswith("\n") else "\n"
        return f"{text}{line_break}[{status}]{self._on_submission()}"

    def _refuse(self, why: str) -> str:
        said = f"Nothing was run: {why}."
        size = len(said.encode())
        self._stream.add(ev.ToolReturned(self._quote(said), size, ms=0, error="malformed_call"))
        return said

    def _on_submission(self) -> str:
        if self._feedback is None:
            return ""
        news = self._feedback.on(self._terminal.jail.peek(submission.PATH, submission.MAX_BYTES))
        if news is None:
            return ""
        valid, said = news
        self._stream.add(ev.SubmissionValidated(valid, self._quote(said)))
        return f"\n\n{said}"
