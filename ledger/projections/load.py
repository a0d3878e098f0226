"""What shows only under load: drift between runs, duplicated side effects, and throughput."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.entry import Event
from evalledger.ledger.projections.score import Outcome
from evalledger.ledger.projections.turns import Turn


class Tally(NamedTuple):
    found: int
    of: int


def drift(trials: Iterable[tuple[Sequence[Turn], Sequence[Turn]]]) -> Tally:
    """Of the requests that two runs both sent, those that got another answer.

    Requests are the same, but for the ids that a server gives calls, until an answer or a result
    differs.
    """
    differing = compared = 0
    for one, other in trials:
        for ours, theirs in zip(one, other, strict=False):
            compared += 1
            differing += ours.answer != theirs.answer
            if ours.answer != theirs.answer or ours.results != theirs.results:
                break
    return Tally(differing, compared)


def duplicates(outcomes: Sequence[Outcome]) -> Tally:
    """Of the trials that lost a side effect's result, those that then caused one twice."""
    traces = (o.scored.trace for o in outcomes if o.measured and o.scored)
    repeated = [trace.duplicated_after_loss for trace in traces if trace.lost_a_result]
    return Tally(sum(repeated), len(repeated))


class Traffic(NamedTuple):
    seconds: float
    """From the first request to the last reply."""
    most_in_flight: int


def traffic(events: Iterable[Event]) -> Traffic:
    times, waiting, most = [], set(), 0
    for event in events:
        if isinstance(event.body, ev.ModelRequested):
            waiting.add(event.header.stream)
        elif isinstance(event.body, ev.ModelResponded | ev.ModelFailed):
            waiting.discard(event.header.stream)
        else:
            continue
        times.append(event.header.time)
        most = max(most, len(waiting))
    return Traffic((max(times) - min(times)) / 1000 if times else 0, most)
