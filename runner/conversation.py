"""An episode's exchange with its model: every attempt is recorded before it is sent."""

import asyncio
import random
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.format.plan import Caps
from evalledger.ledger.format.requests import cut_out
from evalledger.ledger.format.usage import Usage
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.runner.budget import Meter, milliseconds
from evalledger.runner.models.breaker import MAX_RETRY_AFTER_SECONDS, OUTAGES, Breaker
from evalledger.runner.models.client import Call, Client, Failure, Message, Reply
from evalledger.runner.models.recording import responded
from evalledger.runner.spending import Spending

RETRY_SECONDS = (0.5, 2.0, 6.0)
_CLOSING = b"]}"


@dataclass(frozen=True)
class Line:
    """What all of a run's conversations share."""

    client: Client
    spending: Spending = field(default_factory=lambda: Spending(Caps(), None, Usage()))
    breaker: Breaker = field(default_factory=Breaker)


class Conversation:
    """Messages come last in a request, so each request is the one before plus a little."""

    def __init__(self, line: Line, task: str, recorder: Recorder, stream: Stream) -> None:
        self._line, self._task, self._recorder, self._stream = line, task, recorder, stream
        self._sent = self._unsent = b""
        self._texts: list[tuple[Blob, bytes]] = []
        self._results: list[tuple[Call, str]] = []
        self._tokens_read = 0

    def quote(self, text: str) -> Blob:
        """Stores a text of the next request, which will refer to it and not repeat it."""
        data = text.encode()
        self._texts.append((blob := self._stream.blob(data), data))
        return blob

    def open(self, system: str, prompt: str, tools: list[Message]) -> None:
        opening = self._line.client.opening(system, prompt, tools)
        self._unsent = msgspec.json.encode(opening).removesuffix(_CLOSING)

    def add_result(self, call: Call, result: str) -> None:
        self._results.append((call, result))

    def _add(self, messages: Iterable[Message]) -> None:
        self._unsent += b"".join(b"," + msgspec.json.encode(message) for message in messages)

    async def ask(self, meter: Meter) -> Reply | ev.FailureKind:
        """The next reply, or why there is none. Raises if the run cannot go on."""
        if self._results:
            self._add(self._line.client.results(self._results))
        added, texts, keep = self._unsent + _CLOSING, self._texts, len(self._sent)
        self._sent += self._unsent
        self._unsent, self._texts, self._results = b"", [], []
        request = self._sent + _CLOSING
        for backoff in (*RETRY_SECONDS, None):
            try:
                async with self._line.breaker.passage(), self._line.spending.request():
                    frame, inserts = cut_out(added, texts)
                    self._stream.add(
                        ev.ModelRequested(meter.turns, self._stream.blob(frame), inserts, keep)
                    )
                    await self._recorder.commit(self._stream)
                    started = time.monotonic()
                    return await self._attempt(request, meter, started)
            except Failure as failure:
                wait = _retry_wait(failure, backoff)
                self._record(failure, time.monotonic() - started, wait)
                # A first request holds nothing that the model wrote, so all would be refused alike.
                fatal = ("unreachable", "refused", *(["bad_request"] if meter.turns == 1 else []))
                if wait is None and failure.kind not in fatal:
                    return failure.kind
                await self._recorder.commit(self._stream)
                if wait is None:
                    raise self._stopped(failure) from None
            # Neither the failed attempt nor this wait is charged to the model.
            await asyncio.sleep(wait)
            added, texts, keep = b"", [], len(request)
        raise AssertionError("the last attempt is never retried")

    async def _attempt(self, request: bytes, meter: Meter, started: float) -> Reply:
        client = self._line.client
        try:
            async with asyncio.timeout(meter.seconds_left):
                answer = await client.ask(request, self._task, meter.turns)
        except TimeoutError:
            meter.spend(meter.seconds_left)
            raise Failure("deadline", b"no reply came within the time budget") from None
        reply = answer.reply
        if client.drops_history and reply.tokens.read:
            if reply.tokens.read <= self._tokens_read:
                raise Failure("context_overflow", b"the server read no more than it did a turn ago")
            self._tokens_read = reply.tokens.read
        meter.spend(elapsed := time.monotonic() - started)
        self._stream.add(event := responded(answer, elapsed, self._stream, self.quote))
        self._line.spending.add(event)
        self._add(reply.replay)
        return reply

    def _record(self, failure: Failure, elapsed: float, wait: float | None) -> None:
        self._stream.add(
            ev.ModelFailed(
                kind=failure.kind,
                detail=self._stream.blob(failure.detail),
                ms=milliseconds(elapsed),
                status=failure.status,
                retry_in_ms=None if wait is None else milliseconds(wait),
            )
        )

    def _stopped(self, failure: Failure) -> Unmeasurable:
        fix = "Check that it is up, and that the URL, model and key are right."
        if failure.kind == "bad_request":
            fix = "If it names a parameter, start a new run: see --temperature default, and --api."
        return Unmeasurable(
            f"The model server at {self._line.client.address} failed: {failure}.", fix
        )


def _retry_wait(failure: Failure, backoff: float | None) -> float | None:
    if backoff is None or failure.kind not in OUTAGES:
        return None
    if failure.retry_after is None:
        return backoff * random.uniform(0.5, 1)  # Episodes that failed together retry apart.
    return failure.retry_after if failure.retry_after <= MAX_RETRY_AFTER_SECONDS else None
