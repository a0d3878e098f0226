"""Holds a log to what an auditor has seen of it before, to catch a fork or a rollback."""

from collections.abc import Iterable

from evalledger.ledger.audit import tree
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.crypto.note import Checkpoint
from evalledger.ledger.evidence import Evidence
from evalledger.ledger.format.canonical import Digest, Fact


class Seen(Fact, frozen=True):
    """All of it lies on one history."""

    note: str
    """The largest checkpoint as it was signed, which is the proof if the log later forks."""
    roots: dict[int, Digest]
    """By tree size."""
    closes: dict[str, Digest] = {}  # noqa: RUF012 (msgspec copies it)
    """The leaf hash of each run's `run.closed`."""

    home: str = ""
    """Where one's own ledger lay."""

    @property
    def size(self) -> int:
        return max(self.roots)


def _finding(code: str, what: str) -> Finding:
    return Finding("intact", code, "the log", what)


def against_live_log(seen: Seen, checkpoint: Checkpoint, log: Evidence) -> Finding | None:
    """The log itself can always prove its past, and never shrinks."""
    if checkpoint.size < seen.size:
        what = f"it was rolled back: it has {checkpoint.size:,} events, and had {seen.size:,}"
        return _finding("rolled_back", what)
    if tree.earlier_root(seen.size, checkpoint, log) != seen.roots[seen.size]:
        return forked(seen.size)
    return None


def forked(size: int) -> Finding:
    return _finding("forked", f"it forked: its first {size:,} events are not those seen before")


def against_excerpt(
    seen: Seen | None,
    evidence: Evidence,
    sizes: Iterable[int],
    closes: dict[str, bytes],
    report: Report,
) -> Seen | None:
    """A bundle proves only the earlier `sizes` that it lists, and may be older than the last.

    Returns what to remember, or None if it cannot be tied to what was seen.
    """
    checkpoint = report.checkpoint
    if checkpoint is None:
        return None
    known = seen.roots if seen else {}
    found = {size: tree.earlier_root(size, checkpoint, evidence) for size in {*sizes, *known}}
    roots = {size: root for size, root in found.items() if root} | {
        checkpoint.size: checkpoint.root
    }
    if seen is None:
        return Seen(report.note, roots, closes)

    if differing := [size for size in roots if roots[size] != known.get(size, roots[size])]:
        report.contradictions.append(forked(min(differing)))
    elif reclosed := [run for run, leaf in closes.items() if seen.closes.get(run, leaf) != leaf]:
        what = f"it forked: run {reclosed[0]} was closed differently in a file verified before"
        report.contradictions.append(_finding("forked", what))
    elif seen.size in roots:
        return Seen(report.note, known | roots, seen.closes | closes)
    elif checkpoint.size in known:
        report.notices.append(
            f"this is an older view: you have seen the log at {seen.size:,} events"
        )
        return Seen(seen.note, known | roots, seen.closes | closes)
    else:
        what = (
            f"you saw it at {seen.size:,} events, and nothing ties this checkpoint, at "
            f"{checkpoint.size:,}, to that one. It may have forked or been rolled back. "
            f"Its publisher can show otherwise with `ledger export --since {seen.size}`"
        )
        report.gaps.append(_finding("unlinked", what))
    return None
