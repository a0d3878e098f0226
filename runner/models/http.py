"""One model server's HTTP: exact bytes, no redirects, no hidden retries."""

import asyncio
import os
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.runner.models.client import Failure, Patience
from evalledger.runner.models.failures import failure_kind
from evalledger.runner.models.protocols import wire
from evalledger.runner.models.secrets import Secrets

T = TypeVar("T")

MAX_REPLY_BYTES = 32 << 20
SILENCE_SECONDS = 300
"""A stream that is silent for this long is the server's failure, not the model's slowness."""
CONNECT_SECONDS = 10
_PROBE_SECONDS = 30
_PROBE_PAUSES = 0.5, 1.5
_PASSING = 429, 500, 502, 503, 504, 529
_ONLY_COMMENTS = re.compile(rb"(?::[^\n]*+\n|[\r\n])++")


_ENDLESS = Patience()


class Received(NamedTuple):
    body: bytes
    headers: Mapping[str, str]
    first_token: float | None


class Server:
    def __init__(
        self, base_url: str, headers: Mapping[str, str], secrets: Secrets, streams: bool
    ) -> None:
        self.base_url, self.secrets = base_url, secrets
        self._headers = {"Content-Type": "application/json", **headers}
        # llama.cpp closes its socket after a stream, which would fail the next turn. Without TLS,
        # a new connection costs next to nothing.
        self._reconnect = streams and urlsplit(base_url).scheme == "http"
        self._streams = streams
        self._proxy = https_proxy(base_url)
        self._session: aiohttp.ClientSession | None = None

    async def request(
        self, path: str, body: bytes | None = None, patience: Patience = _ENDLESS
    ) -> Received:
        """POSTs a body, or GETs without one. Raises Failure."""
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=self._reconnect),
            timeout=aiohttp.ClientTimeout(total=None, connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=self._headers,
        )
        method, clock = "GET" if body is None else "POST", _Clock(patience, self._streams)
        try:
            # A redirect could carry the key, or the prompt, to another origin.
            async with (
                clock.timeout,
                self._session.request(
                    method,
                    self.base_url + path,
                    data=body,
                    allow_redirects=False,
                    proxy=self._proxy,
                ) as response,
            ):
                received, first_token = await _read(response, clock)
        except aiohttp.ClientError as error:
            raise as_failure(error) from None
        except TimeoutError:
            raise clock.expiry() from None
        reply, status = self.secrets.scrub(received), response.status
        if status != 200:
            wait = _seconds(response.headers.get("Retry-After", ""))
            raise Failure(failure_kind(status, reply), reply, status, wait)
        return Received(reply, response.headers, first_token)

    async def probe(
        self, path: str, shape: type[T], body: object = None, needed: bool = True
    ) -> T | None:
        """None if the server is there, and lets us in, but has no such answer at this path.

        A passing error is no such answer only if the answer is not `needed`.
        """
        for pause in (*_PROBE_PAUSES, None):
            try:
                async with asyncio.timeout(_PROBE_SECONDS):
                    received = await self.request(path, msgspec.json.encode(body) if body else None)
                return wire.decode(received.body, shape)
            except TimeoutError:
                cause = f"did not answer in {_PROBE_SECONDS} s"
            except Failure as failure:
                if failure.status == 401:
                    cause = f"refuses us ({failure})"
                elif failure.status == 503 or (needed and failure.status in _PASSING):
                    cause = f"is not ready ({failure})"
                    if pause:
                        await asyncio.sleep(pause)
                        continue
                elif failure.status or failure.kind == "bad_reply":
                    return None
                else:
                    cause = f"cannot be reached ({failure})"
            break
        raise Unmeasurable(f"The model server at {self.base_url} {cause}.")

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


def https_proxy(base_url: str) -> str | None:
    url = urlsplit(base_url)
    heeded = url.scheme == "https" and not proxy_bypass(url.hostname or "")
    return getproxies().get("https") if heeded else None


def as_failure(error: aiohttp.ClientError) -> Failure:
    unreached = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
    return Failure("unreachable" if unreached else "server_error", _cause(error))


class _Clock:
    """Tells a slow model from a hung server.

    A stream is past its time only once it shows life after that. Until then it may be an outage.
    """

    def __init__(self, patience: Patience, streams: bool) -> None:
        self._started, self._streams = time.monotonic(), streams
        self._seconds, self._silence = patience.seconds, SILENCE_SECONDS * patience.scale
        self.timeout = asyncio.timeout(self._silence if streams else min(self._seconds, 1e9))

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def heard(self, chunk: bytes) -> None:
        if self._streams and not _ONLY_COMMENTS.fullmatch(chunk):
            if self.elapsed > self._seconds:
                raise _too_late()
            self.timeout.reschedule(asyncio.get_running_loop().time() + self._silence)

    def expiry(self) -> Failure:
        silent = Failure("server_error", b"the stream was silent for %d s" % self._silence)
        return silent if self._streams else _too_late()


def _too_late() -> Failure:
    return Failure("deadline", b"no reply came within the time budget")


async def _read(response: aiohttp.ClientResponse, clock: _Clock) -> tuple[bytes, float | None]:
    received, first_token = bytearray(), None
    try:
        async for chunk in response.content.iter_any():
            if response.status == 200:
                clock.heard(chunk)
            received += chunk
            if len(received) > MAX_REPLY_BYTES:
                raise Failure("bad_reply", b"the reply is over %d bytes" % MAX_REPLY_BYTES)
            if first_token is None and wire.holds_a_token(received, len(chunk)):
                first_token = clock.elapsed
    except (aiohttp.ClientPayloadError, ConnectionResetError):
        # Some servers drop the socket after a whole stream. Its last event shows if it is whole.
        if not wire.is_event_stream(received):
            raise Failure("server_error", b"the connection was lost in mid-reply") from None
    return bytes(received), first_token


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def _cause(error: Exception) -> bytes:
    """Not aiohttp's own words, which name the server's address, and would be published."""
    if isinstance(cause := getattr(error, "os_error", error), ConnectionError) and cause.errno:
        return os.strerror(cause.errno).encode()
    return type(error).__name__.encode()
