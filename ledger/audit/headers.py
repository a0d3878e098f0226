"""Holds one run's evidence to all of its log's headers, which are public.

A bundle proves that its events are in the log. Only this shows that it left none out.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from evalledger.ledger.audit.continuity import Seen, forked
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.crypto import merkle
from evalledger.ledger.format.entry import Event, Header, read_header

_MOST_NAMED = 10


def scan(
    entries: Iterable[bytes], events: Sequence[Event], seen: Seen | None, report: Report
) -> None:
    """`entries` are the log's, up to the report's checkpoint. `events` are the run's, audited."""
    assert report.checkpoint is not None
    plan, had = events[0].header, {event.idx for event in events}
    frontier, own, ours = merkle.Frontier(), 0, b'"run":"%b"' % (plan.run or "").encode()
    seen_size, root_then = seen.size if seen else None, None
    left_out: list[Finding] = []
    published: dict[str | None, bool] = {}
    for index, entry in enumerate(entries):
        frontier.append(merkle.leaf_hash(entry))
        if index + 1 == seen_size:
            root_then = frontier.root()
        # Headers are canonical, so most can be passed over unread.
        if index in had or not (ours in entry or b'"run.' in entry or b'"run":' not in entry):
            continue
        with suppress(ValueError):  # What has no header is no event.
            header = read_header(entry)
            own += header.run is None
            if header.run == plan.run:
                left_out = left_out or [_left_out(index, header)]
            elif header.type == "run.planned" and header.tag == plan.tag:
                published.setdefault(header.run, False)
            elif header.run in published and header.type in ("run.published", "run.unpublished"):
                published[header.run] = header.type == "run.published"

    if (frontier.size, frontier.root()) != report.checkpoint[1:]:
        what = "the entries that it serves are not those of its checkpoint"
        report.contradictions.append(Finding("intact", "not_in_tree", "the log", what))
        return
    if seen and root_then != seen.roots[seen.size]:
        report.contradictions.append(forked(seen.size))
    if missing := own - (report.events - len(events)):
        what = f"{missing:,} of its own events, which grant and revoke keys, were left out"
        left_out.append(Finding("complete", "left_out", "the log", what))
    report.contradictions += left_out
    report.whole_log = True
    report.notices.append(_siblings(published))


def _left_out(index: int, header: Header) -> Finding:
    what = "the log holds it for this run, but the evidence left it out"
    return Finding(
        "complete", "left_out", f"event {index} ({header.type})", what, header.run, index
    )


def _siblings(published: dict[str | None, bool]) -> str:
    if not published:
        return "the log holds no other run of this configuration"
    private = sum(not is_public for is_public in published.values())
    named = ", ".join(map(str, list(published)[-_MOST_NAMED:]))
    return f"other runs of this configuration: {len(published)}, {private} unpublished: {named}"
