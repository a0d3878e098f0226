"""Reads back what an ended attempt did, for its checks."""

from collections.abc import Sequence

import msgspec

from evalledger.ledger.decision import Effects
from evalledger.ledger.evidence import FetchBlobs, Prefetched, read_workspace
from evalledger.ledger.format.blobs import Blob, Tree
from evalledger.ledger.format.simulation import Call, Result
from evalledger.ledger.format.workspace import Workspace
from evalledger.ledger.projections.history import Attempt


def prefetched(fetch: FetchBlobs, run: str, attempts: Sequence[Attempt]) -> FetchBlobs:
    """Fetches in one go all that these attempts refer to, but for their transcripts."""
    blobs, trees = list[Blob](), list[Tree | None]()
    for attempt in attempts:
        blobs += filter(
            None, (attempt.started.system, attempt.started.prompt, attempt.started.tools)
        )
        blobs += (b for c in attempt.simulated for b in (c.arguments, c.stdout, c.stderr))
        blobs += (check.evidence for check in attempt.checks.values())
        trees += attempt.initial, attempt.captured.workspace if attempt.captured else None
    return Prefetched(fetch, run, {b.blob for b in blobs}, {tree.tree for tree in trees if tree})


def read_effects(fetch: FetchBlobs, run: str, attempt: Attempt) -> Effects:
    """Raises KeyError if a blob is missing, and ValueError for what no attempt leaves."""
    blobs = dict(fetch(run, {call.arguments.blob for call in attempt.simulated}))
    try:
        calls = [
            Call(call.tool, msgspec.json.decode(blobs[call.arguments.blob].data), call.at_ms)
            for call in attempt.simulated
        ]
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("a simulated call's arguments are not JSON") from None
    if attempt.started.tools:  # A scenario has no files.
        return Effects(Workspace({}), Workspace({}), calls)
    if attempt.initial is None or attempt.captured is None:
        raise ValueError("it was never recorded")
    before = read_workspace(fetch, run, attempt.initial)
    return Effects(before, read_workspace(fetch, run, attempt.captured.workspace), calls)


def read_results(fetch: FetchBlobs, run: str, attempt: Attempt) -> list[Result]:
    """What the simulated tools answered. Raises KeyError if a blob is missing."""
    calls = attempt.simulated
    blobs = dict(fetch(run, {text.blob for call in calls for text in (call.stdout, call.stderr)}))
    return [
        Result(
            blobs[c.stdout.blob].data,
            blobs[c.stderr.blob].data.decode(errors="replace"),
            c.exit,
            flaw=c.flaw,
        )
        for c in calls
    ]
