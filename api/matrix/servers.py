"""Starts a configuration's model server, and stops it."""

import os
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from evalledger.ledger.errors import Unmeasurable

_STOP_SECONDS = 30
_MOST_TOLD = 600


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serving(command: Sequence[str], folder: Path, base_url: str, seconds: float) -> Iterator[None]:
    if _status(base_url):
        raise Unmeasurable(f"Something already answers at {base_url}, and would be measured.")
    for number in signal.SIGTERM, signal.SIGHUP:  # So that the server is stopped too.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with tempfile.TemporaryFile() as log:
        try:
            server = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        except OSError as error:
            raise Unmeasurable("The server cannot be started.", f"{error}.") from None
        try:
            deadline = time.monotonic() + seconds
            while _status(base_url) in (None, 503):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(max(0, log.seek(0, os.SEEK_END) - _MOST_TOLD))
                    said = " ".join(log.read().decode(errors="replace").split())
                    how = "stopped" if server.poll() is not None else f"took over {seconds:g} s"
                    raise Unmeasurable(f"The server {how} before it answered.", f"It said: {said}")
                time.sleep(0.1)
            yield
        finally:
            _stop(server)


def _status(base_url: str) -> int | None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(
            f"{base_url.rstrip('/').removesuffix('/v1')}/v1/models", timeout=5
        ) as response:
            return int(response.status)
    except HTTPError as error:
        return error.code
    except (OSError, HTTPException):
        return None


def _stop(server: subprocess.Popen[bytes]) -> None:
    """Its whole group, since a server may have workers that hold the model's memory."""
    for number in signal.SIGTERM, signal.SIGKILL:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(server.pid, number)
            server.wait(_STOP_SECONDS)
