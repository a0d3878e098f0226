"""What an episode changed in its workspace, a page at a time."""

import difflib
from collections.abc import Mapping
from itertools import takewhile

from evalledger.api import views
from evalledger.api.figures import Document
from evalledger.api.paging import paged
from evalledger.api.run_view import RunView
from evalledger.ledger.format.blobs import Blob, Salted
from evalledger.ledger.format.workspace import ManifestEntry

FILES_A_PAGE = 20
_MOST_COMPARED_BYTES = 1 << 20
_MOST_COMPARED_LINES = 1500
"""difflib's time grows with their square."""
_MOST_SHOWN_LINES = 400
_CONTEXT = 3


def changes_document(view: RunView, number: int, page: int = 1) -> Document:
    attempt = views.outcome_of(view.card, number).scored
    before = view.listing(attempt.initial if attempt else None)
    after = view.listing(attempt.captured.workspace if attempt and attempt.captured else None)
    if before is None or after is None:
        return {"available": False, "changed": None, "files": [], "page": 1, "pages": 1}
    # Within an attempt, equal bytes have equal commitments.
    changed = [p for p in before | after if _essence(before.get(p)) != _essence(after.get(p))]
    changed.sort(key=lambda path: (".git" in path.split("/"), path))
    shown, place = paged(changed, page, FILES_A_PAGE)
    entries = (entry for path in shown for entry in (before.get(path), after.get(path)))
    blobs = dict(view.fetch(view.run, {e.data.blob for e in entries if e and e.data}))
    return {
        "available": True,
        "changed": len(changed),
        "files": [_change(path, before.get(path), after.get(path), blobs) for path in shown],
        **place,
    }


def _essence(entry: ManifestEntry | None) -> tuple[str, Blob | None, int] | None:
    return (entry.kind, entry.data, entry.mode) if entry and entry.kind != "folder" else None


def _change(
    path: str, old: ManifestEntry | None, new: ManifestEntry | None, blobs: Mapping[bytes, Salted]
) -> Document:
    old, new = (entry if _essence(entry) else None for entry in (old, new))
    notes = [
        f"{e.kind} {when}" for e, when in ((old, "before"), (new, "now")) if e and e.kind != "file"
    ]
    if old and new and old.mode != new.mode:
        notes.append(f"mode {old.mode:o} to {new.mode:o}")
    try:
        lines = unified_diff(
            *(blobs[e.data.blob].data if e and e.data else b"" for e in (old, new))
        )
    except KeyError:
        lines = "erased"
    if isinstance(lines, str):
        notes, lines = [*notes, lines], []
    elif (more := len(lines) - _MOST_SHOWN_LINES) > 0:
        notes.append(f"{more:,} more lines are not shown")
    return {
        "path": path,
        "change": "changed" if old and new else "added" if new else "removed",
        "before": old.data.blob.hex() if old and old.data else None,
        "after": new.data.blob.hex() if new and new.data else None,
        "note": "; ".join(notes) or None,
        "diff": lines[:_MOST_SHOWN_LINES],
    }


def _alike(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def unified_diff(old: bytes, new: bytes) -> list[str] | str:
    """Its hunks, or why there are none."""
    if max(len(old), len(new)) > _MOST_COMPARED_BYTES:
        return "too large to compare"
    if b"\0" in old or b"\0" in new:
        return "not text"
    a, b = (data.decode(errors="backslashreplace").splitlines(keepends=True) for data in (old, new))
    head = _alike(a, b)
    tail = _alike(a[head:][::-1], b[head:][::-1])
    head, tail = max(0, head - _CONTEXT), max(0, tail - _CONTEXT)
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    if min(len(a), len(b)) > _MOST_COMPARED_LINES:
        return "too many lines differ to compare"
    lines = []
    for hunk in difflib.SequenceMatcher(None, a, b).get_grouped_opcodes(_CONTEXT):
        (_, a_start, _, b_start, _), (_, _, a_end, _, b_end) = hunk[0], hunk[-1]
        spans = (a_start, a_end), (b_start, b_end)
        lines.append("@@ -{} +{} @@".format(*(f"{head + s + (e > s)},{e - s}" for s, e in spans)))
        for kind, a_from, a_to, b_from, b_to in hunk:
            lines += (("-", " ")[kind == "equal"] + line for line in a[a_from:a_to])
            lines += ("+" + line for line in b[b_from:b_to] if kind != "equal")
    return [line.removesuffix("\n") for line in lines]
