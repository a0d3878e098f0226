"""An episode's exchange with its model: every attempt is recorded before it is sent."""

import asyncio
import random
import time

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format import events as ev
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.format.requests import cut_out
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.runner.budget import Meter, milliseconds
from evalledger.runner.models.client import Call, Client, Failure, Message, Reply

RETRY_SECONDS = (0.5, 2.0, 6.0)
MAX_RETRY_AFTER_SECONDS = 300
_TRANSIENT = ("unreachable", "rate_limit", "server_error", "bad_reply")
_CLOSING = b"]}"


class Conversation:
    """Messages come last in a request, so each request is the one before plus a little."""

    def __init__(
        self, client: Client, task: str, tools: list[Message], recorder: Recorder, stream: Stream
    ) -> None:
        self._client, self._task, self._recorder, self._stream = client, task, recorder, stream
        self._sent = b""
        self._unsent = msgspec.json.encode({**client.envelope(tools), "messages": []})[:-2]
        self._separator = b""
        self._texts: list[tuple[Blob, bytes]] = []

    def quote(self, text: str) -> Blob:
        """Stores a text of the next request, which will refer to it and not repeat it."""
        data = text.encode()
        self._texts.append((blob := self._stream.blob(data), data))
        return blob

    def add(self, message: Message) -> None:
        self._unsent += self._separator + msgspec.json.encode(message)
        self._separator = b","

    def add_result(self, call: Call, result: str) -> None:
        self.add(self._client.tool_message(call, result))

    async def ask(self, meter: Meter) -> Reply | ev.FailureKind:
        """The next reply, or why there is none. Raises Unmeasurable if the run cannot go on."""
        frame, inserts = cut_out(self._unsent + _CLOSING, self._texts)
        splice = ev.ModelRequested(meter.turns, self._stream.blob(frame), inserts, len(self._sent))
        self._sent += self._unsent
        self._unsent, self._texts = b"", []
        request = self._sent + _CLOSING
        waits = iter(RETRY_SECONDS)
        while True:
            self._stream.add(splice)
            await self._recorder.commit(self._stream)
            started = time.monotonic()
            try:
                return await self._attempt(request, meter, started)
            except Failure as failure:
                wait = _retry_wait(failure, next(waits, None))
                self._record(failure, time.monotonic() - started, wait)
                if wait is None and failure.kind not in ("unreachable", "refused"):
                    return failure.kind
                await self._recorder.commit(self._stream)
                if wait is None:
                    raise Unmeasurable(
                        f"The model server at {self._client.address} failed: {failure}.",
                        "Check that it is up, and that the URL, model and key are right.",
                    ) from None
            # Neither the failed attempt nor this wait is charged to the model.
            await asyncio.sleep(wait)
            splice = ev.ModelRequested(meter.turns, self._stream.blob(b""), keep=len(request))

    async def _attempt(self, request: bytes, meter: Meter, started: float) -> Reply:
        try:
            async with asyncio.timeout(meter.seconds_left):
                raw = await self._client.send(request, self._task)
        except TimeoutError:
            meter.spend(meter.seconds_left)
            raise Failure("deadline", b"no reply came within the time budget") from None
        reply = self._client.parse(raw, meter.turns)
        meter.spend(elapsed := time.monotonic() - started)
        self._stream.add(
            ev.ModelResponded(
                reply=self._stream.blob(raw),
                ms=milliseconds(elapsed),
                model=reply.model[: ev.MAX_NAME] if reply.model else None,
                text=self.quote(reply.text) if reply.text else None,
                reasoning=self.quote(reply.reasoning) if reply.reasoning else None,
                calls=len(reply.calls),
                truncated=reply.truncated,
                tokens_in=reply.tokens_in,
                tokens_out=reply.tokens_out,
            )
        )
        self.add(reply.message)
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


def _retry_wait(failure: Failure, backoff: float | None) -> float | None:
    if backoff is None or failure.kind not in _TRANSIENT:
        return None
    if failure.retry_after is None:
        return backoff * random.uniform(0.5, 1)  # Episodes that failed together retry apart.
    return failure.retry_after if failure.retry_after <= MAX_RETRY_AFTER_SECONDS else None
