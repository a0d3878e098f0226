"""Rotating, revoking and protecting keys."""

from collections.abc import Sequence
from pathlib import Path

from evalledger.ledger import service
from evalledger.ledger.crypto.keys import Signer, Verifier
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import GrantedRole, KeyGranted, KeyRevoked
from evalledger.ledger.home import Home
from evalledger.ledger.keyring import Use, read_key, write_key
from evalledger.ledger.memory import write_atomically
from evalledger.ledger.recorder import Stream


def rotate(home: Home, uses: Sequence[Use], root_key: Path | None) -> dict[Use, Verifier]:
    """The old keys stay good for what they have signed. A run that holds one stops, resumably."""
    made: dict[Use, Verifier] = {}
    with home.lock("admin"):
        for use in dict.fromkeys(uses):
            if use == "log" or use == "root":
                made[use] = _add_to_trust(home, use, root_key)
            else:
                stream = home.new_stream(None, "keys", _root(home, root_key))
                old = home.grants().current(use)
                made[use] = _grant(home, stream, use)
                if old:
                    stream.add(KeyRevoked(old.verifier.id, "rotated"))
                home.writer.append(*stream.take())
            for path in set(home.keys.files(use)) - {home.keys.path(use, made[use])}:
                path.unlink()
            if use == "root" and root_key:  # It stays offline, in the old one's place.
                fresh = home.keys.path(use, made[use])
                write_atomically(root_key, fresh.read_bytes())
                fresh.unlink()
    return made


def revoke(home: Home, key: str, from_index: int, reason: str, root_key: Path | None) -> None:
    """Voids what a key signed from that index on. A key that is still in use is replaced."""
    with home.lock("admin"):
        grants = home.grants()
        grant = grants.by_key.get(key)
        if grant is None or grant.role == "root":
            raise BadInput(
                f"No role was granted to a key {key!r}.", "`ledger keys list` has their ids."
            )
        with home.reader() as log:
            if from_index > log.size():
                raise BadInput(f"The log has only {log.size():,} events.", "Give an index in it.")
        stream = home.new_stream(None, "keys", _root(home, root_key))
        if grants.current(grant.role) == grant:
            _grant(home, stream, grant.role)
        stream.add(KeyRevoked(key, reason, from_index))
        home.writer.append(*stream.take())
        home.keys.path(grant.role, grant.verifier).unlink(missing_ok=True)
    service.rebuild(home)  # The runs that the key signed have just become invalid.


def _root(home: Home, root_key: Path | None) -> Signer:
    trust = home.keys.trust()
    path = root_key or home.keys.path("root", trust.roots[-1])
    if not path.is_file():
        cause = f"{path} is not a file." if root_key else "The root key is kept offline."
        raise BadInput(cause, "Give the root key with --root-key FILE.")
    signer = home.keys.load(path, trust.roots[-1].name)
    if signer.verifier.vkey != trust.roots[-1].vkey:
        raise BadInput(f"{path} is not this ledger's root key.")
    return signer


def _generate(home: Home, use: Use) -> Verifier:
    """A new key takes the passphrase that the others have."""
    trust = home.keys.trust()
    _, passphrase = read_key(home.keys.path("log", trust.logs[-1]), home.keys.passphrase)
    return home.keys.generate(trust.origin, use, passphrase)


def _grant(home: Home, stream: Stream, role: GrantedRole) -> Verifier:
    key = _generate(home, role)
    stream.add(KeyGranted(role, key.vkey))
    return key


def _add_to_trust(home: Home, use: Use, root_key: Path | None) -> Verifier:
    """Auditors and witnesses hold these two keys, so they need a new trust file."""
    _root(home, root_key)
    key, lines = _generate(home, use), home.keys.trust_file.read_bytes().rstrip()
    write_atomically(home.keys.trust_file, lines + f"\n{use} {key.vkey}\n".encode())
    return key


def protect(home: Home, new: str | None) -> None:
    """Sets the passphrase of every key in the folder, or with None removes it."""
    with home.lock("admin"):
        keys = {}
        for path in home.keys.files():
            try:
                keys[path] = read_key(path, home.keys.passphrase)[0]
            except BadInput as error:
                try:  # An earlier try may have stopped half way.
                    keys[path] = read_key(path, lambda: new)[0]
                except BadInput:
                    raise error from None
        for path, key in keys.items():
            write_key(path, key, new)


def take_root_offline(home: Home, destination: Path) -> None:
    with home.lock("admin"):
        source = home.keys.path("root", home.keys.trust().roots[-1])
        if not source.exists():
            raise BadInput("The root key is offline already.")
        if destination.exists():
            raise BadInput(f"{destination} exists.", "Give the name of a new file.")
        try:
            write_atomically(destination, source.read_bytes())
        except OSError as error:
            raise BadInput(f"{destination} cannot be written: {error.strerror}.") from None
        source.unlink()
