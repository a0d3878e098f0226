"""Reads back what an ended attempt did, for its checks."""

import msgspec

from evalledger.ledger.decision import Effects
from evalledger.ledger.evidence import FetchBlobs, read_workspace
from evalledger.ledger.format.simulation import Call, Result
from evalledger.ledger.projections.history import Attempt


def read_effects(fetch: FetchBlobs, run: str, attempt: Attempt) -> Effects:
    """Raises KeyError if a blob is missing, and ValueError for what no attempt leaves."""
    if attempt.initial is None or attempt.captured is None:
        raise ValueError("it was never recorded")
    blobs = dict(fetch(run, {call.arguments.blob for call in attempt.simulated}))
    try:
        calls = [
            Call(call.tool, msgspec.json.decode(blobs[call.arguments.blob].data), call.at_ms)
            for call in attempt.simulated
        ]
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("a simulated call's arguments are not JSON") from None
    before = read_workspace(fetch, run, attempt.initial)
    return Effects(before, read_workspace(fetch, run, attempt.captured.workspace), calls)


def read_results(fetch: FetchBlobs, run: str, attempt: Attempt) -> list[Result]:
    """What the simulated tools answered. Raises KeyError if a blob is missing."""
    calls = attempt.simulated
    blobs = dict(fetch(run, {text.blob for call in calls for text in (call.stdout, call.stderr)}))
    return [
        Result(
            blobs[c.stdout.blob].data, blobs[c.stderr.blob].data.decode(errors="replace"), c.exit
        )
        for c in calls
    ]
