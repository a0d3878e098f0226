"""A writer in a process of its own, so that a busy producer signs while its last events are stored.

A thread would gain little: it needs the interpreter for half of its work.
"""

import asyncio
import gc
import os
import pickle
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec

from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.errors import LedgerError, MachineFault
from evalledger.ledger.format.blobs import Salted
from evalledger.ledger.format.entry import Record, read_header
from evalledger.ledger.store.database import Connection, Database
from evalledger.ledger.store.writer import LogWriter
from evalledger.ledger.trust import read_trust

_DONE = b"\n"
"""Its answer to each message. Anything else is an error, and its last word."""
_SIZE_BYTES = 8
_BUFFER_BYTES = 4 << 20


class WriterProcess:
    def __init__(
        self,
        process: subprocess.Popen[bytes],
        answers: asyncio.StreamReader,
        messages: asyncio.StreamWriter,
    ) -> None:
        self._process, self._messages = process, messages
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._failure: LedgerError | None = None
        self._listening = asyncio.create_task(self._listen(answers))

    @classmethod
    async def start(cls, database: Path, log_key: Signer, trust_file: Path) -> "WriterProcess":
        ours, theirs = socket.socketpair()
        with theirs:
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
            # A session of its own, so that after Ctrl-C it still stores what is being saved.
            command = sys.executable, "-P", "-m", __name__
            process = subprocess.Popen(command, stdin=theirs.fileno(), start_new_session=True)
        writer = cls(process, *await asyncio.open_connection(sock=ours))
        await writer._send(pickle.dumps((database, log_key, trust_file, os.getpid())))
        return writer

    def append(
        self, records: Sequence[Record], blobs: Mapping[bytes, Salted]
    ) -> asyncio.Future[None]:
        return self._send(msgspec.msgpack.encode(([record[1:] for record in records], blobs)))

    def _send(self, message: bytes) -> asyncio.Future[None]:
        answer: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        if self._failure:
            answer.set_exception(self._failure)
        else:
            self._waiting.append(answer)
            self._messages.write(len(message).to_bytes(_SIZE_BYTES) + message)
        return answer

    async def _listen(self, answers: asyncio.StreamReader) -> None:
        failure: LedgerError = MachineFault("The process that writes the ledger has ended.")
        with suppress(OSError):
            while (line := await answers.readline()) == _DONE:
                self._waiting.popleft().set_result(None)
            if line:
                failure = pickle.loads(bytes.fromhex(line.decode()))
        self._failure = failure
        while self._waiting:
            self._waiting.popleft().set_exception(failure)

    async def aclose(self) -> None:
        self._messages.close()
        await self._listening
        await asyncio.to_thread(self._process.wait)


def _serve(parent: socket.socket, messages: BinaryIO) -> None:
    def receive() -> bytes:
        size = int.from_bytes(messages.read(_SIZE_BYTES))
        if not size or len(message := messages.read(size)) < size:
            raise EOFError
        return message

    def require_parent(_: Connection) -> None:
        """Once it is dead its run may be resumed, and must not grow under the one that does."""
        if os.getppid() != parent_id:
            raise EOFError

    database, log_key, trust_file, parent_id = pickle.loads(receive())
    writer = LogWriter(Database(database), log_key, partial(read_trust, trust_file))
    try:
        while True:
            parent.sendall(_DONE)
            events, blobs = msgspec.msgpack.decode(receive())
            records = [Record(read_header(event[0]), *event) for event in events]
            writer.append(records, blobs, require_parent)
    except LedgerError as error:
        parent.sendall(pickle.dumps(error).hex().encode() + b"\n")
        while messages.read(1 << 20):  # Leaving some unread would reset the socket under it.
            pass


if __name__ == "__main__":
    gc.set_threshold(50_000)
    with socket.socket(fileno=0) as connection, suppress(EOFError, ConnectionError):
        _serve(connection, connection.makefile("rb"))
