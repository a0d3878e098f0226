"""Checks a run's streams: bytes, chains, grants and signatures."""

from collections.abc import Iterator, Sequence

from evalledger.ledger.audit.report import Finding, at
from evalledger.ledger.crypto.merkle import leaf_hash
from evalledger.ledger.format.blobs import opens
from evalledger.ledger.format.entry import (
    UNREADABLE,
    Event,
    Stored,
    is_signed_by,
    read_body,
    read_header,
)
from evalledger.ledger.trust import Grants


class Chains:
    """Reads stored events in log order, and keeps those that can be read."""

    def __init__(self, log: str, run: str) -> None:
        self.events: list[Event] = []
        self.findings: list[Finding] = []
        self._run, self._owner = run, (log, run or None)
        self._entries: list[bytes] = []
        # By stream: the next entry's seq, prev and key, and where in `events` the last one is.
        self._tips: dict[str, tuple[int, bytes | None, str, int]] = {}

    def read(self, stored: Stored) -> None:
        index, stream, seq, entry, salt, raw, stored_leaf = stored
        leaf = leaf_hash(entry)
        if leaf != stored_leaf:
            self._flag(stored, "entry_changed", "its entry is not the one hashed into the tree")
        try:
            header = read_header(entry)
        except ValueError as error:
            self._flag(stored, "bad_header", f"its header cannot be read: {error}")
            return
        event = Event(index, header, leaf, None, UNREADABLE)
        if not opens(header.body, salt, raw):
            self._flag(event, "body_changed", "its body is not the one that was signed")
        else:
            try:
                event = Event(index, header, leaf, read_body(header.type, raw), raw)
            except ValueError as error:
                self._flag(event, "bad_body", f"its body cannot be read: {error}")

        if (header.log, header.run, header.stream, header.seq) != (*self._owner, stream, seq):
            self._flag(stored, "misfiled", "it was signed for another log, run or position")
        expected_seq, expected_prev, key, _ = self._tips.get(
            header.stream, (0, None, header.key, 0)
        )
        if header.seq != expected_seq:
            self._flag(event, "chain_broken", f"#{expected_seq} of its stream should stand here")
        elif header.prev != expected_prev:
            self._flag(event, "chain_broken", "it does not follow the entry before it")
        elif header.key != key:
            self._flag(event, "chain_broken", "its stream was begun under another key")
        self._tips[header.stream] = header.seq + 1, leaf, header.key, len(self.events)
        self.events.append(event)
        self._entries.append(entry)

    def check_keys(self, grants: Grants, every_signature: bool) -> None:
        """A stream's last signature commits to every byte before it, so by default only those
        are checked. Once anything is wrong all are, to say exactly where."""
        for event in self.events:
            if objection := grants.objection(event.header, event.idx):
                self._flag(event, "unauthorised", objection)
        lasts = [position for *_, position in self._tips.values()]
        if every_signature or self.findings or any(self._forged(grants, lasts)):
            for event in self._forged(grants, range(len(self.events))):
                self._flag(event, "bad_signature", "its signature is wrong")

    def _forged(self, grants: Grants, positions: Sequence[int]) -> Iterator[Event]:
        for position in positions:
            event = self.events[position]
            verifier = grants.verifier(event.header.key)
            if verifier and not is_signed_by(self._entries[position], verifier):
                yield event

    def _flag(self, event: Event | Stored, code: str, what: str) -> None:
        self.findings.append(at(event, "intact", code, what, self._run))
