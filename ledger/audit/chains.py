"""Checks a run's streams: bytes, chains, grants and signatures."""

from collections.abc import Iterator, Sequence

from evalledger.ledger.audit.report import Finding, at
from evalledger.ledger.crypto.merkle import leaf_hash
from evalledger.ledger.format.blobs import opens
from evalledger.ledger.format.entry import Event, Stored, is_signed_by, read_body, read_header
from evalledger.ledger.trust import Grants


class Chains:
    """Reads stored events in log order, and keeps those that can be read."""

    def __init__(self, log: str, run: str) -> None:
        self.events: list[Event] = []
        self.findings: list[Finding] = []
        self._log, self._run = log, run
        self._entries: list[bytes] = []
        self._last: dict[str, int] = {}

    def read(self, stored: Stored) -> None:
        leaf = leaf_hash(stored.entry)
        if leaf != stored.leaf:
            self._flag(stored, "entry_changed", "its entry is not the one hashed into the tree")
        try:
            header = read_header(stored.entry)
        except ValueError as error:
            self._flag(stored, "bad_header", f"its header cannot be read: {error}")
            return
        body = None
        if not opens(header.body, stored.salt, stored.body):
            self._flag(stored, "body_changed", "its body is not the one that was signed")
        else:
            try:
                body = read_body(header.type, stored.body)
            except ValueError as error:
                self._flag(stored, "bad_body", f"its body cannot be read: {error}")
        event = Event(stored.idx, header, leaf, body, stored.body)

        filed = self._log, self._run, stored.stream, stored.seq
        if (header.log, header.run or "", header.stream, header.seq) != filed:
            self._flag(stored, "misfiled", "it was signed for another log, run or position")
        self._check_link(event)
        self._last[header.stream] = len(self.events)
        self.events.append(event)
        self._entries.append(stored.entry)

    def _check_link(self, event: Event) -> None:
        header = event.header
        position = self._last.get(header.stream)
        before = None if position is None else self.events[position]
        expected = before.header.seq + 1 if before else 0
        if header.seq != expected:
            self._flag(event, "chain_broken", f"#{expected} of its stream should stand here")
        elif header.prev != (before.leaf if before else None):
            self._flag(event, "chain_broken", "it does not follow the entry before it")
        elif before and header.key != before.header.key:
            self._flag(event, "chain_broken", "its stream was begun under another key")

    def check_keys(self, grants: Grants, every_signature: bool) -> None:
        """A stream's last signature commits to every byte before it, so by default only those
        are checked. Once anything is wrong all are, to say exactly where."""
        for event in self.events:
            if objection := grants.objection(event.header, event.idx):
                self._flag(event, "unauthorised", objection)
        if every_signature or self.findings or any(self._forged(grants, [*self._last.values()])):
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
