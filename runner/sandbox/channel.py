"""The runner's ends of a sandbox's output pipes and control socket."""

import asyncio
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from evalledger.runner.sandbox.output import Output

_CHUNK = 1 << 20
"""One read of this size empties a pipe, however far a command has enlarged it."""
_buffer = memoryview(bytearray(_CHUNK))


def _read(descriptor: int, size: int) -> bytes | None:
    """None if nothing is waiting. Only the event loop's thread reads, so one buffer serves."""
    try:
        return bytes(_buffer[: os.readv(descriptor, [_buffer[:size]])])
    except BlockingIOError:
        return None
    except ConnectionResetError:
        return b""


class Control:
    """Lines to and from the scripts inside. Commands can forge them, but only to their own cost."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._unread = b""

    def send(self, line: str) -> None:
        try:
            os.write(self._descriptor, f"{line}\n".encode())
        except OSError as error:
            raise EOFError from error

    def poll(self, *wanted: str) -> tuple[str, int] | None:
        """The next `WORD NUMBER` line with a wanted word. Raises EOFError if the sandbox died."""
        chunk = _read(self._descriptor, 4096)
        self._unread = self._unread[-4096:] + (chunk or b"")
        message = self._next(wanted)
        if message is None and chunk == b"":
            raise EOFError
        return message

    def _next(self, wanted: tuple[str, ...]) -> tuple[str, int] | None:
        while b"\n" in self._unread:
            line, _, self._unread = self._unread.partition(b"\n")
            word, _, number = line.decode("ascii", "replace").partition(" ")
            if word in wanted and number.isdigit() and len(number) < 10:
                return word, int(number)
        return None

    async def receive(self, *wanted: str) -> tuple[str, int]:
        loop = asyncio.get_running_loop()
        readable = asyncio.Event()
        loop.add_reader(self._descriptor, readable.set)
        try:
            message = self._next(wanted)
            while message is None:
                await readable.wait()
                readable.clear()
                message = self.poll(*wanted)
        finally:
            loop.remove_reader(self._descriptor)
        return message


@contextmanager
def collecting(
    outputs: Mapping[int, Output], on_chunk: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Reads the pipes until the block ends. At other times a writer waits once its pipe is full."""
    loop = asyncio.get_running_loop()

    def collect(pipe: int) -> None:
        chunk = _read(pipe, _CHUNK)
        if chunk:
            outputs[pipe].add(chunk)
            on_chunk()
        elif chunk is not None:
            loop.remove_reader(pipe)

    for pipe in outputs:
        loop.add_reader(pipe, collect, pipe)
    try:
        yield
    finally:
        for pipe, output in outputs.items():
            loop.remove_reader(pipe)
            output.add(_read(pipe, _CHUNK) or b"")
