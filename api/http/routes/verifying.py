"""Verifies an uploaded bundle or receipt. Nothing of it is kept, and no code of it is run."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, File, Response, UploadFile
from starlette.types import ASGIApp, Receive, Scope, Send

from evalledger.api.documents import verification_document
from evalledger.api.figures import Document
from evalledger.api.http import shapes
from evalledger.api.http.access import Served
from evalledger.api.http.replies import as_json
from evalledger.api.http.service import MOST_WAITING, Service
from evalledger.ledger.bundle.reader import NotABundle
from evalledger.ledger.bundle.verify import verify_opened
from evalledger.ledger.errors import BadInput
from evalledger.ledger.trust import read_trust_from

router = APIRouter(tags=["verifying"])

MAX_UPLOAD_BYTES = 64 << 20

Evidence = Annotated[UploadFile, File(description="A bundle or a receipt.")]
TrustFile = Annotated[UploadFile | None, File(description="Default: this ledger's keys.")]


class FewAtATime:
    """An upload is on disk before its route is called, so they are counted before that."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._places = app, asyncio.Semaphore(MOST_WAITING)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not scope["path"].endswith("/verify"):
            await self._app(scope, receive, send)
        elif self._places.locked():
            busy = {"code": "busy", "detail": "Too many files are being verified. Try again soon."}
            await as_json(busy, 429)(scope, receive, send)
        else:
            async with self._places:
                await self._app(scope, receive, send)


@router.post("/api/v1/verify", response_model=shapes.Verification, max_body_size=MAX_UPLOAD_BYTES)
async def verify(service: Served, file: Evidence, trust: TrustFile = None) -> Response:
    """As `ledger verify --json` prints it. Only your own `ledger verify` needs no trust in us."""
    return as_json(await verified(service, file, trust))


async def verified(service: Service, file: UploadFile, trust: UploadFile | None) -> Document:
    # A form sends an empty part for a file that was not chosen.
    given = trust if trust and (trust.filename or trust.size) else None
    return await service.in_turn(partial(_verify, service, file, given))


def _verify(service: Service, file: UploadFile, trust: UploadFile | None) -> Document:
    keys = read_trust_from(trust.file, "`trust`") if trust else service.home.keys.trust()
    try:
        verification = verify_opened(file.file, keys)
    except NotABundle as error:
        raise BadInput(f"That file cannot be verified: {error}.") from None
    return verification_document(verification) | {"trust": "yours" if trust else "this ledger's"}
