"""What an auditor, or any other reader, needs from wherever the events are kept."""

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from functools import partial
from typing import Protocol, Self

from evalledger.ledger.crypto.merkle import Subtree
from evalledger.ledger.format.blobs import Blob, Salted, Tree, references
from evalledger.ledger.format.entry import Event, Stored
from evalledger.ledger.format.workspace import Workspace, from_manifest

LOG = ""
"""Stands for a run id where the log's own streams are meant."""

FetchBlobs = Callable[[str, Collection[bytes]], Iterable[tuple[bytes, Salted]]]


class Evidence(Protocol):
    def checkpoint(self) -> bytes:
        """The note that everything else is proved into."""

    def handed_out(self) -> Iterable[bytes]:
        """Checkpoints that went to witnesses and into bundles, cosigned, the newest first."""

    def events(self, run: str) -> Iterable[Stored]:
        """In log order."""

    def hashes(self, subtrees: Sequence[Subtree]) -> list[bytes]:
        """No bytes for one that is missing."""

    def blobs(
        self, run: str, wanted: Container[bytes] | None = None
    ) -> Iterable[tuple[bytes, Salted]]: ...

    def withheld(self) -> Container[bytes]: ...


class WholeLog(Evidence, Protocol):
    def size(self) -> int: ...
    def runs(self) -> list[str]: ...
    def traffic(self) -> list[str]: ...
    def entries(self) -> Iterable[tuple[int, bytes, bytes]]: ...
    def blob_owners(self) -> list[str]: ...


class Texts:
    """The blobs that some events refer to, as text."""

    def __init__(self, fetch: FetchBlobs, run: str, events: Sequence[Event]) -> None:
        self._fetch, self._events = partial(fetch, run), events
        self._blobs: dict[bytes, Salted | None] = {}

    def preload(self, wanted: Callable[[Event], bool] = lambda _: True) -> Self:
        """Fetches many events' blobs at once, which is far quicker than one by one."""
        chosen = filter(wanted, self._events)
        return self.load({c for event in chosen for c, tree in references(event.raw) if not tree})

    def load(self, commitments: Collection[bytes]) -> Self:
        self._blobs |= dict.fromkeys(commitments)  # None stands for absent.
        self._blobs.update(self._fetch(commitments))
        return self

    def __call__(self, blob: Blob | None) -> str | None:
        """None for no blob, and for one that was withheld or erased."""
        if blob is None:
            return None
        if blob.blob not in self._blobs:
            self.load([blob.blob])
        found = self._blobs[blob.blob]
        return found.data.decode(errors="backslashreplace") if found else None


def read_workspace(fetch: FetchBlobs, run: str, tree: Tree) -> Workspace:
    """Raises KeyError if a part of it is missing, and ValueError if it is no workspace."""
    manifest = dict(fetch(run, {tree.tree}))[tree.tree].data
    files = dict(fetch(run, {commitment for commitment, _ in references(manifest)}))
    return from_manifest(manifest, lambda blob: files[blob.blob].data)


class Prefetched:
    """Each fetch searches all of a run's blobs, so those of many episodes are fetched together."""

    _MOST_BYTES = 128 << 20

    def __init__(self, fetch: FetchBlobs, run: str, blobs: set[bytes], trees: set[bytes]) -> None:
        self._fetch, self._room = fetch, self._MOST_BYTES
        self._known: dict[bytes, Salted | None] = {}
        self._load(run, blobs | trees)
        manifests = filter(None, map(self._known.get, trees))
        self._load(run, {file for manifest in manifests for file, _ in references(manifest.data)})

    def _load(self, run: str, wanted: set[bytes]) -> None:
        self._known |= dict.fromkeys(wanted - self._known.keys())  # None stands for absent.
        for commitment, blob in self._fetch(run, wanted):
            self._room -= len(blob.data)
            if self._room >= 0:
                self._known[commitment] = blob
            else:
                self._known.pop(commitment, None)

    def __call__(self, run: str, wanted: Collection[bytes]) -> Iterable[tuple[bytes, Salted]]:
        if not all(commitment in self._known for commitment in wanted):
            return self._fetch(run, wanted)
        return [(commitment, blob) for commitment in wanted if (blob := self._known[commitment])]
