"""Checks entries against a signed checkpoint."""

from collections.abc import Iterator, Sequence

from evalledger.ledger.audit.report import Finding, at
from evalledger.ledger.crypto import merkle
from evalledger.ledger.crypto.note import Checkpoint
from evalledger.ledger.evidence import Evidence, WholeLog
from evalledger.ledger.format.entry import Event


def _at_index(index: int, code: str, what: str) -> Finding:
    return Finding("intact", code, f"event {index}", what, idx=index)


def check_size(evidence: Evidence, checkpoint: Checkpoint) -> Iterator[Finding]:
    size = evidence.size()
    if size < checkpoint.size:
        yield _at_index(size, "missing", f"it is gone: the checkpoint has {checkpoint.size} events")
    elif size > checkpoint.size:
        yield _at_index(size - 1, "not_in_tree", "it lies beyond the signed checkpoint")


def check_included(
    events: Sequence[Event], evidence: Evidence, checkpoint: Checkpoint
) -> Iterator[Finding]:
    """Proves some events into the checkpoint, reading no others."""
    _, size, root = checkpoint
    leaves = [(event.idx, event.leaf) for event in events]
    in_range = all(0 <= index < size for index, _ in leaves)
    if in_range and merkle.root_with(leaves, size, evidence.hashes) == root:
        return
    for event in events:
        proof = merkle.prove_inclusion(event.idx, size, evidence.hashes)
        if not merkle.check_inclusion(event.leaf, event.idx, size, proof, root):
            what = "the signed tree does not hold it here: it, or a neighbour, was moved or removed"
            yield at(event, "intact", "not_in_tree", what, event.header.run or "")
            return
    what = "the stored tree does not lead to its root"
    yield Finding("intact", "not_in_tree", "the checkpoint", what)


def check_whole(log: WholeLog, checkpoint: Checkpoint) -> Iterator[Finding]:
    """Recomputes the tree from every entry. All hashes after a fault differ, so it stops there."""
    frontier = merkle.Frontier()
    for index, entry, stored_hashes in log.entries():
        if index < 0:
            yield _at_index(index, "not_in_tree", "it lies before the start of the log")
            return
        if index != frontier.size:
            yield _at_index(frontier.size, "missing", "it is gone")
            return
        if frontier.append(merkle.leaf_hash(entry)) != stored_hashes:
            what = "the tree hashes stored with it do not follow from the entries up to it"
            yield _at_index(index, "not_in_tree", what)
            return
    if frontier.size == checkpoint.size and frontier.root() != checkpoint.root:
        yield Finding("intact", "not_in_tree", "the checkpoint", "the entries have another root")


def extends(checkpoint: Checkpoint, earlier: Checkpoint, evidence: Evidence) -> bool:
    if not 0 < earlier.size <= checkpoint.size:
        return False
    proof = merkle.prove_consistency(earlier.size, checkpoint.size, evidence.hashes)
    return merkle.check_consistency(
        earlier.size, earlier.root, checkpoint.size, proof, checkpoint.root
    )
