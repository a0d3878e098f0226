"""A witness's rule: cosign a checkpoint only if it extends the last one cosigned for that log."""

import re
import time
from collections.abc import Sequence
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from filelock import FileLock

from evalledger.ledger.crypto import merkle, proof_file
from evalledger.ledger.crypto.keys import Signer, Verifier, WitnessKey, cosignature
from evalledger.ledger.crypto.note import open_checkpoint, open_note, signature_line
from evalledger.ledger.durable import write_atomically
from evalledger.ledger.keyring import Passphrase, read_key, write_key

_REQUEST = re.compile(rf"old (0|[1-9][0-9]{{0,18}})\n{proof_file.HASH_LINES}\n(.+)", re.S)


class Answer(NamedTuple):
    status: HTTPStatus
    body: str


class Cosigner:
    def __init__(
        self, folder: Path, name: str, logs: Sequence[Verifier], passphrase: Passphrase
    ) -> None:
        self._folder, self._logs = folder, logs
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            if not (path := folder / "key.pem").exists():
                write_key(path, Ed25519PrivateKey.generate(), None)
        self._signer = Signer(name, read_key(path, passphrase)[0].private_bytes_raw())
        self.key = WitnessKey(name, self._signer.verifier.public)

    def latest(self, origin_hash: str) -> bytes | None:
        path = self._folder / origin_hash
        return (
            path.read_bytes()
            if re.fullmatch("[0-9a-f]{64}", origin_hash) and path.exists()
            else None
        )

    def add_checkpoint(self, body: bytes) -> Answer:
        try:
            request = _REQUEST.fullmatch(body.decode())
            if not request:
                raise ValueError("expected an `old SIZE` line, a proof, a blank line and a note")
            old_size, proof, note = int(request[1]), proof_file.from_lines(request[2]), request[3]
        except ValueError as error:
            return Answer(HTTPStatus.BAD_REQUEST, f"{error}\n")
        origin = note.partition("\n")[0]
        keys = [key for key in self._logs if key.name == origin]
        if not keys:
            return Answer(HTTPStatus.NOT_FOUND, "this witness does not know that log\n")
        try:
            _, size, root = open_checkpoint(note.encode(), keys)
        except ValueError as error:
            return Answer(HTTPStatus.FORBIDDEN, f"{error}\n")
        if old_size > size:
            return Answer(HTTPStatus.BAD_REQUEST, "the old size is beyond the checkpoint's\n")

        origin_hash = sha256(origin.encode()).hexdigest()
        # Checking and storing are one step, or two requests at once could roll the record back.
        with FileLock(self._folder / "lock"):
            known_size, known_root = 0, merkle.EMPTY_ROOT
            if latest := self.latest(origin_hash):
                lines = latest.decode().split("\n")
                known_size, known_root = int(lines[1]), proof_file.from_lines(lines[2] + "\n")[0]
            if old_size != known_size:
                return Answer(HTTPStatus.CONFLICT, f"{known_size}\n")
            if known_size:
                consistent = merkle.check_consistency(known_size, known_root, size, proof, root)
            else:
                consistent = not proof and (size > 0 or root == merkle.EMPTY_ROOT)
            if not consistent:
                refusal = "it does not extend the checkpoint cosigned before\n"
                return Answer(HTTPStatus.UNPROCESSABLE_ENTITY, refusal)
            text, (log_key, *_) = open_note(note.encode(), keys)
            line = signature_line(
                self.key, cosignature(self._signer, text.encode(), int(time.time()))
            )
            verified = [s for s in note.splitlines(True) if s.startswith(f"— {log_key.name} ")]
            write_atomically(
                self._folder / origin_hash, f"{text}\n{''.join(verified)}{line}".encode()
            )
        return Answer(HTTPStatus.OK, line)
