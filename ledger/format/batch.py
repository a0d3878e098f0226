"""Signed events on their way from a remote producer to the service."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Annotated

import msgspec

from evalledger.ledger.crypto.tiles import MAX_ENTRY_BYTES
from evalledger.ledger.format.blobs import MAX_BLOB_BYTES, SALT_BYTES, Salted, references
from evalledger.ledger.format.entry import Record

MAX_BATCH_BYTES = 384 << 20
"""A workspace and its episode's end are one commit, and this holds the largest in base64."""
MAX_BATCH_EVENTS = 20_000
_USUAL_BYTES = 4 << 20

_Salt = Annotated[bytes, msgspec.Meta(min_length=SALT_BYTES, max_length=SALT_BYTES)]


class SentEvent(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    entry: Annotated[bytes, msgspec.Meta(max_length=MAX_ENTRY_BYTES)]
    salt: _Salt
    body: Annotated[bytes, msgspec.Meta(max_length=MAX_BLOB_BYTES)]


class SentBlob(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    salt: _Salt
    data: Annotated[bytes, msgspec.Meta(max_length=MAX_BLOB_BYTES)]


class Batch(msgspec.Struct, forbid_unknown_fields=True):
    """Events of one run, with the blobs that they are the first to refer to."""

    events: Annotated[list[SentEvent], msgspec.Meta(min_length=1, max_length=MAX_BATCH_EVENTS)]
    blobs: list[SentBlob] = []


def referred(bodies: Iterable[bytes], blobs: Mapping[bytes, Salted]) -> dict[bytes, bool]:
    """The commitments in these bodies and in those of their trees that are at hand, in order.

    Each comes with whether it is a tree's.
    """
    found: dict[bytes, bool] = {}
    for commitment, is_tree in references(b"".join(bodies)):
        found[commitment] = is_tree or found.get(commitment, False)
    manifests = [blobs[c].data for c, is_tree in found.items() if is_tree and c in blobs]
    for file, _ in references(b"\n".join(manifests)):
        found.setdefault(file, False)
    return found


def encoded(records: Sequence[Record], blobs: Mapping[bytes, Salted]) -> Iterator[bytes]:
    """A large group is cut between streams, so each stream's commit stays whole."""
    left, batch, size = dict(blobs), Batch([]), 0
    for _, group in groupby(records, key=lambda record: record.header.stream):
        own = list(group)
        first = [left.pop(c) for c in referred((r.body for r in own), blobs) if c in left]
        adds = sum(len(r.entry) + len(r.body) for r in own) + sum(len(b.data) for b in first)
        if batch.events and size + adds > _USUAL_BYTES:
            yield msgspec.json.encode(batch)
            batch, size = Batch([]), 0
        batch.events += (SentEvent(*record[1:]) for record in own)
        batch.blobs += (SentBlob(*blob) for blob in first)
        size += adds
    if batch.events:
        yield msgspec.json.encode(batch)
