"""Asks the witnesses in the ledger's trust file to cosign its checkpoint."""

import http.client
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

from evalledger.ledger.crypto import merkle, proof_file
from evalledger.ledger.crypto.note import open_checkpoint, open_note
from evalledger.ledger.errors import Tampered
from evalledger.ledger.home import HALTED, Home
from evalledger.ledger.trust import Witness

EXCUSED = "excused-witnesses"
_SECONDS = 10
_MAX_ANSWER_BYTES = 64 << 10


class Cosigned(NamedTuple):
    note: bytes
    size: int
    last_blob: int
    """At that size."""
    by: list[str]
    problems: list[str]
    diverged: list[str]
    """The keys of those that have seen more of this log, or another history of it."""
    quorum: bool
    """Also true where the trust file asks for none."""


class _Refused(Exception):
    def __init__(self, why: str, diverged: bool = False) -> None:
        self.why, self.diverged = why, diverged


def hand_out(home: Home) -> Cosigned:
    """Takes the current checkpoint, has it cosigned, and keeps it for later proofs."""
    trust = home.keys.trust()
    # Witnesses move only forward, so this ledger's processes go to them one at a time.
    with home.lock("cosign"):
        with home.reader() as log:
            (head, _, last_blob), note = log.moment(), log.cosigned_checkpoint()
        try:
            size = open_checkpoint(head, trust.logs).size
        except ValueError as error:
            raise Tampered(f"The checkpoint does not hold: {error}.", "Run an audit.") from None
        have = open_note(note, trust.witness_keys)[1]
        to_ask = {n: w for n, w in trust.witnesses.items() if w.url and w.key not in have}

        problems, diverged = [], []
        with ThreadPoolExecutor(max(1, len(to_ask))) as pool:
            answers = {name: pool.submit(_ask, home, head, size, w) for name, w in to_ask.items()}
            for name, answer in answers.items():
                try:
                    note += answer.result()
                except _Refused as refusal:
                    problems.append(f"witness {name} {refusal.why}")
                    if refusal.diverged and to_ask[name].key.id not in excused(home):
                        diverged.append(to_ask[name].key.id)
                        (home.path / HALTED).write_text(problems[-1] + "\n")
        with home.database.transaction(write=True) as connection:
            connection.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?)", (size, note))
    cosigners = open_note(note, trust.witness_keys)[1]
    by = [name for name, witness in trust.witnesses.items() if witness.key in cosigners]
    quorum = not trust.quorum or trust.has_quorum(cosigners)
    return Cosigned(note, size, last_blob, by, problems, diverged, quorum)


def _ask(home: Home, head: bytes, size: int, witness: Witness) -> bytes:
    """Returns its signature lines. A first request from size 0 learns where it stands."""
    status, answer = _post(witness, b"old 0\n\n" + head)
    if status == HTTPStatus.CONFLICT and answer.strip().isdigit() and len(answer) < 20:
        if (old := int(answer)) > size:
            raise _Refused(f"has seen {old:,} events, and the ledger has {size:,}", diverged=True)
        with home.reader() as log:
            proof = merkle.prove_consistency(old, size, log.hashes) if old else []
        status, answer = _post(
            witness, f"old {old}\n{proof_file.to_lines(proof)}\n".encode() + head
        )
    if status == HTTPStatus.UNPROCESSABLE_ENTITY:
        raise _Refused("has seen another history of this log", diverged=True)
    if status != HTTPStatus.OK:
        raise _Refused(f"answered {status}: {answer[:200].decode(errors='replace').strip()}")
    try:
        for line in answer.splitlines(keepends=True):
            if open_note(head + line, [witness.key])[1]:
                return line
    except ValueError as error:
        raise _Refused(f"sent a bad cosignature: {error}") from None
    raise _Refused("did not sign with the key in the trust file")


def _post(witness: Witness, body: bytes) -> tuple[int, bytes]:
    try:
        url = urlsplit(witness.url or "")
        kinds = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
        if url.scheme not in kinds:
            raise ValueError("its URL must start with http:// or https://")
        with closing(kinds[url.scheme](url.netloc, timeout=_SECONDS)) as connection:
            connection.request("POST", url.path.rstrip("/") + "/add-checkpoint", body)
            response = connection.getresponse()
            return response.status, response.read(_MAX_ANSWER_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise _Refused(f"cannot be reached at {witness.url}: {error}") from None


def excused(home: Home) -> list[str]:
    """The keys of witnesses whose refusal the owner has explained, and so is no news."""
    path = home.path / EXCUSED
    return path.read_text().split() if path.exists() else []
