"""Git's objects, made here so that the notes can name commits and each repository can lack some."""

import struct
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha1

from evalledger.tasks import Node


@dataclass(frozen=True, eq=False)
class Commit:
    id: str
    subject: str
    author: str
    time: int
    files: Mapping[str, str]
    parents: tuple["Commit", ...]
    objects: Mapping[str, bytes]

    @property
    def short(self) -> str:
        return self.id[:9]


def commit(
    message: str,
    files: Mapping[str, str],
    parents: tuple[Commit, ...],
    author: tuple[str, int],
    committer: tuple[str, int],
) -> Commit:
    """All files lie at the top of the tree. A person comes with a time."""
    objects = {}

    def store(kind: str, body: bytes) -> str:
        data = f"{kind} {len(body)}\0".encode() + body
        objects[id := sha1(data).hexdigest()] = data
        return id

    entries = (
        f"100644 {name}\0".encode() + bytes.fromhex(store("blob", text.encode()))
        for name, text in sorted(files.items())
    )
    lines = [f"tree {store('tree', b''.join(entries))}", *(f"parent {p.id}" for p in parents)]
    for role, (person, time) in (("author", author), ("committer", committer)):
        lines.append(f"{role} {address(person)} {time} +0000")
    id = store("commit", "\n".join([*lines, "", message, ""]).encode())
    return Commit(id, message.partition("\n")[0], *author, files, parents, objects)


def address(person: str) -> str:
    return f"{person} <{person}@fleet.example>"


def history(tips: Iterable[Commit]) -> list[Commit]:
    found: dict[str, Commit] = {}
    ahead = list(tips)
    while ahead:
        if (next_one := ahead.pop()).id not in found:
            found[next_one.id] = next_one
            ahead += next_one.parents
    return list(found.values())


def repository(
    folder: str, config: str, refs: Mapping[str, Commit], holding: Iterable[Commit]
) -> dict[str, str | bytes | Node]:
    objects = {id: data for held in history(holding) for id, data in held.objects.items()}
    files: dict[str, str | bytes | Node] = {"HEAD": "ref: refs/heads/main\n", "config": config}
    files |= {name: f"{tip.id}\n" for name, tip in refs.items()}
    files |= {f"objects/{id[:2]}/{id[2:]}": _stored(data) for id, data in objects.items()}
    return {f"{folder}/{path}": content for path, content in files.items()}


def _stored(data: bytes) -> bytes:
    """A zlib stream with no compression, which is the same whatever the library's version."""
    header = b"\x78\x01\x01" + struct.pack("<HH", len(data), len(data) ^ 0xFFFF)
    return header + data + struct.pack(">I", zlib.adler32(data))
