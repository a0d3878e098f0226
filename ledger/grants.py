"""Which key may sign what, and where in the log. No producer's clock takes part."""

from collections.abc import Iterable
from typing import NamedTuple

from evalledger.ledger.crypto.keys import Verifier
from evalledger.ledger.format import streams
from evalledger.ledger.format.canonical import Fact
from evalledger.ledger.format.entry import Header, Stored, read_body, read_header
from evalledger.ledger.format.events import TYPES, KeyGranted, KeyRevoked, Role


class Grant(NamedTuple):
    verifier: Verifier
    role: Role
    granted_at: int
    revoked_from: int | None = None

    def holds_at(self, index: int) -> bool:
        return self.granted_at < index and (self.revoked_from is None or index < self.revoked_from)

    @property
    def producer(self) -> str | None:
        """Whose key it is, if not the ledger's own. Such a key is named ORIGIN/ROLE@PRODUCER."""
        return self.verifier.name.rpartition("/")[2].partition("@")[2] or None


class Grants:
    def __init__(self, roots: Iterable[Verifier]) -> None:
        self.by_key = {root.id: Grant(root, "root", granted_at=-1) for root in roots}

    @classmethod
    def unverified(cls, roots: Iterable[Verifier], events: Iterable[Stored]) -> "Grants":
        """For a ledger's owner, to pick keys that an audit will accept. Raises ValueError."""
        grants = cls(roots)
        for event in events:
            grants.apply(read_body(read_header(event.entry).type, event.body), event.idx)
        return grants

    def apply(self, body: Fact | None, index: int) -> None:
        """Takes in an event of a root key. Raises ValueError if it makes no sense."""
        match body:
            case KeyGranted(role=role, vkey=vkey):
                verifier = Verifier.from_vkey(vkey)
                if verifier.id in self.by_key:
                    raise ValueError(f"key {verifier.id} was granted before")
                self.by_key[verifier.id] = Grant(verifier, role, index)
            case KeyRevoked(key=key, from_index=from_index):
                grant = self.by_key.get(key)
                if grant is None or grant.role == "root":
                    raise ValueError(f"key {key} was never granted")
                # A revocation reaches back as far as it says, and is never undone or put off.
                starts = index, from_index, grant.revoked_from
                earliest = min(start for start in starts if start is not None)
                self.by_key[key] = grant._replace(revoked_from=earliest)

    def verifier(self, key: str) -> Verifier | None:
        return grant.verifier if (grant := self.by_key.get(key)) else None

    def producer_of(self, key: str) -> str | None:
        return grant.producer if (grant := self.by_key.get(key)) else None

    def current(self, role: Role) -> Grant | None:
        """The ledger's own key."""
        held = [grant for grant in self.held_by(None) if grant.role == role]
        return held[-1] if held else None

    def held_by(self, producer: str | None) -> list[Grant]:
        return [
            g for g in self.by_key.values() if g.producer == producer and g.revoked_from is None
        ]

    def objection(self, header: Header, index: int) -> str | None:
        """Why the header's key may not sign it at this index, if it may not."""
        grant = self.by_key.get(header.key)
        if grant is None or index <= grant.granted_at:
            return f"key {header.key} had been granted no role"
        if not grant.holds_at(index):
            return f"key {header.key} is revoked from event {grant.revoked_from} on"
        known = TYPES.get(header.type)
        if known and grant.role not in known.roles:
            return f"a {grant.role} key may not sign {header.type}"
        if streams.ROLE_OF_KIND.get(streams.kind(header.stream), grant.role) != grant.role:
            return f"a {grant.role} key may not write stream {header.stream}"
        return None
