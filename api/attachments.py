"""Files that checks kept as evidence."""

import re
from contextlib import suppress
from pathlib import Path

from evalledger.ledger.errors import BadInput
from evalledger.ledger.evidence import FetchBlobs, read_workspace
from evalledger.ledger.projections.scorecard import Scorecard


def save_attachments(
    card: Scorecard, fetch: FetchBlobs, folder: Path, only: int | None
) -> list[Path]:
    """Into FOLDER/EPISODE/CHECK/. No file is overwritten, and no link is made."""
    files: dict[Path, bytes] = {}
    for outcome in card.outcomes:
        number, checks = outcome.episode.number, outcome.scored.checks if outcome.scored else {}
        for place, check in enumerate(checks.values(), 1):
            if check.attachments and only in (None, number):
                # A check's id comes from the ledger, so it is a name only if it is a plain one.
                name = check.check if re.fullmatch(r"\w[\w.+-]*", check.check) else str(place)
                with suppress(KeyError, ValueError):  # They were erased.
                    kept = read_workspace(fetch, card.history.run, check.attachments)
                    files |= {
                        folder / str(number) / name / path: node.data
                        for path, node in kept.items()
                        if node.kind == "file"
                    }
    if not files:
        raise BadInput("No check kept a file there, or its files were erased.")
    if taken := [path for path in files if path.exists()]:
        raise BadInput(f"{taken[0]} already exists.", "Give a new folder.")
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return list(files)
