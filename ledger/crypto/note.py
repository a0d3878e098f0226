"""C2SP signed notes, and the checkpoints (tlog-checkpoint) that they carry."""

import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple

from evalledger.ledger.crypto.keys import Signer, Verifier

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")
_SIGNATURE_LINE = re.compile(r"— ([^\s+]+) ([A-Za-z0-9+/]{7,}={0,2})")
_CHECKPOINT = re.compile(r"(.+)\n(0|[1-9][0-9]{0,18})\n([A-Za-z0-9+/]{43}=)\n(?:.+\n)*")
_MAX_SIGNATURES = 100


def sign_note(text: str, signer: Signer) -> bytes:
    key = signer.verifier
    signature = b64encode(bytes.fromhex(key.id) + signer.sign(text.encode())).decode()
    return f"{text}\n— {key.name} {signature}\n".encode()


def open_note(note: bytes, known: Sequence[Verifier]) -> tuple[str, list[Verifier]]:
    """The text, and the known keys that signed it. Raises ValueError unless there is one."""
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
    if not signed_by:
        raise ValueError("no trusted key signed it")
    return text, signed_by


class Checkpoint(NamedTuple):
    origin: str
    size: int
    root: bytes

    def sign(self, signer: Signer) -> bytes:
        return sign_note(f"{self.origin}\n{self.size}\n{b64encode(self.root).decode()}\n", signer)


def open_checkpoint(note: bytes, log_key: Verifier) -> Checkpoint:
    text, _ = open_note(note, [log_key])
    match = _CHECKPOINT.fullmatch(text)
    if not match:
        raise ValueError("the note is not a checkpoint")
    if match[1] != log_key.name:
        raise ValueError("it is the checkpoint of another log")
    return Checkpoint(match[1], int(match[2]), b64decode(match[3]))
