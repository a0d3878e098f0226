"""A frozen folder, and the manifest of file blobs that stores it."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Literal, NamedTuple
from urllib.parse import quote, unquote

import msgspec

from evalledger.ledger.format import canonical
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.format.canonical import Count, Fact

Kind = Literal["file", "folder", "link", "omitted"]

MAX_ENTRIES = 50_000
EPOCH = 1_704_067_200
"""The time of files that were given none: 2024-01-01 00:00 UTC."""


class Node(NamedTuple):
    kind: Kind
    data: bytes = b""
    """A file's bytes, a link's target, or why the node was omitted."""
    mode: int = 0o644
    mtime: int = EPOCH


FOLDER = Node("folder", mode=0o755)


class Workspace(Mapping[str, Node]):
    """Nodes by relative path, parents first. Bytes of a name that are not UTF-8 are surrogates."""

    def __init__(self, nodes: Mapping[str, Node]) -> None:
        complete = dict(nodes)
        for path in nodes:
            if "\0" in path or not {"", ".", ".."}.isdisjoint(path.split("/")):
                raise ValueError(f"{path!r} is not a plain relative path")
            parent = posixpath.dirname(path)
            while parent and parent not in complete:
                complete[parent] = FOLDER
                parent = posixpath.dirname(parent)
            # So that writing a workspace out can never follow a link.
            if parent and complete[parent].kind != "folder":
                raise ValueError(f"{path!r} lies under {parent!r}, which is not a folder")
        self._nodes = dict(sorted(complete.items()))

    def __getitem__(self, path: str) -> Node:
        return self._nodes[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def read(self, path: str) -> bytes | None:
        """A regular file's bytes. Links are never followed."""
        node = self._nodes.get(path)
        return node.data if node and node.kind == "file" else None


class ManifestEntry(Fact, frozen=True):
    path: Annotated[str, msgspec.Meta(max_length=3 * 1024)]
    """Percent-encoded bytes."""
    kind: Kind
    mode: Annotated[int, msgspec.Meta(ge=0, le=0o777)]
    mtime: Count
    data: Blob | None = None


class Manifest(Fact, frozen=True):
    entries: Annotated[tuple[ManifestEntry, ...], msgspec.Meta(max_length=MAX_ENTRIES)]


_read_manifest = canonical.Reader(Manifest)


def to_manifest(workspace: Workspace, store: Callable[[bytes], Blob]) -> bytes:
    entries = tuple(
        ManifestEntry(
            quote(path, errors="surrogateescape"),
            node.kind,
            node.mode,
            node.mtime,
            store(node.data) if node.data else None,
        )
        for path, node in workspace.items()
    )
    return canonical.encode(Manifest(entries))


def listing(manifest: bytes) -> dict[str, ManifestEntry]:
    """By path, with no file's bytes. Raises ValueError."""
    entries = _read_manifest(manifest).entries
    return {unquote(entry.path, errors="surrogateescape"): entry for entry in entries}


def from_manifest(manifest: bytes, read: Callable[[Blob], bytes]) -> Workspace:
    """Raises ValueError for a manifest that no snapshot gives."""
    nodes = {
        path: Node(entry.kind, read(entry.data) if entry.data else b"", entry.mode, entry.mtime)
        for path, entry in listing(manifest).items()
    }
    if any(posixpath.dirname(path) not in nodes for path in nodes if "/" in path):
        raise ValueError("it lists a path without its folder")
    return Workspace(nodes)
