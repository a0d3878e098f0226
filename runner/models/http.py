"""One model server's HTTP: exact bytes, no redirects, no hidden retries."""

import asyncio
import os
import re

import aiohttp

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.events import FailureKind
from evalledger.runner.models.client import Failure

MAX_REPLY_BYTES = 16 << 20
_CONNECT_SECONDS = 10
_PROBE_SECONDS = 30
_SHORTEST_SECRET = 8
"""A shorter key, such as `x` or `EMPTY`, is a placeholder. Scrubbing it would mangle replies."""

_OVERFLOW = re.compile(
    rb"context[ _](length|size|window)|prompt is too long|token count.{0,30} exceeds", re.I
)
# Ollama and llama.cpp answer 500 when the model writes a call that they cannot parse.
_UNPARSABLE_CALL = re.compile(rb"error parsing tool call|failed to parse (tool call|input)", re.I)


class Server:
    def __init__(self, base_url: str, key: str | None = None) -> None:
        self.base_url = base_url
        self._secrets = []
        self._headers = {"Content-Type": "application/json"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        if key and len(key) >= _SHORTEST_SECRET:
            self._secrets = [key.encode(), key.replace("/", "\\/").encode()]
        self._session: aiohttp.ClientSession | None = None

    async def request(self, path: str, body: bytes | None = None) -> bytes:
        """POSTs a body, or GETs without one. Raises Failure."""
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None, connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=self._headers,
        )
        method = "GET" if body is None else "POST"
        received = bytearray()
        try:
            # A redirect could carry the key, or the prompt, to another origin.
            async with self._session.request(
                method, self.base_url + path, data=body, allow_redirects=False
            ) as response:
                async for chunk in response.content.iter_any():
                    received += chunk
                    if len(received) > MAX_REPLY_BYTES:
                        raise Failure("bad_reply", b"the reply is over %d bytes" % MAX_REPLY_BYTES)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise Failure("unreachable", _cause(error)) from None
        except aiohttp.ClientError as error:
            raise Failure("server_error", _cause(error)) from None
        reply = self._scrub(bytes(received))
        if response.status != 200:
            wait = response.headers.get("Retry-After", "")
            seconds = float(wait) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", wait) else None
            raise Failure(failure_kind(response.status, reply), reply, response.status, seconds)
        return reply

    async def probe(self, path: str, fix: str, body: bytes | None = None) -> bytes | None:
        """None if the server is there, and lets us in, but has no answer at this path."""
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                return await self.request(path, body)
        except TimeoutError:
            cause = f"did not answer in {_PROBE_SECONDS} s"
        except Failure as failure:
            if failure.status not in (None, 401):
                return None
            cause = (
                f"refuses us ({failure})" if failure.status else f"cannot be reached ({failure})"
            )
        raise Unmeasurable(f"The model server at {self.base_url} {cause}.", fix)

    def _scrub(self, data: bytes) -> bytes:
        for secret in self._secrets:
            data = data.replace(secret, b"[API key removed]")
        return data

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


def _cause(error: Exception) -> bytes:
    """Not aiohttp's own words, which name the server's address, and would be published."""
    if isinstance(cause := getattr(error, "os_error", error), ConnectionError) and cause.errno:
        return os.strerror(cause.errno).encode()
    return type(error).__name__.encode()


def failure_kind(status: int, reply: bytes) -> FailureKind:
    if status in (401, 402, 403, 404, 405) or 300 <= status < 400:
        return "refused"
    if status in (429, 529):
        return "rate_limit"
    if _UNPARSABLE_CALL.search(reply):
        return "unparsable_call"
    if status >= 500 or status == 408:
        return "server_error"
    return "context_overflow" if status == 413 or _OVERFLOW.search(reply) else "bad_request"
