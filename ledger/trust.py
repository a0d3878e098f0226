"""Whom an auditor trusts: two keys from a trust file, and the roles that the root key grants."""

from typing import NamedTuple

from evalledger.ledger.crypto.keys import Verifier
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format import streams
from evalledger.ledger.format.entry import Event, Header
from evalledger.ledger.format.events import TYPES, KeyGranted, KeyRevoked, Role


class Trust(NamedTuple):
    log: Verifier
    """Signs checkpoints and nothing else. Its name is the log's origin."""
    root: Verifier

    def text(self) -> str:
        return f"log {self.log.vkey}\nroot {self.root.vkey}\n"

    @classmethod
    def parse(cls, text: str, source: str) -> "Trust":
        fix = "A trust file has one line `log VKEY` and one line `root VKEY`."
        keys: dict[str, Verifier] = {}
        for number, line in enumerate(text.splitlines(), 1):
            match line.split():
                case []:
                    pass
                case [comment, *_] if comment.startswith("#"):
                    pass
                case ["log" | "root" as use, vkey] if use not in keys:
                    try:
                        keys[use] = Verifier.from_vkey(vkey)
                    except ValueError as error:
                        raise BadInput(f"{source}, line {number}: {error}.", fix) from None
                case _:
                    raise BadInput(f"{source}, line {number} is not expected.", fix)
        if missing := [use for use in cls._fields if use not in keys]:
            raise BadInput(f"{source} has no {missing[0]} key.", fix)
        return cls(**keys)


class Grant(NamedTuple):
    verifier: Verifier
    role: Role
    granted_at: int
    revoked_from: int | None = None


class Grants:
    """Which key may sign what, and where in the log. No producer's clock takes part."""

    def __init__(self, root: Verifier) -> None:
        self._grants = {root.id: Grant(root, "root", granted_at=-1)}

    def apply(self, event: Event) -> None:
        """Takes in a verified event of the root key. Raises ValueError if it makes no sense."""
        match event.body:
            case KeyGranted(role=role, vkey=vkey):
                verifier = Verifier.from_vkey(vkey)
                if verifier.id in self._grants:
                    raise ValueError(f"key {verifier.id} was granted before")
                self._grants[verifier.id] = Grant(verifier, role, event.idx)
            case KeyRevoked(key=key, from_index=index):
                if key not in self._grants:
                    raise ValueError(f"key {key} was never granted")
                grant = self._grants[key]
                # A later revocation can only reach further back.
                if grant.revoked_from is None or index < grant.revoked_from:
                    self._grants[key] = grant._replace(revoked_from=index)

    def verifier(self, key: str) -> Verifier | None:
        return grant.verifier if (grant := self._grants.get(key)) else None

    def objection(self, header: Header, index: int) -> str | None:
        """Why the header's key may not sign it at this index, if it may not."""
        grant = self._grants.get(header.key)
        if grant is None or index <= grant.granted_at:
            return f"key {header.key} had been granted no role"
        if grant.revoked_from is not None and index >= grant.revoked_from:
            return f"key {header.key} is revoked from event {grant.revoked_from} on"
        known = TYPES.get(header.type)
        if known and grant.role not in known.roles:
            return f"a {grant.role} key may not sign {header.type}"
        if streams.ROLE_OF_KIND.get(streams.kind(header.stream), grant.role) != grant.role:
            return f"a {grant.role} key may not write stream {header.stream}"
        return None
