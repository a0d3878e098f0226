"""A GGUF file's digest, and the quantisation that its header names."""

import glob
import hashlib
import re
import struct
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

_STRING, _ARRAY = 8, 9
_SIZES = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
_NAMES = (
    "F32 F16 Q4_0 Q4_1 - - - Q8_0 Q5_0 Q5_1 Q2_K Q3_K_S Q3_K_M Q3_K_L Q4_K_S Q4_K_M Q5_K_S "
    "Q5_K_M Q6_K IQ2_XXS IQ2_XS Q2_K_S IQ3_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ3_M IQ2_S IQ2_M "
    "IQ4_XS IQ1_M BF16 - - - TQ1_0 TQ2_0 MXFP4_MOE"
)
_FILE_TYPES = {code: name for code, name in enumerate(_NAMES.split()) if name != "-"}


class Weights(NamedTuple):
    digest: str
    quantisation: str | None


def describe(path: Path) -> Weights | None:
    """None unless it is a GGUF file that we can read. Of a split model, the digest covers all."""
    try:
        split = re.fullmatch(r"(.*)-00001-of-(\d{5})\.gguf", path.name)
        parts = (
            sorted(path.parent.glob(f"{glob.escape(split[1])}-?????-of-{split[2]}.gguf"))
            if split
            else [path]
        )
        if not path.is_absolute() or not path.is_file():
            return None
        return _describe(
            tuple((part, part.stat().st_size, part.stat().st_ctime_ns) for part in parts)
        )
    except (OSError, ValueError, KeyError, OverflowError, struct.error):
        return None


@cache  # The size and time are in the key, so that only a changed file is hashed again.
def _describe(parts: tuple[tuple[Path, int, int], ...]) -> Weights:
    with parts[0][0].open("rb") as file:
        quantisation = _quantisation(file)
    digest = hashlib.sha256()
    for path, _, _ in parts:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return Weights(digest.hexdigest(), quantisation)


def _quantisation(file: BinaryIO) -> str | None:
    def number(code: str) -> int:
        value: int = struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0]
        return value

    def skip(kind: int, count: int = 1) -> None:
        if kind not in (_STRING, _ARRAY):
            file.seek(_SIZES[kind] * count, 1)
            return
        for _ in range(count):
            file.seek(number("Q"), 1) if kind == _STRING else skip(number("I"), number("Q"))

    magic, _version, _tensors, fields = struct.unpack("<4sIQQ", file.read(24))
    if magic != b"GGUF":
        raise ValueError("it is no GGUF file")
    for _ in range(fields):
        name, kind = file.read(min(number("Q"), 65_536)), number("I")
        if name == b"general.file_type":
            return _FILE_TYPES.get(code := number("I"), f"type {code}")
        skip(kind)
    return None
