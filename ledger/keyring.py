"""A ledger's private keys: one file each, in a folder that only its owner can read."""

import secrets
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal, get_args

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from evalledger.ledger.crypto.keys import Signer, Verifier
from evalledger.ledger.durable import sync_folder, write_atomically
from evalledger.ledger.errors import BadInput, MachineFault
from evalledger.ledger.format.events import Role
from evalledger.ledger.trust import Trust, read_trust

Use = Literal["log", Role]
Passphrase = Callable[[], str | None]
"""Asked only when a key turns out to need one."""


def write_key(path: Path, key: Ed25519PrivateKey, passphrase: str | None) -> None:
    # OpenSSH's format stretches a passphrase with bcrypt; PKCS#8 here would barely stretch it.
    protection: serialization.KeySerializationEncryption = serialization.NoEncryption()
    if passphrase:
        protection = serialization.BestAvailableEncryption(_bytes(passphrase))
    form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH
    write_atomically(path, key.private_bytes(*form, protection))


def read_key(path: Path, passphrase: Passphrase) -> tuple[Ed25519PrivateKey, str | None]:
    """The key, and the passphrase that it took."""
    data, given = path.read_bytes(), None
    try:
        try:
            key = serialization.load_ssh_private_key(data, None)
        except TypeError:
            if not (given := passphrase()):
                raise BadInput(f"{path} has a passphrase.", "Set LEDGER_PASSPHRASE.") from None
            key = serialization.load_ssh_private_key(data, _bytes(given))
    except ValueError:
        if given:
            raise BadInput(f"That is not the passphrase of {path}.") from None
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise BadInput(f"{path} is not an Ed25519 private key in OpenSSH's format.")
    return key, given


def _bytes(passphrase: str) -> bytes:
    return passphrase.encode(errors="surrogateescape")


class Keyring:
    """Files are named for their keys. The log and the trust file say which are in use."""

    def __init__(self, folder: Path, passphrase: Passphrase) -> None:
        self.folder, self.passphrase = folder, passphrase
        self.trust_file = folder / "trust"
        self._signers: dict[str, Signer] = {}

    def create(self, passphrase: str | None) -> None:
        """All the keys appear at once, or none do."""
        draft = Keyring(self.folder.with_suffix(".new"), self.passphrase)
        shutil.rmtree(draft.folder, ignore_errors=True)
        draft.folder.mkdir(mode=0o700)
        origin = f"evalledger/{secrets.token_hex(8)}"
        made = {use: draft.generate(origin, use, passphrase) for use in get_args(Use)}
        write_atomically(
            draft.trust_file, Trust([made["log"]], [made["root"]]).key_lines().encode()
        )
        draft.folder.rename(self.folder)
        sync_folder(self.folder.parent)

    def generate(self, origin: str, use: Use, passphrase: str | None) -> Verifier:
        key = Ed25519PrivateKey.generate()
        public = Verifier(_name(origin, use), key.public_key().public_bytes_raw())
        write_key(self.path(use, public), key, passphrase)
        return public

    def trust(self) -> Trust:
        if not self.trust_file.exists():
            raise self._lost(self.trust_file)
        trust = read_trust(self.trust_file)
        if len({key.name for key in trust.logs}) > 1:
            raise BadInput(f"{self.trust_file} names another log.", "It is for this ledger alone.")
        return trust

    def path(self, use: Use, public: Verifier) -> Path:
        return self.folder / f"{use}-{public.id}.pem"

    def files(self, use: Use | None = None) -> list[Path]:
        return sorted(self.folder.glob(f"{use or '*'}-*.pem"))

    def signer(self, use: Use, public: Verifier) -> Signer:
        if public.vkey not in self._signers:
            if not (path := self.path(use, public)).exists():
                raise self._lost(path)
            self._signers[public.vkey] = self.load(path, public.name)
        return self._signers[public.vkey]

    def load(self, path: Path, name: str) -> Signer:
        return Signer(name, read_key(path, self.passphrase)[0].private_bytes_raw())

    def _lost(self, path: Path) -> MachineFault:
        fix = "Restore the keys from a backup, or set LEDGER_HOME to a new folder."
        return MachineFault(f"{path} is missing.", fix)


def _name(origin: str, use: Use) -> str:
    return origin if use == "log" else f"{origin}/{use}"
