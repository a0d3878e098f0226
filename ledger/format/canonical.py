"""Canonical JSON: the subset of RFC 8785 with ASCII keys, safe integers and no floats.

Each value has exactly one encoding, so no two readers can disagree about what was signed. (Given
a duplicate key, Python takes the last value and DuckDB the first.)
"""

from typing import Annotated, Generic, TypeVar

import msgspec

MAX_SAFE_INTEGER = 2**53 - 1

Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_SAFE_INTEGER)]
Digest = Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]
"""A SHA-256 hash. JSON holds it as padded base64."""


class Fact(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Signed data. Defaults are left out, so a new optional field keeps old bytes canonical.

    A default must be None, False, 0 or (): msgspec knows a default by identity, not equality.
    """


class NotCanonical(ValueError):
    pass


class NotUnderstood(ValueError):
    """Canonical JSON of a shape that this version does not know."""


encode = msgspec.json.Encoder(order="sorted").encode

F = TypeVar("F", bound=Fact)


class Reader(Generic[F]):
    """Decodes the canonical bytes of one type, and nothing else."""

    def __init__(self, shape: type[F]) -> None:
        self._decode = msgspec.json.Decoder(shape).decode

    def __call__(self, data: bytes) -> F:
        try:
            value = self._decode(data)
        except (ValueError, msgspec.DecodeError) as error:
            check(data)
            raise NotUnderstood(str(error)) from None
        if encode(value) != data:
            raise NotCanonical("it is not in canonical form")
        return value


def is_modest(data: bytes) -> bool:
    """Decoded with no type to hold it to, JSON can take fifty times its size in memory."""
    return sum(map(data.count, (b",", b"[", b"{"))) <= 1_000_000


def check(data: bytes) -> None:
    """For JSON that is not understood. An immodest one is passed over: nothing derives from it."""
    if not is_modest(data):
        return
    try:
        value = msgspec.json.decode(data)
        _check_subset(value)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise NotCanonical(f"it is not canonical JSON: {error}") from None
    if encode(value) != data:
        raise NotCanonical("it is not in canonical form")


def _check_subset(value: object) -> None:
    match value:
        case float():
            raise ValueError("it holds a float")
        case int() if abs(value) > MAX_SAFE_INTEGER:
            raise ValueError("it holds an integer beyond 2^53 - 1")
        case list():
            for item in value:
                _check_subset(item)
        case dict():
            for key, item in value.items():
                if not key.isascii():
                    raise ValueError("it holds a key that is not ASCII")
                _check_subset(item)
