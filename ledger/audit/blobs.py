"""Checks that a run's blobs are those committed to, less any erased or withheld in the open."""

from binascii import a2b_base64
from collections.abc import Iterator

from evalledger.ledger.audit.report import Finding
from evalledger.ledger.evidence import Evidence
from evalledger.ledger.format.blobs import REFERENCE, opens, references
from evalledger.ledger.format.entry import UNREADABLE, Event
from evalledger.ledger.format.events import BlobRedacted
from evalledger.ledger.format.parts import Part, part_of


class Blobs:
    """Holds a commitment and an index for each blob, and never more than one blob's bytes."""

    def __init__(self, evidence: Evidence, run: str) -> None:
        self.withheld_parts: set[Part] = set()
        self._evidence, self._run, self._withheld = evidence, run, evidence.withheld()
        self._referrer: dict[bytes, int] = {}
        self._trees: set[bytes] = set()
        self._redacted: set[bytes] = set()
        self._all_known = True

    def note(self, event: Event) -> None:
        for kind, text in REFERENCE.findall(event.raw):
            self._referrer.setdefault(commitment := a2b_base64(text), event.idx)
            if kind == b"tree":
                self._trees.add(commitment)
            if commitment in self._withheld:
                self.withheld_parts.add(part_of(event))
        if type(event.body) is BlobRedacted:
            self._redacted.update(event.body.commitments)
        elif event.raw is UNREADABLE:
            self._all_known = False

    def check(self) -> Iterator[Finding]:
        referrer, present = self._referrer, set()
        for commitment, (salt, data) in self._evidence.blobs(self._run):
            if commitment in present:
                yield self._finding(commitment, "blob_planted", "is stored twice")
            present.add(commitment)
            if not opens(commitment, salt, data):
                self._all_known = False
                yield self._finding(commitment, "blob_changed", "is not the one that was signed")
            elif commitment in self._trees:
                for file, _ in references(data):
                    referrer.setdefault(file, referrer[commitment])
                    if file in self._withheld:
                        self.withheld_parts.add("workspaces")

        for commitment in referrer:
            if not (
                commitment in present
                or commitment in self._redacted
                or commitment in self._withheld
            ):
                self._all_known = False
                what = "is gone, and no signed redaction or withholding says why"
                yield self._finding(commitment, "blob_missing", what)
        # What a damaged body or manifest referred to only seems to be a stray.
        if self._all_known:
            for commitment in sorted(c for c in present if c not in referrer):
                yield self._finding(commitment, "blob_planted", "belongs to no event")

    def _finding(self, commitment: bytes, code: str, what: str) -> Finding:
        blob, index = f"blob {commitment.hex()[:16]}", self._referrer.get(commitment)
        if index is None:
            return Finding("intact", code, blob, f"it {what}", self._run or None)
        return Finding("intact", code, f"event {index}", f"its {blob} {what}", self._run, index)
