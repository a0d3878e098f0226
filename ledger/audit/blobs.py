"""Checks that a run's blobs are exactly those committed to, less any erased in the open."""

from collections.abc import Iterator, Sequence

from evalledger.ledger.audit.report import Finding, at
from evalledger.ledger.evidence import Evidence
from evalledger.ledger.format.blobs import opens, references
from evalledger.ledger.format.entry import UNREADABLE, Event
from evalledger.ledger.format.events import BlobRedacted


def check_blobs(events: Sequence[Event], evidence: Evidence, run: str) -> Iterator[Finding]:
    referrer: dict[bytes, Event] = {}
    trees: set[bytes] = set()
    redacted: set[bytes] = set()
    for event in reversed(events):
        if isinstance(event.body, BlobRedacted):
            redacted.update(event.body.commitments)
        for commitment, is_tree in references(event.raw):
            referrer[commitment] = event
            if is_tree:
                trees.add(commitment)

    def finding(commitment: bytes, code: str, what: str) -> Finding:
        blob = f"blob {commitment.hex()[:16]}"
        if commitment in referrer:
            return at(referrer[commitment], "intact", code, f"its {blob} {what}", run)
        return Finding("intact", code, blob, f"it {what}", run or None)

    present: set[bytes] = set()
    changed: set[bytes] = set()
    for commitment, (salt, data) in evidence.blobs(run):
        if commitment in present:
            yield finding(commitment, "blob_planted", "is stored twice")
        present.add(commitment)
        if not opens(commitment, salt, data):
            changed.add(commitment)
        elif commitment in trees:
            for file, _ in references(data):
                referrer.setdefault(file, referrer[commitment])

    for commitment in sorted(changed):
        yield finding(commitment, "blob_changed", "is not the one that was signed")
    for commitment in sorted(referrer.keys() - present - redacted):
        yield finding(commitment, "blob_missing", "is gone, and no signed redaction says why")
    # What a damaged or erased body or manifest referred to only seems to be a stray.
    if trees <= present - changed and all(event.raw != UNREADABLE for event in events):
        for commitment in sorted(present - referrer.keys()):
            yield finding(commitment, "blob_planted", "belongs to no event")
