"""Whether a submission's quotes stand in the files that it names."""

import gzip
import re
from collections.abc import Iterator

from evalledger.ledger.format.workspace import Workspace
from evalledger.verifiers.changes import relative
from evalledger.verifiers.submission import PATH, Evidence

_ELISION = re.compile(r"\[?(?:\.\.\.|…)\]?|\n")
_LINE_NUMBER = re.compile(r":\d+(-\d+)?$")


def stands(evidence: Evidence, before: Workspace, after: Workspace) -> bool | None:
    """None if the source is no text file of the workspace: a command, say.

    Spacing does not count, and a quote may leave out lines, or words where it has `...`.
    """
    texts = [" ".join(text.split()) for text in _texts(evidence.source, before, after)]
    if not texts:
        return None
    pieces = [" ".join(piece.split()) for piece in _ELISION.split(evidence.quote)]
    return any(pieces) and any(all(piece in text for piece in pieces) for text in texts)


def _texts(source: str, before: Workspace, after: Workspace) -> Iterator[str]:
    path = _LINE_NUMBER.sub("", relative(source))
    first = before.read(path)
    if first and path.endswith(".gz"):
        first = gzip.decompress(first)  # The task's own file, so it is of a sound size.
    for data in (first, after.read(path)):
        if data is not None and b"\0" not in data and path != PATH:
            yield data.decode(errors="replace")
