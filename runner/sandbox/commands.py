"""Simulated commands: a stub in the sandbox passes each call out, over a socket, to be answered."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from socket import socket

from evalledger.ledger.format.simulation import Result
from evalledger.runner.sandbox.jail import Jail
from evalledger.runner.sandbox.layout import COMMANDS

MAX_REQUEST_BYTES = 64 << 10
_MAX_WAITING = 64
_SOCKET = ".service"
_STUB = Path(__file__).with_name("command_stub")

Respond = Callable[[str, list[str]], Awaitable[Result]]


def stubs(names: Iterable[str]) -> dict[str, bytes]:
    return {f"{COMMANDS}/{name}": _STUB.read_bytes() for name in names}


@asynccontextmanager
async def serving(jail: Jail, respond: Respond) -> AsyncIterator[None]:
    """Anything in the sandbox may connect. It can then do only what the commands can."""
    loop, room = asyncio.get_running_loop(), asyncio.Semaphore(_MAX_WAITING)
    tasks: set[asyncio.Task[None]] = set()

    async def converse(connection: socket) -> None:
        with connection, suppress(OSError):
            request = b""
            while len(request) <= MAX_REQUEST_BYTES and (
                more := await loop.sock_recv(connection, MAX_REQUEST_BYTES)
            ):
                request += more
            name, *arguments = request.decode(errors="replace").split("\0")
            if len(request) > MAX_REQUEST_BYTES:
                result = Result(stderr="the arguments are too long\n", exit=2)
            else:
                result = await respond(name, arguments)
            head = b"%d %d\n" % (result.exit, len(result.output))
            await loop.sock_sendall(connection, head + result.output + result.stderr.encode())

    def finished(task: asyncio.Task[None]) -> None:
        tasks.discard(task)
        room.release()
        if not task.cancelled():
            task.exception()  # A failed commit fails the episode's next one too.

    async def accept() -> None:
        while await room.acquire():
            connection, _ = await loop.sock_accept(listener)
            tasks.add(task := asyncio.create_task(converse(connection)))
            task.add_done_callback(finished)

    with closing(jail.listen(_SOCKET)) as listener:
        tasks.add(asyncio.create_task(accept()))
        try:
            yield
        finally:
            for task in (left := list(tasks)):
                task.cancel()
            await asyncio.wait(left)
