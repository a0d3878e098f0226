"""Opens the socket of a command that serves."""

import socket

from evalledger.ledger.errors import BadInput


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = f"{host}:{port} cannot be listened on: {error.strerror}."
        raise BadInput(cause, "Give another --port.") from None
    # Connections inherit it. Without it, a reply in two writes waits 40 ms for its second.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
