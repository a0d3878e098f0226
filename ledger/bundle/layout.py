"""The members of a bundle, and its limits. docs/bundle.md is the specification."""

import struct
from typing import Annotated

import msgspec

from evalledger.ledger.crypto.keys import SIGNATURE_BYTES
from evalledger.ledger.crypto.merkle import leaf_hash
from evalledger.ledger.format import canonical
from evalledger.ledger.format.canonical import Count, Digest, Fact
from evalledger.ledger.format.entry import Stored, read_header
from evalledger.ledger.projections.receipts import KINDS

FORMAT = 1
PAYLOAD_TYPE = "application/vnd.evalledger.bundle+json"

MANIFEST = "manifest.json"
KEYS = "keys.txt"
CHECKPOINT = "checkpoint.txt"
LOG_EVENTS = "log.jsonl"
EVENTS = "events.jsonl"
HASHES = "hashes.bin"
BLOBS = "blobs.bin"
WITHHELD = "withheld.bin"
RECEIPTS = {kind: f"receipt-{kind}.json" for kind in KINDS}
MEMBERS = (KEYS, CHECKPOINT, LOG_EVENTS, EVENTS, HASHES, BLOBS, WITHHELD, *RECEIPTS.values())

HASH_RECORD = struct.Struct(">QB32s")
"""A subtree's last leaf, its level, and its hash."""
BLOB_HEAD = struct.Struct(">32s16sI")
"""A blob's commitment, salt and length. Its bytes follow."""

MAX_LINE_BYTES = 96 << 20
MAX_DIRECTORY_BYTES = 4096
LIMITS = {
    MANIFEST: 4 << 20,
    KEYS: 64 << 10,
    CHECKPOINT: 64 << 10,
    HASHES: 128 << 20,
    WITHHELD: 128 << 20,
    **dict.fromkeys(RECEIPTS.values(), MAX_LINE_BYTES),
}


def most_unpacked(packed: int) -> int:
    """An export that would pass this is stored without compression."""
    return (32 << 20) + 30 * packed


class Manifest(Fact, frozen=True):
    format: Count
    run: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
    members: dict[str, Digest]
    """The SHA-256 of every other member."""
    earlier: Annotated[tuple[Count, ...], msgspec.Meta(max_length=10_000)]
    """Earlier tree sizes that the checkpoint is proved to extend."""


class _Line(msgspec.Struct, forbid_unknown_fields=True):
    body: msgspec.Raw
    header: msgspec.Raw
    idx: Count
    salt: bytes
    sig: Annotated[bytes, msgspec.Meta(min_length=SIGNATURE_BYTES, max_length=SIGNATURE_BYTES)]


_decode_line = msgspec.json.Decoder(_Line).decode


def to_line(event: Stored) -> bytes:
    """The signed bytes stand in the line as they are, so any JSON tool can read them."""
    signature, header = event.entry[:SIGNATURE_BYTES], event.entry[SIGNATURE_BYTES:]
    line = _Line(msgspec.Raw(event.body), msgspec.Raw(header), event.idx, event.salt, signature)
    return canonical.encode(line)


def from_line(data: bytes) -> Stored:
    """Raises ValueError."""
    try:
        line = _decode_line(data)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if canonical.encode(line) != data:
        raise ValueError("it is not in canonical form")
    entry = line.sig + line.header
    header = read_header(entry)
    body = bytes(line.body)
    return Stored(line.idx, header.stream, header.seq, entry, line.salt, body, leaf_hash(entry))
