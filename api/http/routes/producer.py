"""What a remote producer calls: it sends events, and reads back its own runs."""

from functools import partial
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Request, Response

from evalledger.api.http import shapes
from evalledger.api.http.access import RunName, Served, Surveyed, scoped
from evalledger.api.http.replies import as_download, as_json
from evalledger.api.http.service import Service
from evalledger.api.http.sight import resolve
from evalledger.ledger import service as ledger
from evalledger.ledger.bundle.export import write_for_producer
from evalledger.ledger.errors import BadInput, Inconclusive
from evalledger.ledger.format.batch import MAX_BATCH_BYTES, Batch
from evalledger.ledger.store.tokens import Token

router = APIRouter(prefix="/api/v1/producer", tags=["producers"])

Sender = Annotated[Token, Depends(scoped("ingest"))]
_decode = msgspec.json.Decoder(Batch).decode
(_BATCH,), SCHEMAS = msgspec.json.schema_components(
    [Batch], ref_template="#/components/schemas/{name}"
)
_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": _BATCH}}}}


@router.get("")
async def whoami(token: Sender) -> dict[str, str]:
    """The producer that this token belongs to."""
    return {"name": token.name}


@router.post(
    "/events", response_model=shapes.Accepted, max_body_size=MAX_BATCH_BYTES, openapi_extra=_BODY
)
async def ingest(token: Sender, request: Request, service: Served) -> Response:
    """Makes a batch of signed events durable, whole or not at all. Sending it again is harmless."""
    body = await request.body()  # Only now, so that a stranger's is never read.

    def accept() -> Response:
        try:
            batch = _decode(body)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise BadInput(f"That is not a batch: {error!s:.300}.") from None
        accepted = service.ingest.accept(token.name, batch)
        if accepted.planned:  # Witnesses see a plan before any result.
            service.cosign()
        return as_json({"run_id": accepted.run, "added": accepted.added})

    return await service.for_producer(accept)


@router.get("/runs/{run}")
async def find(run: RunName, token: Sender, service: Surveyed) -> dict[str, str]:
    """The id that a prefix or `latest` stands for, among this producer's runs."""
    return {"run_id": await service.for_producer(partial(_own, service, token, run))}


@router.get(
    "/runs/{run}/evidence", response_class=Response, responses=shapes.answers("application/zip")
)
async def evidence(run: RunName, token: Sender, service: Surveyed) -> Response:
    """As a bundle, but with nothing withheld, and of an unfinished run too."""

    def export() -> Response:
        write = partial(write_for_producer, service.home, _own(service, token, run))
        return as_download("evidence.zip", "application/zip", write)

    return await service.for_producer(export)


@router.post("/runs/{run}/receipts")
async def issue_receipts(run: RunName, token: Sender, service: Surveyed) -> dict[str, str]:
    """Has the server audit a closed run and sign its receipts, if it has not yet."""

    def issue() -> str:
        home, own = service.home, _own(service, token, run)
        with home.lock(own):
            examined = ledger.examine(home, own)
            if not examined.card.history.closed:
                raise Inconclusive(f"Run {own} is not closed.")
            with service.writing:
                home.current_writer()
                ledger.issue_receipts(home, examined)
        service.cosign()
        return own

    return {"run_id": await service.for_producer(issue)}


def _own(service: Service, token: Token, name: str) -> str:
    producer_of = service.home.grants().producer_of
    histories = (r.card.history for r in service.catalogue.shelf().readings.values() if r.card)
    return resolve(
        name, [h.run for h in histories if producer_of(h.planned.header.key) == token.name]
    )
