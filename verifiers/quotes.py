"""Whether a submission's quotes stand in the files that it names."""

import re
from collections.abc import Sequence

from evalledger.ledger.format.workspace import Workspace
from evalledger.verifiers.changes import relative, unpacked
from evalledger.verifiers.submission import PATH, Evidence

_ELISION = re.compile(r"\[?(?:\.\.\.|…)\]?|\n")
_LINE_NUMBER = re.compile(r":\d+(-\d+)?$")


def standing(evidence: Evidence, before: Workspace, after: Workspace) -> str:
    """In words, for the judge. Spacing does not count."""
    path = _LINE_NUMBER.sub("", relative(evidence.source))
    first, last = before.read(path), after.read(path)
    if first and path.endswith(".gz"):
        first = unpacked(first)
    given, written = (None if path == PATH else _text(data) for data in (first, last))
    if given is None and written is None:
        return "not checked: its source is no text file"
    whole, pieces = _tidy(evidence.quote), list(map(_tidy, _ELISION.split(evidence.quote)))
    if any(pieces):
        if given and whole in given:
            return "found in that file"
        if given and _in_order(pieces, given):
            return "its parts are in that file, with text left out between them"
        if written and _in_order(pieces, written):
            return "only in text that the agent wrote itself"
    return "NOT in that file"


def _text(data: bytes | None) -> str | None:
    return None if data is None or b"\0" in data else _tidy(data.decode(errors="replace"))


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _in_order(pieces: Sequence[str], text: str) -> bool:
    position = 0
    for piece in pieces:
        if (found := text.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return True
