"""Admits remote producers, each with keys of its own and a token, and removes them."""

import re
import secrets
from functools import partial
from pathlib import Path

from evalledger.ledger.admin.keys import root_signer
from evalledger.ledger.durable import write_atomically
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import KeyGranted, KeyRevoked
from evalledger.ledger.home import Home
from evalledger.ledger.remote.credentials import ROLES, Credentials
from evalledger.ledger.store import tokens
from evalledger.ledger.store.database import Connection


def add(home: Home, name: str, path: Path, root_key: Path | None = None) -> None:
    """The private keys go into the file, and nowhere else."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,31}", name):
        raise BadInput("A producer's name is up to 32 small letters, digits and dashes.")
    if path.exists():
        raise BadInput(f"{path} exists.", "Give the name of a new file.")
    with home.lock("admin"):
        if home.grants().held_by(name):
            raise BadInput(f"{name} is a producer already.", "For new keys, remove it first.")
        seeds = {role: secrets.token_bytes(32) for role in ROLES}
        made = Credentials(name, tokens.mint(), home.keys.trust(), seeds)
        stream, writer = home.new_stream(None, "keys", root_signer(home, root_key)[0]), home.writer
        for role in ROLES:
            stream.add(KeyGranted(role, made.signers()[role].verifier.vkey))
        try:
            write_atomically(path, made.text().encode())
        except OSError as error:
            raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
        add_token = partial(tokens.add, secret=made.token, name=name, scopes=("ingest",))
        writer.append(*stream.take(), add_token)


def remove(home: Home, name: str, root_key: Path | None = None) -> None:
    """What it has signed stays good."""

    def revoke_token(connection: Connection) -> None:
        for token in tokens.listed(connection):
            if token.name == name and "ingest" in token.scopes:
                tokens.revoke(connection, token.id)

    with home.lock("admin"):
        if not (held := home.grants().held_by(name)):
            raise BadInput(f"There is no producer {name!r}.", "`ledger producers list` has them.")
        stream = home.new_stream(None, "keys", root_signer(home, root_key)[0])
        for grant in held:
            stream.add(KeyRevoked(grant.verifier.id, "its producer was removed"))
        home.writer.append(*stream.take(), revoke_token)
