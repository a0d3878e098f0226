"""The Merkle tree of RFC 6962, section 2.1.

Every hash that a proof needs is that of a perfect subtree, or folds from a few of them. A store
keeps, beside each leaf, the hashes of the perfect subtrees that the leaf completes.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

HASH_BYTES = 32
EMPTY_ROOT = sha256().digest()


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\x00" + entry).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Subtree(NamedTuple):
    """The 2**level leaves that end with leaf `last`."""

    last: int
    level: int


ReadHashes = Callable[[Sequence[Subtree]], list[bytes]]


def cover(start: int, end: int) -> list[Subtree]:
    """The fewest perfect subtrees that hold exactly the leaves start..end-1, left to right."""
    subtrees = []
    while start < end:
        level = (end - start).bit_length() - 1
        if start:
            level = min(level, (start & -start).bit_length() - 1)
        start += 1 << level
        subtrees.append(Subtree(start - 1, level))
    return subtrees


def _fold(hashes: Sequence[bytes]) -> bytes:
    return reduce(lambda right, left: node_hash(left, right), reversed(hashes))


class Frontier:
    """A tree's right edge, which is all that it takes to append and to find the root."""

    def __init__(self) -> None:
        self.size = 0
        self._hashes: list[bytes] = []

    def append(self, digest: bytes, level: int = 0) -> bytes:
        """Adds a leaf or an aligned subtree. Returns the hashes that it completes, lowest first."""
        completed = digest
        position = self.size >> level
        while position & 1:
            digest = node_hash(self._hashes.pop(), digest)
            completed += digest
            position >>= 1
        self._hashes.append(digest)
        self.size += 1 << level
        return completed

    def skip_to(self, size: int, read: ReadHashes) -> None:
        """Passes over leaves that we do not have, by their subtrees' hashes."""
        subtrees = cover(self.size, size)
        for subtree, digest in zip(subtrees, read(subtrees), strict=True):
            self.append(digest, subtree.level)

    def root(self) -> bytes:
        return _fold(self._hashes) if self._hashes else EMPTY_ROOT


def root_at(size: int, read: ReadHashes) -> bytes:
    frontier = Frontier()
    frontier.skip_to(size, read)
    return frontier.root()


Span = tuple[int, int]


def _descend(size: int, leaf: int, stop_at_edge: bool) -> tuple[Span, list[Span]]:
    """Walks from the root toward a leaf. Returns where it stopped, and the siblings, lowest first.

    A consistency proof stops at the first subtree that ends with the leaf.
    """
    start, end = 0, size
    siblings = []
    while end - start > 1 and not (stop_at_edge and end == leaf + 1):
        split = start + (1 << ((end - start - 1).bit_length() - 1))
        if leaf < split:
            siblings.append((split, end))
            end = split
        else:
            siblings.append((start, split))
            start = split
    return (start, end), siblings[::-1]


def _hash_spans(spans: Sequence[Span], read: ReadHashes) -> list[bytes]:
    covers = [cover(*span) for span in spans]
    hashes = iter(read([subtree for subtrees in covers for subtree in subtrees]))
    return [_fold(list(islice(hashes, len(subtrees)))) for subtrees in covers]


def prove_inclusion(index: int, size: int, read: ReadHashes) -> list[bytes]:
    """PATH(m, D[n]), section 2.1.1."""
    return _hash_spans(_descend(size, index, stop_at_edge=False)[1], read)


class Prover:
    """Makes many inclusion proofs in one tree. Neighbours in a tile share all but its levels."""

    _HEIGHT = 8
    _WIDTH = 1 << _HEIGHT

    def __init__(self, size: int, read: ReadHashes, tiles_kept: int = 1024) -> None:
        self._size, self._read = size, read
        self._tile = lru_cache(tiles_kept)(self._load_tile)

    def inclusion(self, index: int) -> list[bytes]:
        if index >= self._size - self._size % self._WIDTH:  # In the last tile, which is not full.
            return prove_inclusion(index, self._size, self._read)
        number, offset = divmod(index, self._WIDTH)
        levels, above = self._tile(number)
        return [row[offset >> level ^ 1] for level, row in enumerate(levels)] + above

    def _load_tile(self, number: int) -> tuple[list[list[bytes]], list[bytes]]:
        first = number * self._WIDTH
        levels = [self._read([Subtree(first + offset, 0) for offset in range(self._WIDTH)])]
        while len(row := levels[-1]) > 2:
            levels.append(list(map(node_hash, row[::2], row[1::2])))
        return levels, prove_inclusion(first, self._size, self._read)[self._HEIGHT :]


def check_inclusion(
    leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes
) -> bool:
    if not 0 <= index < size or any(len(digest) != HASH_BYTES for digest in (leaf, *proof)):
        return False
    _, siblings = _descend(size, index, stop_at_edge=False)
    if len(proof) != len(siblings):
        return False
    digest = leaf
    for (start, _), sibling in zip(siblings, proof, strict=True):
        digest = node_hash(digest, sibling) if start > index else node_hash(sibling, digest)
    return digest == root


def prove_consistency(old_size: int, size: int, read: ReadHashes) -> list[bytes]:
    """PROOF(m, D[n]), section 2.1.2."""
    edge, siblings = _descend(size, old_size - 1, stop_at_edge=True)
    # An edge that starts at 0 is the whole old tree, whose root the checker has.
    return _hash_spans([edge, *siblings] if edge[0] else siblings, read)


def check_consistency(
    old_size: int, old_root: bytes, size: int, proof: Sequence[bytes], root: bytes
) -> bool:
    if not 0 < old_size <= size or any(len(digest) != HASH_BYTES for digest in proof):
        return False
    edge, siblings = _descend(size, old_size - 1, stop_at_edge=True)
    hashes = list(proof) if edge[0] else [old_root, *proof]
    if len(hashes) != len(siblings) + 1:
        return False
    old = new = hashes[0]
    for (start, _), sibling in zip(siblings, hashes[1:], strict=True):
        if start >= old_size:
            new = node_hash(new, sibling)
        else:
            old, new = node_hash(sibling, old), node_hash(sibling, new)
    return (old, new) == (old_root, root)
