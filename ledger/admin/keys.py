"""Rotating, revoking and protecting keys."""

from collections.abc import Sequence
from pathlib import Path

from evalledger.ledger import service
from evalledger.ledger.crypto.keys import Signer, Verifier
from evalledger.ledger.durable import write_atomically
from evalledger.ledger.errors import BadInput
from evalledger.ledger.evidence import LOG
from evalledger.ledger.format.entry import read_header
from evalledger.ledger.format.events import GrantedRole, KeyGranted, KeyRevoked
from evalledger.ledger.home import Home, root_passphrase
from evalledger.ledger.keyring import Use, read_key, write_key
from evalledger.ledger.recorder import Stream


def rotate(home: Home, uses: Sequence[Use], root_key: Path | None) -> dict[Use, Verifier]:
    """The old keys stay good for what they have signed. A run that holds one stops, resumably."""
    made: dict[Use, Verifier] = {}
    with home.lock("admin"):
        for use in dict.fromkeys(uses):
            root, protection = root_signer(home, root_key)
            writer = home.writer  # It refuses a halted ledger before anything changes.
            if use == "log" or use == "root":
                made[use] = _add_to_trust(home, use)
                # A new writer knows the new key. Its signing the head anew tells live ones.
                del home.writer
                home.writer.append([], {})
            else:
                stream, old = home.new_stream(None, "keys", root), home.grants().current(use)
                made[use] = _grant(home, stream, use)
                if old:
                    stream.add(KeyRevoked(old.verifier.id, "rotated"))
                writer.append(*stream.take())
            fresh = home.keys.path(use, made[use])
            if use == "root" and root_key:  # It stays offline, as well protected as the old one.
                write_key(root_key, read_key(fresh, home.keys.passphrase)[0], protection)
                fresh.unlink()
            for path in set(home.keys.files(use)) - {fresh}:
                path.unlink()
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
            for event in log.events(LOG):
                # Every run's audit reads the log's own events, so voiding one would void them all.
                if event.idx >= from_index and read_header(event.entry).key == key:
                    cause = f"Key {key} signed event {event.idx}, which explains a restore."
                    raise BadInput(cause, f"Revoke it from {event.idx + 1}.")
        stream = home.new_stream(None, "keys", root_signer(home, root_key)[0])
        if grants.current(grant.role) == grant:
            _grant(home, stream, grant.role)
        stream.add(KeyRevoked(key, reason, from_index))
        home.writer.append(*stream.take())
        home.keys.path(grant.role, grant.verifier).unlink(missing_ok=True)
    service.rebuild(home)  # The runs that the key signed have just become invalid.


def root_signer(home: Home, root_key: Path | None) -> tuple[Signer, str | None]:
    """With the passphrase that it took. Offline, that may not be the other keys'."""
    public = home.keys.trust().roots[-1]
    path = root_key or home.keys.path("root", public)
    if not path.is_file():
        cause = f"{path} is not a file." if root_key else "The root key is kept offline."
        raise BadInput(cause, "Give the root key with --root-key FILE.")
    key, passphrase = read_key(path, root_passphrase if root_key else home.keys.passphrase)
    signer = Signer(public.name, key.private_bytes_raw())
    if signer.verifier.vkey != public.vkey:
        raise BadInput(f"{path} is not this ledger's root key.")
    return signer, passphrase


def _generate(home: Home, use: Use) -> Verifier:
    """A new key takes the passphrase that the others have."""
    trust = home.keys.trust()
    _, passphrase = read_key(home.keys.path("log", trust.logs[-1]), home.keys.passphrase)
    return home.keys.generate(trust.origin, use, passphrase)


def _grant(home: Home, stream: Stream, role: GrantedRole) -> Verifier:
    key = _generate(home, role)
    stream.add(KeyGranted(role, key.vkey))
    return key


def _add_to_trust(home: Home, use: Use) -> Verifier:
    """Auditors and witnesses hold these two keys, so they need a new trust file."""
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
