"""The one server that the relay talks to, and the limits on its replies."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import NamedTuple

import aiohttp
from yarl import URL

from evalledger.runner.models import http
from evalledger.runner.models.client import Failure
from evalledger.runner.proxy.admission import crossing

_READABLE = "gzip", "identity"
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_CHECK_SECONDS = 0.5


class Limits(NamedTuple):
    request_bytes: int = 32 << 20
    request_seconds: float = 60
    reply_bytes: int = http.MAX_REPLY_BYTES
    """As it comes, and uncompressed."""
    reply_seconds: float = 3600
    silence_seconds: float = http.SILENCE_SECONDS
    at_once: int = 256


class Upstream:
    def __init__(self, url: str, limits: Limits) -> None:
        self.url, self._limits, self._proxy = (
            str(URL(url)).rstrip("/"),
            limits,
            http.https_proxy(url),
        )
        self._session = aiohttp.ClientSession(
            # Local servers close their socket after a stream, which would fail the next caller.
            connector=aiohttp.TCPConnector(limit=0, force_close=URL(url).scheme == "http"),
            timeout=aiohttp.ClientTimeout(total=None, connect=http.CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
        )

    @asynccontextmanager
    async def request(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Raises Failure, for what goes wrong while the reply is read too."""
        sent = [
            (name, _readable(value) if name.lower() == "accept-encoding" else value)
            for name, value in crossing(headers)
        ]
        url, seconds = URL(self.url + target, encoded=True), self._limits.reply_seconds
        try:
            async with (
                asyncio.timeout(seconds),
                self._session.request(
                    method,
                    url,
                    headers=sent,
                    data=body or None,
                    allow_redirects=False,
                    proxy=self._proxy,
                ) as response,
            ):
                yield response
        except aiohttp.ClientError as error:
            raise http.as_failure(error) from None
        except TimeoutError:
            raise Failure("deadline", b"the reply did not end in %g s" % seconds) from None

    async def chunks(self, response: aiohttp.ClientResponse) -> AsyncIterator[tuple[bytes, bytes]]:
        """Each as it came, and uncompressed."""
        limits, came, room = self._limits, 0, self._limits.reply_bytes
        inflater = _Inflater() if _is_compressed(response) else None
        while True:
            try:
                async with asyncio.timeout(limits.silence_seconds if came else None):
                    chunk = await _next_chunk(response)
            except TimeoutError:
                stalled = b"the reply stalled for %g s" % limits.silence_seconds
                raise Failure("server_error", stalled) from None
            if not chunk:
                return
            plain = inflater.inflate(chunk, room + 1) if inflater else chunk
            came, room = came + len(chunk), room - len(plain)
            if room < 0 or came > limits.reply_bytes:
                raise Failure("bad_reply", b"the reply is over %d bytes" % limits.reply_bytes)
            yield chunk, plain

    async def aclose(self) -> None:
        await self._session.close()


async def _next_chunk(response: aiohttp.ClientResponse) -> bytes:
    """On broken chunking aiohttp closes the connection, but never wakes whoever reads the body."""
    while True:
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                return await response.content.readany()
        except TimeoutError:
            continue
        except RuntimeError:  # A new read does notice.
            raise Failure("server_error", b"the connection broke during the reply") from None


def _is_compressed(response: aiohttp.ClientResponse) -> bool:
    return response.headers.get("Content-Encoding", "identity").lower() != "identity"


def _readable(accepted: str) -> str:
    """A reply that we could not uncompress could be neither checked nor cleared of keys."""
    offers = (offer.strip() for offer in accepted.split(","))
    return ", ".join(o for o in offers if o.lower().startswith(_READABLE)) or "identity"


class _Inflater:
    def __init__(self) -> None:
        self._member = zlib.decompressobj(_GZIP_OR_ZLIB)

    def inflate(self, chunk: bytes, most: int) -> bytes:
        plain = bytearray()
        while chunk and len(plain) < most:
            if self._member.eof:  # A stream may be many gzip files, end to end.
                self._member = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                plain += self._member.decompress(chunk, most - len(plain))
            except zlib.error:
                raise Failure("bad_reply", b"the reply cannot be uncompressed") from None
            chunk = self._member.unused_data
        return bytes(plain)
