"""A log entry: a 64-byte Ed25519 signature, then a header that commits to the event's body."""

import re
from functools import lru_cache
from hashlib import sha256
from typing import Literal, NamedTuple

import msgspec

from evalledger.ledger.crypto.dsse import pae
from evalledger.ledger.crypto.keys import SIGNATURE_BYTES, Signer, Verifier
from evalledger.ledger.format import canonical
from evalledger.ledger.format.canonical import Count, Digest, Fact
from evalledger.ledger.format.events import TYPES

PAYLOAD_TYPE = b"application/vnd.evalledger.event+json"

# Headers hold no free text, so they can be public.
_NAMES = {
    "log": re.compile(r"[0-9a-f]{16}"),
    "run": re.compile(r"[0-9a-f]{16}"),
    "stream": re.compile(r"[a-z]{1,16}(\.[1-9][0-9]{0,15}){0,2}"),
    "type": re.compile(r"[a-z]{1,24}\.[a-z_]{1,24}"),
    "key": re.compile(r"[0-9a-f]{8}"),
}


class Header(Fact, frozen=True):
    v: Literal[1]
    log: str
    stream: str
    seq: Count
    type: str
    key: str
    time: Count
    """The producer's clock, in Unix milliseconds. Nothing is decided by it."""
    body: Digest
    run: str | None = None
    prev: Digest | None = None
    """The leaf hash of the stream's previous entry."""
    tag: Digest | None = None


class Record(NamedTuple):
    """A signed event on its way into the log."""

    header: Header
    entry: bytes
    salt: bytes
    body: bytes


class Stored(NamedTuple):
    """An event as a store hands it out. None of it is believed until it is audited."""

    idx: int
    stream: str
    seq: int
    entry: bytes
    salt: bytes
    body: bytes
    leaf: bytes


class Event(msgspec.Struct, frozen=True, gc=False):
    idx: int
    header: Header
    leaf: bytes
    body: Fact | None
    """None where this version does not understand it."""
    raw: bytes
    """The body's canonical JSON, or UNREADABLE."""


UNREADABLE = b"null"


def log_id(origin: str) -> str:
    return sha256(origin.encode()).hexdigest()[:16]


def sign(header: Header, signer: Signer) -> bytes:
    payload = canonical.encode(header)
    return signer.sign(pae(PAYLOAD_TYPE, payload)) + payload


def is_signed_by(entry: bytes, verifier: Verifier) -> bool:
    return verifier.verify(pae(PAYLOAD_TYPE, entry[SIGNATURE_BYTES:]), entry[:SIGNATURE_BYTES])


_read_header = canonical.Reader(Header)
BODY_READERS = {name: canonical.Reader(kind.body) for name, kind in TYPES.items()}


def read_header(entry: bytes) -> Header:
    header = _read_header(entry[SIGNATURE_BYTES:])
    _check_names(header.log, header.run, header.stream, header.type, header.key)
    return header


@lru_cache(maxsize=4096)
def _check_names(*names: str | None) -> None:
    for (field, form), name in zip(_NAMES.items(), names, strict=True):
        if name is not None and not form.fullmatch(name):
            raise ValueError(f"its {field} is malformed")


def read_body(type_name: str, raw: bytes) -> Fact | None:
    """None for a body from a later version. Raises NotCanonical for one that no version wrote."""
    reader = BODY_READERS.get(type_name)
    if reader is None:
        canonical.check(raw)
        return None
    try:
        return reader(raw)
    except canonical.NotUnderstood:
        return None
