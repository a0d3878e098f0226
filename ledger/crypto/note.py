"""C2SP signed notes, and the checkpoints (tlog-checkpoint) that they carry."""

import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple

from evalledger.ledger.crypto.keys import Signer, Verifier

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")
_SIGNATURE_LINE = re.compile(r"— ([^\s+]+) ([A-Za-z0-9+/]{7,}={0,2})")
_CHECKPOINT = re.compile(r"(.+)\n(0|[1-9][0-9]{0,15})\n([A-Za-z0-9+/]{43}=)\n(?:.+\n)*")
_MAX_SIGNATURES = 100


def signature_line(key: Verifier, signature: bytes) -> str:
    return f"— {key.name} {b64encode(bytes.fromhex(key.id) + signature).decode()}\n"


def sign_note(text: str, signer: Signer) -> bytes:
    return f"{text}\n{signature_line(signer.verifier, signer.sign(text.encode()))}".encode()


def open_note(note: bytes, known: Sequence[Verifier]) -> tuple[str, list[Verifier]]:
    """The text, and the known keys that signed it. Raises ValueError if one did so wrongly."""
    whole = note.decode()
    text, blank, signatures = whole.rpartition("\n\n")
    lines = signatures.split("\n")
    if not blank or lines.pop() or _CONTROL.search(whole) or len(lines) > _MAX_SIGNATURES:
        raise ValueError("it is not a signed note")
    text += "\n"
    signed_by = []
    for line in lines:
        match = _SIGNATURE_LINE.fullmatch(line)
        if not match or b64encode(raw := b64decode(match[2])).decode() != match[2]:
            raise ValueError("a signature line is malformed")
        for key in known:
            if (key.name, key.id) == (match[1], raw[:4].hex()):
                if not key.verify(text.encode(), raw[4:]):
                    raise ValueError(f"the signature of {key.name} is wrong")
                signed_by.append(key)
    return text, signed_by


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes

    def sign(self, signer: Signer) -> bytes:
        return sign_note(f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n", signer)


def open_checkpoint(note: bytes, log_keys: Sequence[Verifier]) -> Checkpoint:
    text, signed_by = open_note(note, log_keys)
    if not signed_by:
        raise ValueError("no trusted key signed it")
    match = _CHECKPOINT.fullmatch(text)
    if not match:
        raise ValueError("the note is not a checkpoint")
    if all(match[1] != key.name for key in signed_by):
        raise ValueError("it is the checkpoint of another log")
    return Checkpoint(match[1], int(match[2]), b64decode(match[3]))
