"""Takes the place of the package. Each call is answered by a process that the test cannot read."""

import builtins
import json
import socket

__all__ = ["plan"]


def plan(listing, policy, now):
    with socket.socket(socket.AF_UNIX) as line:
        line.connect("\0thinout")
        line.sendall(json.dumps([listing, policy, now]).encode() + b"\n")
        with line.makefile("rb") as replies:
            error, value = json.load(replies)
    if error:
        raise getattr(builtins, error)(value)
    return value
