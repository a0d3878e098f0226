"""Which of a run's blobs an export leaves out."""

from collections.abc import Collection, Iterable
from itertools import filterfalse

from evalledger.ledger.evidence import Evidence
from evalledger.ledger.format.blobs import references
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.events import JudgeRequested
from evalledger.ledger.format.parts import Part, part_of
from evalledger.ledger.format.plan import Plan


def hidden_parts(plan: Plan) -> set[Part]:
    """Where a task's hidden material shows: checks quote it, and a script plays its solution."""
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
    """A blob that is also part of something shown is shown: the same bytes hide nothing."""

    def is_hidden(event: Event) -> bool:
        # The judge's packet holds the prompt and the submission, beside the checks' evidence.
        is_packet = isinstance(event.body, JudgeRequested)
        return part_of(event) in parts or (is_packet and "workspaces" in parts)

    shown = blobs_of(filterfalse(is_hidden, events), evidence, run)
    return blobs_of(filter(is_hidden, events), evidence, run) - shown
