"""Checks a run's streams, an event at a time: bytes, chains, grants and signatures."""

from collections.abc import Iterable
from contextlib import suppress

from evalledger.ledger.audit.report import Finding, at
from evalledger.ledger.crypto.merkle import leaf_hash
from evalledger.ledger.format.blobs import opens
from evalledger.ledger.format.entry import (
    UNREADABLE,
    Event,
    Header,
    Stored,
    is_signed_by,
    read_body,
    read_header,
)
from evalledger.ledger.grants import Grants

MAX_FINDINGS = 100


class Chains:
    def __init__(self, log: str, run: str, grants: Grants) -> None:
        self.findings: list[Finding] = []
        self._run, self._owner, self._grants = run, (log, run or None), grants
        self._tips: dict[str, tuple[Event, Stored]] = {}
        # A stream has one key, so what it may sign is settled once for each type.
        self._allowed: set[tuple[str, str]] = set()

    def read(self, stored: Stored, header: Header | None = None) -> Event | None:
        """Takes events in log order. None if this one is too damaged to read.

        `header` is its entry's, where that has been read already.
        """
        index, stream, seq, entry, salt, raw, stored_leaf = stored
        leaf = leaf_hash(entry)
        if leaf != stored_leaf:
            self._flag(stored, "entry_changed", "its entry is not the one hashed into the tree")
        try:
            header = header or read_header(entry)
        except ValueError as error:
            self._flag(stored, "bad_header", f"its header cannot be read: {error}")
            return None
        try:
            if not opens(header.body, salt, raw):
                raise ValueError("it is not the one that was signed")
            event = Event(index, header, leaf, read_body(header.type, raw), raw)
        except ValueError as error:
            event = Event(index, header, leaf, None, UNREADABLE)
            self._flag(event, "body_changed", f"its body {str(error).removeprefix('it ')}")

        if (header.log, header.run) != self._owner or header.stream != stream or header.seq != seq:
            self._flag(stored, "misfiled", "it was signed for another log, run or position")
        tip = self._tips.get(stream)
        before = tip[0] if tip else None
        if header.seq != (expected := before.header.seq + 1 if before else 0):
            self._flag(event, "chain_broken", f"#{expected} of its stream should stand here")
        elif header.prev != (before.leaf if before else None):
            self._flag(event, "chain_broken", "it does not follow the entry before it")
        elif before and header.key != before.header.key:
            self._flag(event, "chain_broken", "its stream was begun under another key")
        if (stream, header.type) not in self._allowed:
            self._allowed.add((stream, header.type))
            self._check_grant(event)
        self._tips[stream] = event, stored
        return event

    def check_ends(self) -> None:
        """A stream's last signature commits to every byte before it, and a key that was still
        good at the stream's end was good throughout."""
        for event, _ in self._tips.values():
            self._check_grant(event)
        self.check_signatures(stored for _, stored in self._tips.values())

    def check_signatures(self, events: Iterable[Stored]) -> None:
        for stored in events:
            with suppress(ValueError):  # An unreadable header has been reported.
                verifier = self._grants.verifier(read_header(stored.entry).key)
                if verifier and not is_signed_by(stored.entry, verifier):
                    self._flag(stored, "bad_signature", "its signature is wrong")

    def _check_grant(self, event: Event) -> None:
        if objection := self._grants.objection(event.header, event.idx):
            self._flag(event, "unauthorised", objection)

    def _flag(self, event: Event | Stored, code: str, what: str) -> None:
        if len(self.findings) < MAX_FINDINGS:
            finding = at(event, "intact", code, what, self._run)
            if finding not in self.findings:
                self.findings.append(finding)
