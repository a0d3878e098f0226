"""Opens a stranger's zip as evidence. Nothing is unpacked to disk, or read past its limit."""

import hashlib
import os
import struct
import zipfile
import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import IO

from evalledger.ledger.bundle import layout
from evalledger.ledger.crypto.merkle import HASH_BYTES, Subtree
from evalledger.ledger.evidence import LOG
from evalledger.ledger.format.blobs import MAX_BLOB_BYTES, Salted
from evalledger.ledger.format.entry import Stored

_END_RECORD = struct.Struct("<4s8xI4xH")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, struct.error)


class NotABundle(Exception):
    """The container is wrong, so there is no evidence to judge."""


class Malformed(Exception):
    def __init__(self, member: str, what: str) -> None:
        self.member, self.what = member, what


class Bundle:
    def __init__(self, file: IO[bytes]) -> None:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _END_RECORD.size))
        end = file.read().rjust(_END_RECORD.size)
        # Before zipfile reads the directory, which could hold millions of entries.
        magic, directory_bytes, _ = _END_RECORD.unpack(end)
        if magic != b"PK\x05\x06":
            raise NotABundle("it is cut short, or has something added at its end")
        if directory_bytes > layout.MAX_DIRECTORY_BYTES:
            raise NotABundle("it has far more members than a bundle")
        try:
            self._zip = zipfile.ZipFile(file)
        except (*_ZIP_ERRORS, ValueError, OSError) as error:
            raise NotABundle(f"it is not a sound zip: {error}") from None
        self._check_members(size)

    def _check_members(self, packed: int) -> None:
        members = self._zip.infolist()
        names = [member.orig_filename for member in members]
        for member, name in zip(members, names, strict=True):
            if name.startswith("/") or ".." in name.replace("\\", "/").split("/"):
                raise NotABundle(f"the path {name!a:.80} climbs out of the archive")
            if names.count(name) > 1:
                raise NotABundle(f"it holds {name!a:.80} twice")
            plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if not plain or member.flag_bits & 1 or member.comment:
                raise NotABundle(f"{name!a:.80} is encrypted, commented or oddly compressed")
            if member.file_size > layout.LIMITS.get(name, member.file_size):
                raise NotABundle(f"{name} is over {layout.LIMITS[name]:,} bytes")
        if (unpacked := sum(m.file_size for m in members)) > layout.most_unpacked(packed):
            raise NotABundle(f"its {packed:,} bytes would unpack to {unpacked:,}")
        if layout.MANIFEST not in names:
            raise NotABundle(f"it has no {layout.MANIFEST}")
        self.names = names

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        if name not in self.names:
            raise Malformed(name, "it is missing")
        try:
            with self._zip.open(name) as member:
                yield member
        except (*_ZIP_ERRORS, UnicodeDecodeError, OSError, OverflowError) as error:
            raise NotABundle(f"{name} is damaged: {error}") from None

    def read(self, name: str) -> bytes:
        with self._open(name) as member:
            # Given no size, zipfile would inflate far more than the directory declares.
            return member.read(layout.LIMITS[name])

    def digest(self, name: str) -> bytes:
        digest = hashlib.sha256()
        with self._open(name) as member:
            while chunk := member.read(1 << 20):
                digest.update(chunk)
        return digest.digest()

    def checkpoint(self) -> bytes:
        return self.read(layout.CHECKPOINT)

    def handed_out(self) -> list[bytes]:
        return [self.checkpoint()]

    def events(self, run: str) -> Iterator[Stored]:
        name = layout.LOG_EVENTS if run == LOG else layout.EVENTS
        with self._open(name) as member:
            lines = iter(partial(member.readline, layout.MAX_LINE_BYTES), b"")
            for number, line in enumerate(lines, 1):
                try:
                    if not line.endswith(b"\n"):
                        raise ValueError("it is too long, or cut short")
                    event = layout.from_line(line[:-1])
                except ValueError as error:
                    raise Malformed(name, f"line {number} is no event: {error}") from None
                yield event

    def _records(self, name: str, size: int) -> bytes:
        data = self.read(name)
        if len(data) % size:
            raise Malformed(name, "it is cut short")
        return data

    @cached_property
    def _hashes(self) -> dict[tuple[int, int], bytes]:
        records = layout.HASH_RECORD.iter_unpack(
            self._records(layout.HASHES, layout.HASH_RECORD.size)
        )
        return {(last, level): digest for last, level, digest in records}

    def hashes(self, subtrees: Sequence[Subtree]) -> list[bytes]:
        return [self._hashes.get(subtree, b"") for subtree in subtrees]

    def withheld(self) -> set[bytes]:
        data = self._records(layout.WITHHELD, HASH_BYTES)
        return {data[start : start + HASH_BYTES] for start in range(0, len(data), HASH_BYTES)}

    def blobs(
        self, run: str, wanted: Container[bytes] | None = None
    ) -> Iterator[tuple[bytes, Salted]]:
        if run == LOG:
            return
        with self._open(layout.BLOBS) as member:
            while head := member.read(layout.BLOB_HEAD.size):
                if len(head) < layout.BLOB_HEAD.size:
                    raise Malformed(layout.BLOBS, "it is cut short")
                commitment, salt, size = layout.BLOB_HEAD.unpack(head)
                if size > MAX_BLOB_BYTES or len(data := member.read(size)) < size:
                    raise Malformed(layout.BLOBS, "a blob is too large, or cut short")
                if wanted is None or commitment in wanted:
                    yield commitment, Salted(salt, data)
