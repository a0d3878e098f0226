"""The log's checkpoint, tiles and proofs. They hold headers and hashes alone, and are public."""

from base64 import b64encode
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse

from evalledger.api.http import shapes
from evalledger.api.http.access import Index, Served
from evalledger.api.http.replies import as_json
from evalledger.ledger.crypto import merkle, tiles
from evalledger.ledger.crypto.proof_file import Proof
from evalledger.ledger.errors import NotFound
from evalledger.ledger.store.reader import LogReader

router = APIRouter(tags=["log"])

_BYTES = "application/octet-stream"
_TEXT: dict[str, Any] = {"response_class": Response, "responses": shapes.answers("text/plain")}
FOR_EVER = {"Cache-Control": "public, max-age=31536000, immutable"}


def latest_note(log: LogReader) -> str:
    return log.cosigned_checkpoint().decode(errors="replace")


@router.get("/log/checkpoint", **_TEXT)
def checkpoint(service: Served) -> Response:
    """The signed size and root of the tree, as C2SP tlog-checkpoint."""
    with service.home.reader() as log:
        return PlainTextResponse(latest_note(log))


@router.get("/log/tile/{path:path}", response_class=Response, responses=shapes.answers(_BYTES))
def tile(path: str, service: Served) -> Response:
    """Hashes at `L/N[.p/W]`, and entries at `entries/N[.p/W]`, as C2SP tlog-tiles."""
    with service.home.reader() as log:
        found = tiles.Tile.at(path)
        if found is None or found.end > log.size():
            raise NotFound("The log has no such tile.")
        if found.level is None:
            data = tiles.pack_entries(log.entries_between(found.start, found.end))
        else:
            data = b"".join(log.hashes(found.subtrees()))
    return Response(data, headers=FOR_EVER, media_type=_BYTES)


@router.get("/log/trust", **_TEXT)
def trust(service: Served) -> Response:
    """The keys that this server says are its own. Compare them with a copy from elsewhere."""
    return PlainTextResponse(service.home.keys.trust().key_lines())


@router.get("/api/v1/proofs/inclusion/{idx}", **_TEXT)
def inclusion_proof(idx: Index, service: Served) -> Response:
    """That an entry is in the current checkpoint, as C2SP tlog-proof."""
    with service.home.reader() as log:
        _require_within(idx + 1, log)
        hashes = merkle.prove_inclusion(idx, log.size(), log.hashes)
        return PlainTextResponse(Proof(idx, hashes, latest_note(log)).text())


@router.get("/api/v1/proofs/consistency", response_model=shapes.Consistency)
def consistency_proof(
    old: Annotated[int, Query(ge=1)],
    service: Served,
    new: Annotated[int | None, Query(ge=1)] = None,
) -> Response:
    """That the tree of `new` entries, by default all, extends that of `old`."""
    with service.home.reader() as log:
        _require_within(size := new or log.size(), log)
        if old > size:
            raise NotFound(f"No tree of {size:,} entries extends a larger one.")
        hashes = merkle.prove_consistency(old, size, log.hashes)
    return as_json({"old": old, "new": size, "hashes": [b64encode(h).decode() for h in hashes]})


def _require_within(size: int, log: LogReader) -> None:
    if size > log.size():
        raise NotFound(f"The log has only {log.size():,} entries.")
