"""Named Ed25519 keys. The public half is written in C2SP's vkey form."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256
from typing import Self

from nacl import bindings
from nacl.exceptions import BadSignatureError

SIGNATURE_BYTES = 64
_VKEY = re.compile(r"([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")


class Verifier:
    TYPE = b"\x01"

    def __init__(self, name: str, public: bytes) -> None:
        self.name = name
        self.public = public
        self.id = sha256(name.encode() + b"\n" + self.TYPE + public).hexdigest()[:8]

    @classmethod
    def from_vkey(cls, vkey: str) -> Self:
        match = _VKEY.fullmatch(vkey)
        if not match or not (typed_key := b64decode(match[3])).startswith(cls.TYPE):
            raise ValueError(f"it is not an Ed25519 key of type 0x{cls.TYPE.hex()}: NAME+ID+BASE64")
        verifier = cls(match[1], typed_key[1:])
        if verifier.id != match[2]:
            raise ValueError("the key's id does not match its name and bytes")
        return verifier

    @property
    def vkey(self) -> str:
        return f"{self.name}+{self.id}+{b64encode(self.TYPE + self.public).decode()}"

    def verify(self, message: bytes, signature: bytes) -> bool:
        try:
            bindings.crypto_sign_open(signature + message, self.public)
        except BadSignatureError:
            return False
        return len(signature) == SIGNATURE_BYTES


class Signer:
    def __init__(self, name: str, seed: bytes) -> None:
        public, self._secret = bindings.crypto_sign_seed_keypair(seed)
        self.verifier = Verifier(name, public)

    def sign(self, message: bytes) -> bytes:
        return bindings.crypto_sign(message, self._secret)[:SIGNATURE_BYTES]


class WitnessKey(Verifier):
    """C2SP tlog-cosignature: a signature is a time, then Ed25519 over the time and the text."""

    TYPE = b"\x04"

    def verify(self, message: bytes, signature: bytes) -> bool:
        return super().verify(_timed(int.from_bytes(signature[:8]), message), signature[8:])


def cosignature(signer: Signer, message: bytes, time: int) -> bytes:
    return time.to_bytes(8) + signer.sign(_timed(time, message))


def _timed(time: int, message: bytes) -> bytes:
    return b"cosignature/v1\ntime %d\n%b" % (time, message)
