"""JSON, files and errors as HTTP responses."""

import json
import tempfile
from collections.abc import Callable, Iterator
from typing import IO

from fastapi import Response
from fastapi.responses import StreamingResponse

from evalledger.api.http.access import Unauthenticated
from evalledger.api.http.service import Busy
from evalledger.ledger import errors

PROBLEMS: dict[type[errors.LedgerError], tuple[int, str]] = {
    Unauthenticated: (401, "unauthenticated"),
    errors.Forbidden: (403, "forbidden"),
    errors.NotFound: (404, "not_found"),
    errors.BadInput: (400, "bad_input"),
    errors.Conflict: (409, "conflict"),
    errors.Inconclusive: (409, "inconclusive"),
    errors.Unmeasurable: (409, "unmeasured"),
    errors.Tampered: (409, "tampered"),
    Busy: (429, "busy"),
    errors.LedgerError: (503, "unavailable"),
}
"""A status and a code. The first that fits stands."""


def as_json(document: object, status: int = 200) -> Response:
    return Response(json.dumps(document, separators=(",", ":")), status, None, "application/json")


def as_download(name: str, media_type: str, write: Callable[[IO[bytes]], object]) -> Response:
    """Through a file that has no name, so that no copy outlives the request."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (it is closed once it has been sent)
    try:
        write(file)
        size = file.seek(0, 2)
        file.seek(0)
    except BaseException:
        file.close()
        raise

    def chunks() -> Iterator[bytes]:
        with file:
            while chunk := file.read(1 << 20):
                yield chunk

    headers = {"Content-Length": str(size), **attachment(name)}
    return StreamingResponse(chunks(), headers=headers, media_type=media_type)


def attachment(name: str) -> dict[str, str]:
    """The name is always one of ours."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}
