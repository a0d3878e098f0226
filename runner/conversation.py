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
from evalledger.ledger.format.plan import Caps, Episode
from evalledger.ledger.format.requests import cut_out
from evalledger.ledger.format.usage import Usage
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.runner.budget import Meter, milliseconds
from evalledger.runner.models.breaker import MAX_RETRY_AFTER_SECONDS, Breaker
from evalledger.runner.models.client import Call, Client, Failure, Message, Patience, Reply
from evalledger.runner.models.failures import is_about_the_set_up
from evalledger.runner.models.recording import responded
from evalledger.runner.spending import Spending
from evalledger.runner.turnstile import Turnstile

RETRY_SECONDS = (0.5, 2.0, 6.0)
PATIENT_ATTEMPTS = 2
_USUAL_BUDGET_MS = 1_200_000
_CLOSING = b"]}"


@dataclass(frozen=True)
class Line:
    """What all of a run's conversations share."""

    client: Client
    spending: Spending = field(default_factory=lambda: Spending(Caps(), None, Usage()))
    breaker: Breaker = field(default_factory=Breaker)
    turnstile: Turnstile = field(default_factory=Turnstile)


class Conversation:
    """Messages come last in a request, so each request is the one before plus a little."""

    def __init__(
        self, line: Line, episode: Episode, attempt: int, recorder: Recorder, stream: Stream
    ) -> None:
        self._line, self._episode, self._recorder, self._stream = line, episode, recorder, stream
        # An outage stops the run and costs no episode. But a history that always breaks the server
        # would stop it for ever, so a late attempt stands apart from the others, and may be lost.
        self._waits_out_outages = attempt <= PATIENT_ATTEMPTS
        self._breaker = line.breaker if self._waits_out_outages else Breaker()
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
        backoffs = iter(RETRY_SECONDS)
        while True:
            try:
                async with self._breaker.passage(), self._line.spending.request():
                    frame, inserts = cut_out(added, texts)
                    self._stream.add(
                        ev.ModelRequested(meter.turns, self._stream.blob(frame), inserts, keep)
                    )
                    await self._recorder.commit(self._stream)
                    await self._line.turnstile.passed()
                    started = time.monotonic()
                    return await self._attempt(request, meter, started)
            except Failure as failure:
                wait = self._retry_wait(failure, next(backoffs, None))
                self._record(failure, time.monotonic() - started, wait)
                if wait is None and not self._stops_the_run(failure, meter.turns):
                    return failure.kind
                await self._recorder.commit(self._stream)
                if wait is None:
                    raise self._stopped(failure) from None
            # Neither the failed attempt nor this wait is charged to the model.
            await asyncio.sleep(wait)
            added, texts, keep = b"", [], len(request)

    def _retry_wait(self, failure: Failure, backoff: float | None) -> float | None:
        if failure.kind not in ev.OUTAGES or (failure.retry_after or 0) > MAX_RETRY_AFTER_SECONDS:
            return None
        if backoff is None:
            # Every request is failing. The breaker now sets the pace, and when to stop.
            waits = self._waits_out_outages and self._breaker.is_open
            return 0 if waits and failure.kind != "unreachable" else None
        # Episodes that failed together retry apart.
        return (
            backoff * random.uniform(0.5, 1) if failure.retry_after is None else failure.retry_after
        )

    def _stops_the_run(self, failure: Failure, turn: int) -> bool:
        """Whether other episodes would fare no better."""
        if failure.status == 403 and turn > 1:
            return False  # The key has just worked, so it is the content that is refused.
        if turn == 1 and not self._line.spending.has_replies and is_about_the_set_up(failure):
            return True
        long_wait = (failure.retry_after or 0) > MAX_RETRY_AFTER_SECONDS
        return long_wait or failure.kind in ("unreachable", "refused")

    async def _attempt(self, request: bytes, meter: Meter, started: float) -> Reply:
        client = self._line.client
        patience = Patience(meter.seconds_left, max(1, meter.budget.ms / _USUAL_BUDGET_MS))
        try:
            answer = await client.ask(request, self._episode, meter.turns, patience)
        except Failure as failure:
            if failure.kind == "deadline":
                meter.spend(meter.seconds_left)
            raise
        reply = answer.reply
        if client.drops_history and reply.tokens.read:
            if reply.tokens.read <= self._tokens_read:
                raise Failure("context_overflow", b"the server read no more than it did a turn ago")
            self._tokens_read = reply.tokens.read
        meter.spend(elapsed := time.monotonic() - started)
        await self._line.turnstile.passed()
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
        if failure.status == 404 and not self._line.spending.has_replies:
            fix = "If the model's name or --base-url (mostly URL/v1) is wrong, start a new run."
        elif is_about_the_set_up(failure):
            fix = "If it names a parameter, start a new run: see --temperature default, and --api."
        return Unmeasurable(
            f"The model server at {self._line.client.address} failed: {failure}.", fix
        )
