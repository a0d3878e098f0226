"""Carries exchanges between callers and one upstream, and has each recorded."""

import asyncio
import logging
import re
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager

from aiohttp import ClientResponse, web
from aiohttp.http import HttpProcessingError

from evalledger.ledger.errors import LedgerError
from evalledger.ledger.format.blobs import MAX_BLOB_BYTES
from evalledger.runner.models.client import Failure
from evalledger.runner.models.protocols import wire
from evalledger.runner.proxy.admission import Refusal, admit, crossing
from evalledger.runner.proxy.journal import Asked, Journal
from evalledger.runner.proxy.reading import Arrival, read_request
from evalledger.runner.proxy.upstream import Limits, Upstream

_GRACE_SECONDS = 1
_STREAM_TYPES = "text/event-stream", "application/x-ndjson"
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_LEFT = b"the caller left, or the proxy was stopped"

_log = logging.getLogger(__name__)
# aiohttp's complaint about a malformed request quotes it, key and all.
_log.addFilter(lambda r: not (r.exc_info and isinstance(r.exc_info[1], HttpProcessingError)))


@asynccontextmanager
async def relaying(
    listener: socket.socket, url: str, journal: Journal, warn: Callable[[str], None], limits: Limits
) -> AsyncIterator[None]:
    """Serves on the socket while the block lasts. Exchanges still under way are then cut off."""
    async with aclosing(Upstream(url, limits)) as upstream:
        app = web.Application(client_max_size=limits.request_bytes)
        app.router.add_route("*", "/{path:.*}", _Relay(upstream, journal, warn, limits).handle)
        runner = web.AppRunner(
            app,
            handler_cancellation=True,  # A model should not go on writing for nobody.
            shutdown_timeout=_GRACE_SECONDS,
            auto_decompress=False,
            access_log=None,
            logger=_log,
        )
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield
        finally:
            await runner.cleanup()


class _Relay:
    def __init__(
        self, upstream: Upstream, journal: Journal, warn: Callable[[str], None], limits: Limits
    ) -> None:
        self._upstream, self._journal, self._warn, self._limits = upstream, journal, warn, limits
        self._under_way = 0

    async def handle(self, request: web.Request) -> web.StreamResponse:
        caller = _Caller(request)
        self._under_way += 1
        try:
            target = admit(request)
            if self._under_way > self._limits.at_once:
                raise Refusal(503, "busy", f"{self._limits.at_once} exchanges are under way.")
            await self._exchange(caller, target, await self._body(request))
            return caller.answer()
        except Refusal as refusal:
            return caller.refuse(refusal)
        except (LedgerError, OSError) as error:
            self._warn(f"an exchange could not be recorded, so it was stopped: {error}")
            why = "the ledger cannot record, so nothing is passed on. The proxy's log says why."
            return caller.refuse(Refusal(503, "ledger_unavailable", why))
        finally:
            self._under_way -= 1

    async def _body(self, request: web.Request) -> bytes:
        most, seconds = self._limits.request_bytes, self._limits.request_seconds
        too_large = Refusal(413, "request_too_large", f"a request holds at most {most:,} bytes.")
        if (request.content_length or 0) > most:
            raise too_large
        try:
            async with asyncio.timeout(seconds):
                return await request.read()
        except web.HTTPRequestEntityTooLarge:
            raise too_large from None
        except (TimeoutError, ConnectionError, web.RequestPayloadError):
            late = f"the request did not arrive whole in {seconds:g} s."
            raise Refusal(408, "request_incomplete", late) from None

    async def _exchange(self, caller: "_Caller", target: str, body: bytes) -> None:
        request = caller.request
        asked, secrets = read_request(
            request.method, target, request.headers, body, self._upstream.url
        )
        if len(asked.body) > MAX_BLOB_BYTES:  # A key's mark can be longer than the key.
            raise Refusal(413, "request_too_large", "the request is too large to record.")
        entry, arrival = self._journal.begin(asked), Arrival(asked.api, secrets)
        cut: Failure | None = Failure("cancelled", _LEFT)
        started = time.monotonic()
        try:
            await entry.durable()
            started = time.monotonic()
            async with self._upstream.request(asked.method, target, request.headers, body) as reply:
                await self._carry(asked, reply, arrival, caller, started)
            cut = None
        except Failure as failure:
            cut = failure
        finally:
            await entry.end(outcome := arrival.outcome(cut), time.monotonic() - started)
        if cut and isinstance(outcome, Failure):
            status = 504 if cut.kind == "deadline" else 502
            raise Refusal(status, f"upstream_{cut.kind}", f"the upstream failed: {cut}.")

    async def _carry(
        self, asked: Asked, reply: ClientResponse, arrival: Arrival, caller: "_Caller", since: float
    ) -> None:
        arrival.status, arrival.headers = reply.status, reply.headers
        if 300 <= reply.status < 400 and "Location" in reply.headers:
            # The caller's own client would follow it, past the record.
            raise Failure("refused", b"it answered with a redirect, which is not followed")
        arrival.streamed = reply.status == 200 and (
            asked.stream or reply.content_type in _STREAM_TYPES
        )
        await caller.begin(reply, arrival.streamed)
        async for chunk, plain in self._upstream.chunks(reply):
            arrival.body += plain
            awaited = arrival.streamed and arrival.first_token is None
            if awaited and wire.holds_a_token(arrival.body, len(plain)):
                arrival.first_token = time.monotonic() - since
            await caller.give(chunk)


class _Caller:
    """A stream goes to it as it comes. Any other reply is held until it is recorded."""

    def __init__(self, request: web.Request) -> None:
        self.request = request
        self._stream: web.StreamResponse | None = None
        self._whole, self._held = web.Response(), bytearray()

    async def begin(self, reply: ClientResponse, streamed: bool) -> None:
        headers = crossing(reply.headers)
        if any(_CONTROL.search(name + value) for name, value in headers):  # It cannot be sent on.
            raise Failure("bad_reply", b"a header of the reply holds a control character")
        if self.request.method == "HEAD" and (length := reply.headers.get("Content-Length")):
            headers.append(("Content-Length", length))  # There is no body to count it from.
        if streamed:
            self._stream = web.StreamResponse(status=reply.status, headers=headers)
            await self.give(b"")
        else:
            self._whole = web.Response(status=reply.status, headers=headers)

    async def give(self, chunk: bytes) -> None:
        if self._stream is None:
            self._held += chunk
            return
        try:
            await self._stream.prepare(self.request)
            await self._stream.write(chunk)
        except ConnectionError:
            raise Failure("cancelled", _LEFT) from None

    def answer(self) -> web.StreamResponse:
        self._whole.body = bytes(self._held)
        return self._whole if self._stream is None else self._stream

    def refuse(self, refusal: Refusal) -> web.StreamResponse:
        if self._stream is None:
            return refusal.response()
        # Its status has gone out. Only a broken connection says that the reply is not whole.
        if transport := self.request.transport:
            transport.abort()
        return self._stream
