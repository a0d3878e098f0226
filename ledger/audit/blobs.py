"""Checks that every blob is the one committed to, or was erased in the open."""

from collections.abc import Sequence

from evalledger.ledger.audit.report import Finding, at
from evalledger.ledger.evidence import Evidence
from evalledger.ledger.format.blobs import opens, references
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.events import BlobRedacted


def check_blobs(
    events: Sequence[Event], evidence: Evidence, run: str
) -> tuple[list[Finding], set[bytes]]:
    """Returns what is wrong, and the commitments that the events refer to."""
    redacted = {
        commitment
        for event in events
        if isinstance(event.body, BlobRedacted)
        for commitment in event.body.commitments
    }
    findings: list[Finding] = []
    referrer: dict[bytes, Event] = {}
    trees: set[bytes] = set()

    def flag(commitment: bytes, code: str, what: str) -> None:
        blob = f"its blob {commitment.hex()[:16]}"
        findings.append(at(referrer[commitment], "intact", code, f"{blob} {what}", run))

    sources = [(event, event.raw) for event in events]
    while sources:
        unread = set()
        for event, source in sources:
            for commitment, is_tree in references(source):
                if commitment not in referrer or (is_tree and commitment not in trees):
                    referrer.setdefault(commitment, event)
                    unread.add(commitment)
                    if is_tree:
                        trees.add(commitment)
        sources = []
        for commitment, (salt, data) in evidence.blobs(list(unread)):
            unread.discard(commitment)
            if not opens(commitment, salt, data):
                flag(commitment, "blob_changed", "is not the one that was signed")
            elif commitment in trees:
                sources.append((referrer[commitment], data))
        for commitment in sorted(unread - redacted):
            flag(commitment, "blob_missing", "is gone, and no signed redaction says why")
    return findings, set(referrer)
