"""Blobs: the text and files that events refer to, each of which can be withheld on its own."""

import re
from binascii import a2b_base64
from hashlib import sha256
from typing import NamedTuple

from evalledger.ledger.format.canonical import Digest, Fact

SALT_BYTES = 16
MAX_BLOB_BYTES = 64 << 20


class Blob(Fact, frozen=True):
    blob: Digest


class Tree(Fact, frozen=True):
    """A blob of canonical JSON that refers to further blobs."""

    tree: Digest


class Salted(NamedTuple):
    salt: bytes
    data: bytes


def commit(salt: bytes, data: bytes) -> bytes:
    """A hash that binds the data, and from which even short data cannot be guessed."""
    return sha256(salt + data).digest()


def opens(commitment: bytes, salt: bytes, data: bytes) -> bool:
    # Without the length check, bytes could move between the salt and the data.
    return len(salt) == SALT_BYTES and sha256(salt + data).digest() == commitment


# A JSON string cannot hold a bare quote, so text never matches. Searching the bytes finds the
# references of event types that this version does not know, too.
REFERENCE = re.compile(rb'\{"(blob|tree)":"([A-Za-z0-9+/]{43}=)"\}')


def references(canonical: bytes) -> list[tuple[bytes, bool]]:
    """Each commitment that the JSON refers to, and whether it is a tree's."""
    return [(a2b_base64(text), kind == b"tree") for kind, text in REFERENCE.findall(canonical)]
