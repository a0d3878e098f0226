"""Named Ed25519 keys. The public half is written in C2SP's vkey form."""

import re
from base64 import b64decode, b64encode
from hashlib import sha256

from nacl import bindings
from nacl.exceptions import BadSignatureError

SIGNATURE_BYTES = 64
_ED25519 = b"\x01"
_VKEY = re.compile(r"([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")


class Verifier:
    def __init__(self, name: str, public: bytes) -> None:
        self.name = name
        self.public = public
        self.id = sha256(name.encode() + b"\n" + _ED25519 + public).hexdigest()[:8]

    @classmethod
    def from_vkey(cls, vkey: str) -> "Verifier":
        match = _VKEY.fullmatch(vkey)
        if not match or not (typed_key := b64decode(match[3])).startswith(_ED25519):
            raise ValueError("it is not an Ed25519 key in the form NAME+ID+BASE64")
        verifier = cls(match[1], typed_key[1:])
        if verifier.id != match[2]:
            raise ValueError("the key's id does not match its name and bytes")
        return verifier

    @property
    def vkey(self) -> str:
        return f"{self.name}+{self.id}+{b64encode(_ED25519 + self.public).decode()}"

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
