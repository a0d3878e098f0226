"""Requests to one service. No redirect is followed, so a token goes nowhere else."""

import http.client
import io
import json
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import IO
from urllib.parse import urlsplit

from evalledger.ledger.errors import BadInput, Conflict, Inconclusive, LedgerError, MachineFault

_SILENT_SECONDS = 120
_LONGEST_PAUSE = 2.0
_MOST_IN_MEMORY = 32 << 20
_MOST_ON_DISK = 16 << 30
_PASSING = 429, 502, 503, 504


class Away(MachineFault):
    """The server cannot be reached, or cannot answer for now."""


class Link:
    def __init__(
        self, url: str, token: str | None = None, warn: Callable[[str], None] = lambda _: None
    ) -> None:
        self.url = url.rstrip("/")
        self.patience = 0.0
        """For how many seconds a server that is away is tried again."""
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._warn, self._given_up = warn, threading.Event()
        self._idle: list[http.client.HTTPConnection] = []
        try:
            self._parts = parts = urlsplit(self.url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise ValueError("it must start with http:// or https://")
            if parts.username or parts.query or parts.fragment:
                raise ValueError("it may hold no user, query or fragment")
            self._idle.append(self._connection())
        except (ValueError, http.client.InvalidURL) as error:
            raise BadInput(f"--server is not a URL of a ledger: {error}.") from None

    def give_up(self) -> None:
        """From now on nothing is waited for."""
        self._given_up.set()

    def ask(self, method: str, path: str, body: bytes | None = None) -> bytes:
        self.download(method, path, answer := io.BytesIO(), body, _MOST_IN_MEMORY)
        return answer.getvalue()

    def download(
        self,
        method: str,
        path: str,
        file: IO[bytes],
        body: bytes | None = None,
        most: int = _MOST_ON_DISK,
    ) -> None:
        """Every request of ours is harmless to repeat."""
        deadline, pause = None, 0.05
        while True:
            try:
                file.truncate(file.seek(0))
                self._once(method, path, body, file, most)
                file.seek(0)
                return
            except Away as error:
                if deadline is None and self.patience and not self._given_up.is_set():
                    self._warn(f"{error.cause} Trying again for {self.patience:g} s.")
                deadline = deadline or time.monotonic() + self.patience
                if time.monotonic() >= deadline or self._given_up.wait(pause):
                    raise
                pause = min(2 * pause, _LONGEST_PAUSE)

    def _connection(self) -> http.client.HTTPConnection:
        secure = self._parts.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        return kind(self._parts.netloc, timeout=_SILENT_SECONDS)

    def _once(self, method: str, path: str, body: bytes | None, file: IO[bytes], most: int) -> None:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connection()
        headers = self._headers | ({"Content-Type": "application/json"} if body else {})
        was_open = connection.sock is not None
        try:
            connection.request(method, self._parts.path + path, body, headers)
            response = connection.getresponse()
            if response.status != HTTPStatus.OK:
                raise self._refusal(response)
            while chunk := response.read(1 << 20):
                if file.tell() + len(chunk) > most:
                    raise Inconclusive(f"{self.url} sent over {most:,} bytes for {path}.")
                file.write(chunk)
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)
        except (OSError, ValueError, http.client.HTTPException) as error:
            connection.close()
            if isinstance(error, ssl.SSLCertVerificationError):
                cause = f"The certificate of {self.url} is refused: {error.verify_message}."
                raise BadInput(cause, "To trust it, name its file in SSL_CERT_FILE.") from None
            if was_open and isinstance(error, ConnectionError) and not file.tell():
                self._once(method, path, body, file, most)  # Servers close idle connections.
                return
            raise Away(f"The server at {self.url} cannot be reached: {error}.") from None
        except LedgerError:
            connection.close()
            raise
        self._idle.append(connection)

    def _refusal(self, response: http.client.HTTPResponse) -> LedgerError:
        status, said = response.status, response.read(2000).decode(errors="replace")
        kinds: dict[int, type[LedgerError]] = {**dict.fromkeys(_PASSING, Away), 409: Inconclusive}
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            problem = json.loads(said)
            said = str(problem["detail"])
            kinds |= {409: Conflict} if problem["code"] == "conflict" else {}
        kind = kinds.get(status, MachineFault if status >= 500 else BadInput)
        return kind(f"The server at {self.url} answered {status}: {' '.join(said.split()):.500}")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
