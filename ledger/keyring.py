"""A ledger's private keys: one PEM file each, in a folder that only its owner can read."""

import os
import secrets
import shutil
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.errors import MachineFault
from evalledger.ledger.format.events import Role
from evalledger.ledger.trust import Trust

Use = Literal["log", Role]


class Keyring:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def create(self) -> None:
        """All the keys appear at once, or none do."""
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        origin = f"evalledger/{secrets.token_hex(8)}"
        public = {}
        for use in get_args(Use):
            key = Ed25519PrivateKey.generate()
            pem = key.private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            )
            _write_durably(draft / f"{use}.pem", pem)
            public[use] = _signer(origin, use, key).verifier
        _write_durably(draft / "trust", Trust(public["log"], public["root"]).text().encode())
        draft.rename(self.folder)

    @cached_property
    def trust(self) -> Trust:
        return Trust.parse(self._read("trust").decode("utf-8-sig"), str(self.folder / "trust"))

    def signer(self, use: Use) -> Signer:
        try:
            key = serialization.load_pem_private_key(self._read(f"{use}.pem"), password=None)
        except (ValueError, TypeError):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise MachineFault(
                f"{self.folder / use}.pem is not a plain Ed25519 key.", "Restore it from a backup."
            )
        return _signer(self.trust.log.name, use, key)

    def _read(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            raise MachineFault(
                f"{self.folder / name} cannot be read: {error.strerror}.",
                "Restore the keys from a backup, or set LEDGER_HOME to a new folder.",
            ) from None


def _signer(origin: str, use: Use, key: Ed25519PrivateKey) -> Signer:
    return Signer(origin if use == "log" else f"{origin}/{use}", key.private_bytes_raw())


def _write_durably(path: Path, data: bytes) -> None:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
