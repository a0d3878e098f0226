"""Which of a run's blobs an export leaves out."""

from collections.abc import Collection, Iterable

from evalledger.ledger.evidence import Evidence
from evalledger.ledger.format.blobs import references
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.events import JudgeRequested, Withholdable
from evalledger.ledger.format.parts import Part, part_of
from evalledger.ledger.format.plan import Plan


def hidden_parts(plan: Plan, public_suites: Collection[str]) -> set[Withholdable]:
    """Where a task's hidden material shows: checks quote it, and a script plays its solution."""
    if plan.suite.name in public_suites:
        return set()
    return {"evidence", "transcripts", "workspaces"} if plan.model.scripted else {"evidence"}


def blobs_of(events: Iterable[Event], evidence: Evidence, run: str) -> set[bytes]:
    """All that these events refer to, the files of their workspaces included."""
    direct = {reference for event in events for reference in references(event.raw)}
    manifests = evidence.blobs(run, {commitment for commitment, is_tree in direct if is_tree})
    files = {file for _, manifest in manifests for file, _ in references(manifest.data)}
    return files | {commitment for commitment, _ in direct}


def withheld(
    events: Collection[Event], parts: Collection[Part], evidence: Evidence, run: str
) -> set[bytes]:
    hidden = (event for event in events if _is_hidden(event, parts))
    return blobs_of(hidden, evidence, run) - shown(events, parts, evidence, run)


def shown(
    events: Iterable[Event], parts: Collection[Part], evidence: Evidence, run: str
) -> set[bytes]:
    """A blob that is also part of something shown is shown: the same bytes hide nothing."""
    return blobs_of((event for event in events if not _is_hidden(event, parts)), evidence, run)


def _is_hidden(event: Event, parts: Collection[Part]) -> bool:
    # The judge's packet holds the prompt and the submission, beside the checks' evidence.
    is_packet = isinstance(event.body, JudgeRequested)
    return part_of(event) in parts or (is_packet and "workspaces" in parts)
