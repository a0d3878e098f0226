"""A receipt on its own: a DSSE envelope, with proof of its key's role and its place in the log."""

from collections.abc import Iterator
from typing import Any

import msgspec

from evalledger.ledger.audit.chains import Chains
from evalledger.ledger.audit.report import Finding, Report, at
from evalledger.ledger.bundle import layout
from evalledger.ledger.crypto import merkle
from evalledger.ledger.crypto.dsse import Envelope, Signature, is_sealed_by
from evalledger.ledger.crypto.note import Checkpoint
from evalledger.ledger.crypto.proof_file import Proof
from evalledger.ledger.evidence import LOG, Evidence
from evalledger.ledger.format import canonical
from evalledger.ledger.format.blobs import opens
from evalledger.ledger.format.canonical import Count, Fact
from evalledger.ledger.format.entry import Stored, is_signed_by, log_id, read_body, read_header
from evalledger.ledger.format.events import ReceiptIssued
from evalledger.ledger.grants import Grants
from evalledger.ledger.projections.receipts import PAYLOAD_TYPE
from evalledger.ledger.trust import Trust


class _Proved(Fact, frozen=True):
    proof: str
    """A C2SP tlog-proof."""
    entry: bytes
    salt: bytes
    body: bytes | None = None
    """Left out for the receipt's own event, whose body is the envelope with its kind."""


class _InLog(Fact, frozen=True):
    format: Count
    keys: str
    kind: str
    grants: tuple[_Proved, ...]
    receipt: _Proved


class ReceiptFile(Fact, frozen=True, rename="camel"):
    """DSSE tools read it as an envelope, and pass over `log`."""

    payload_type: str
    payload: bytes
    signatures: tuple[Signature, ...]
    log: _InLog

    @property
    def envelope(self) -> Envelope:
        return Envelope(self.payload_type, self.payload, self.signatures)

    @property
    def note(self) -> str:
        return Proof.parse(self.log.receipt.proof).note

    @property
    def statement(self) -> Any:
        """None for one too large to show."""
        return msgspec.json.decode(self.payload) if canonical.is_modest(self.payload) else None


read = canonical.Reader(ReceiptFile)


def write(event: Stored, evidence: Evidence, trust: Trust, prover: merkle.Prover) -> bytes:
    issued = read_body("receipt.issued", event.body)
    assert isinstance(issued, ReceiptIssued)
    note = evidence.checkpoint().decode()

    def proved(stored: Stored, body: bytes | None) -> _Proved:
        hashes = prover.inclusion(stored.idx)
        return _Proved(Proof(stored.idx, hashes, note).text(), stored.entry, stored.salt, body)

    grants = tuple(proved(stored, stored.body) for stored in evidence.events(LOG))
    in_log = _InLog(layout.FORMAT, trust.key_lines(), issued.kind, grants, proved(event, None))
    envelope = issued.envelope
    return canonical.encode(
        ReceiptFile(envelope.payload_type, envelope.payload, envelope.signatures, in_log)
    )


def check(
    file: ReceiptFile, trust: Trust, checkpoint: Checkpoint, report: Report
) -> Iterator[Finding]:
    """Raises ValueError for a part that cannot be read."""
    body = canonical.encode({"envelope": file.envelope, "kind": file.log.kind})
    events = []
    for part in (*file.log.grants, file.log.receipt):
        proof, header = Proof.parse(part.proof), read_header(part.entry)
        leaf = merkle.leaf_hash(part.entry)
        own_body = body if part is file.log.receipt else part.body or b""
        events.append(
            Stored(proof.idx, header.stream, header.seq, part.entry, part.salt, own_body, leaf)
        )
        placed = merkle.check_inclusion(
            leaf, proof.idx, checkpoint.size, proof.hashes, checkpoint.root
        )
        if not placed or proof.note != file.note:
            yield at(events[-1], "intact", "not_in_tree", "its proof does not hold", LOG)
    *key_events, issued = events
    report.events = len(events)

    grants = Grants(trust.roots)
    chains = Chains(log_id(trust.origin), LOG, grants)
    for stored in key_events:
        if event := chains.read(stored):
            grants.apply(event.body, event.idx)
            report.note_restore(event)
    chains.check_ends()
    yield from chains.findings

    header = read_header(issued.entry)
    report.runs.append(run := header.run or LOG)
    issuer = grants.verifier(header.key)
    objection = grants.objection(header, issued.idx)
    for wrong, what in [
        (objection, objection),
        (issuer and not is_signed_by(issued.entry, issuer), "its signature is wrong"),
        (issuer and not is_sealed_by(file.envelope, issuer), "the receipt's signature is wrong"),
        (not opens(header.body, issued.salt, body), "the receipt is not the one that was logged"),
        ((header.log, header.type) != (log_id(trust.origin), "receipt.issued"), "it is no receipt"),
        (file.payload_type != PAYLOAD_TYPE or file.log.receipt.body, "it is no receipt"),
    ]:
        if wrong:
            yield at(issued, "intact", "bad_receipt", str(what), run)
