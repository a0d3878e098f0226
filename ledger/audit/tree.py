"""Checks entries against a signed checkpoint."""

from collections.abc import Iterator, Sequence

from evalledger.ledger.audit.report import Finding, at
from evalledger.ledger.crypto import merkle
from evalledger.ledger.crypto.note import Checkpoint
from evalledger.ledger.evidence import Evidence, WholeLog
from evalledger.ledger.format.entry import Event


def _at_index(index: int, code: str, what: str) -> Finding:
    return Finding("intact", code, f"event {index}", what, idx=index)


def check_size(log: WholeLog, checkpoint: Checkpoint) -> Iterator[Finding]:
    size = log.size()
    if size < checkpoint.size:
        yield _at_index(size, "missing", f"it is gone: the checkpoint has {checkpoint.size} events")
    elif size > checkpoint.size:
        yield _at_index(size - 1, "not_in_tree", "it lies beyond the signed checkpoint")


class Inclusion:
    """Proves events into a checkpoint as they pass: many inclusion proofs at once."""

    def __init__(self, evidence: Evidence, checkpoint: Checkpoint) -> None:
        self._evidence, self._checkpoint = evidence, checkpoint
        self._frontier = merkle.Frontier()
        self._in_order = True

    def add(self, event: Event) -> None:
        if not self._frontier.size <= event.idx < self._checkpoint.size:
            self._in_order = False
            return
        if event.idx > self._frontier.size:
            self._frontier.skip_to(event.idx, self._evidence.hashes)
        self._frontier.append(event.leaf)

    def check(self, run: str) -> Iterator[Finding]:
        _, size, root = self._checkpoint
        self._frontier.skip_to(size, self._evidence.hashes)
        if self._in_order and self._frontier.root() == root:
            return
        for event in self._evidence.events(run):
            proof = merkle.prove_inclusion(event.idx, size, self._evidence.hashes)
            if not all(proof):
                break  # A bundle has no proofs of single events.
            leaf = merkle.leaf_hash(event.entry)
            if not merkle.check_inclusion(leaf, event.idx, size, proof, root):
                what = "the signed tree does not hold it here: it, or a neighbour, was moved"
                yield at(event, "intact", "not_in_tree", what, run)
                return
        what = "the events, with the hashes between them, do not lead to its root"
        yield Finding("intact", "not_in_tree", "the checkpoint", what)


def check_whole(log: WholeLog, checkpoint: Checkpoint) -> Iterator[Finding]:
    """Recomputes the tree from every entry. All hashes after a fault differ, so it stops there."""
    frontier = merkle.Frontier()
    for index, entry, stored_hashes in log.entries():
        if index != frontier.size:
            if index < 0:
                yield _at_index(index, "not_in_tree", "it lies before the start of the log")
            else:
                yield _at_index(frontier.size, "missing", "it is gone")
            return
        if frontier.append(merkle.leaf_hash(entry)) != stored_hashes:
            what = "the tree hashes stored with it do not follow from the entries up to it"
            yield _at_index(index, "not_in_tree", what)
            return
    if frontier.size == checkpoint.size and frontier.root() != checkpoint.root:
        yield Finding("intact", "not_in_tree", "the checkpoint", "the entries have another root")


def earlier_root(size: int, checkpoint: Checkpoint, evidence: Evidence) -> bytes | None:
    """The root that the checkpoint's tree had at an earlier size, if the evidence proves one."""
    if size == checkpoint.size:
        return checkpoint.root
    if not 0 < size < checkpoint.size:
        return None
    root = merkle.root_at(size, evidence.hashes)
    proof = merkle.prove_consistency(size, checkpoint.size, evidence.hashes)
    proved = merkle.check_consistency(size, root, checkpoint.size, proof, checkpoint.root)
    return root if proved else None


def extends(checkpoint: Checkpoint, earlier: Checkpoint, evidence: Evidence) -> bool:
    return earlier_root(earlier.size, checkpoint, evidence) == earlier.root


def check_filed(log: WholeLog, runs: Sequence[str], owner: str | None = None) -> Iterator[Finding]:
    """Finds an entry, of any run or of one, that the audits of these runs would not come across."""
    filed = {event.idx for run in runs for event in log.events(run)}
    mark = b"" if owner is None else b'"run":"%b"' % owner.encode()
    for index, entry, _ in log.entries():
        if index not in filed and mark in entry:
            yield _at_index(index, "misfiled", "it is not filed under its run")
            return
