"""Checks cosignatures: that others saw this history, so that it cannot be rewritten unseen."""

from collections.abc import Iterator

from evalledger.ledger.audit import tree
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.crypto.keys import Verifier
from evalledger.ledger.crypto.note import Checkpoint, open_checkpoint, open_note
from evalledger.ledger.evidence import Evidence
from evalledger.ledger.trust import Trust


def _open(
    note: bytes, trust: Trust, latest: Checkpoint, evidence: Evidence
) -> tuple[Checkpoint, list[Verifier]]:
    checkpoint = open_checkpoint(note, trust.logs)
    if not tree.extends(latest, checkpoint, evidence):
        raise ValueError(f"the log does not extend the {checkpoint.size:,} events that it covers")
    return checkpoint, open_note(note, trust.witness_keys)[1]


def check_handed_out(evidence: Evidence, trust: Trust, latest: Checkpoint) -> Iterator[Finding]:
    for note in evidence.handed_out():
        try:
            _open(note, trust, latest, evidence)
        except ValueError as error:
            yield Finding("intact", "bad_checkpoint", "an earlier checkpoint", str(error))


def check_quorum(evidence: Evidence, trust: Trust, last_index: int, report: Report) -> None:
    if report.checkpoint is None:
        return
    most: list[Verifier] = []
    for note in evidence.handed_out():
        try:
            checkpoint, cosigners = _open(note, trust, report.checkpoint, evidence)
        except ValueError as error:
            finding = Finding("witnessed", "bad_cosignature", "a cosigned checkpoint", str(error))
            report.contradictions.append(finding)
            return
        if checkpoint.size <= last_index:
            break
        if trust.has_quorum(cosigners):
            return
        most = max(most, cosigners, key=len)
    report.gaps.append(no_quorum(most, trust))


def no_quorum(cosigners: list[Verifier], trust: Trust) -> Finding:
    tally = f"{len(set(cosigners))} of your {len(trust.witnesses)} witnesses cosigned it"
    return Finding("witnessed", "no_quorum", "the checkpoint", f"{tally}, which is not the quorum")
