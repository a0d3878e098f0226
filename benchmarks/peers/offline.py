"""Keeps a peer from reaching anything but the benchmark's server."""

import os
import socket
import sys
from typing import Any
from urllib.parse import urlsplit


def allow_only(base_url: str) -> None:
    """End the process at any other look-up or connection, before it is made.

    This wraps two functions because an audit hook would slow the peer at every other event too.
    """
    url = urlsplit(base_url)
    real_getaddrinfo, real_connect = socket.getaddrinfo, socket.socket.connect

    def check(address: Any) -> None:
        if address not in ((url.hostname, url.port), (str(url.hostname).encode(), url.port)):
            print(f"The peer tried to reach {address!r}.", file=sys.stderr, flush=True)
            os._exit(1)  # an exception would be caught by the peer's own fallbacks

    def getaddrinfo(host: Any, port: Any, *args: Any, **kwargs: Any) -> Any:
        check((host, port))
        return real_getaddrinfo(host, port, *args, **kwargs)

    def connect(self: socket.socket, address: Any) -> None:
        check(address)
        real_connect(self, address)

    socket.getaddrinfo = getaddrinfo
    socket.socket.connect = connect  # type: ignore[method-assign, assignment]
