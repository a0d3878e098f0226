"""Puts the routes and the pages together, behind the checks that every request passes."""

import re
import time
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evalledger import __version__
from evalledger.api.http import background, metrics, shapes
from evalledger.api.http.replies import PROBLEMS, as_json
from evalledger.api.http.routes import comparisons, data, events, log, producer, runs, verifying
from evalledger.api.http.service import Service
from evalledger.api.web import overviews, rendering, run_pages, visitors
from evalledger.ledger.errors import LedgerError

ROUTES = runs, events, comparisons, verifying, data, log, producer, metrics
PAGES = overviews, run_pages, visitors

MAX_BODY_BYTES = 16 << 10
"""Of a route that sets no limit of its own."""
MAX_TARGET_BYTES = 4096

_ALWAYS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ANY_PROBLEM: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": shapes.Problem, "description": "Refused, with the cause."}
}


def application(service: Service, hosts: Sequence[str]) -> FastAPI:
    app = FastAPI(
        title="evalledger",
        version=__version__,
        summary="Without a token, published runs. With one of the scope `read`, all of them.",
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # FastAPI's pages load scripts from other hosts.
        redoc_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY_BYTES,
        lifespan=lambda _: background.at_work(service),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service, app.state.metrics = service, metrics.Metrics(service)
    for module in ROUTES:
        app.include_router(module.router, responses=_ANY_PROBLEM)
    for module in PAGES:
        app.include_router(module.router, include_in_schema=False)
    _describe_batches(app)

    for kind in (LedgerError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _refusal)
    uncompressed = *DEFAULT_EXCLUDED_CONTENT_TYPES, data.PARQUET
    app.add_middleware(GZipMiddleware, compresslevel=1, exclude_content_types=uncompressed)
    app.add_middleware(verifying.FewAtATime)
    app.add_middleware(_Outermost, hosts=hosts, measures=app.state.metrics)
    return app


def _describe_batches(app: FastAPI) -> None:
    describe = app.openapi

    def with_batches() -> dict[str, Any]:
        description = describe()
        description["components"]["schemas"] |= producer.SCHEMAS
        return description

    app.openapi = with_batches  # type: ignore[method-assign]


class _Outermost:
    def __init__(self, app: ASGIApp, hosts: Sequence[str], measures: metrics.Metrics) -> None:
        self._app, self._measures = app, measures
        names = (re.escape(f"[{host}]" if ":" in host else host) for host in hosts)
        self._own_host = re.compile(rf"({'|'.join(names)})(:[0-9]*)?", re.IGNORECASE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _ALWAYS.items():
                    headers.setdefault(name, value)
                route = getattr(scope.get("route"), "name", "none")
                timed = self._measures.requests.labels(route, message["status"])
                timed.observe(time.perf_counter() - started)
            await send(message)

        app = self._app
        if len(scope.get("raw_path", b"")) + len(scope.get("query_string", b"")) > MAX_TARGET_BYTES:
            app = as_json({"code": "too_large", "detail": "The URL is too long."}, 414)
        elif scope["type"] == "http" and not self._own_host.fullmatch(
            Headers(scope=scope).get("Host", "")
        ):
            detail = "This server does not answer to that name. `ledger serve --url` gives it one."
            app = as_json({"code": "bad_input", "detail": detail}, 400)
        await app(scope, receive, guarded)


async def _refusal(request: Request, error: Exception) -> Response:
    status, code, detail = _explained(request.app.state.service, error)
    response = as_json({"code": code, "detail": detail}, status)
    if "text/html" in request.headers.get("Accept", ""):
        response = rendering.problem_page(request, status, detail)
    extra: Mapping[str, str] = getattr(error, "headers", None) or {}
    response.headers.update({"WWW-Authenticate": "Bearer"} if status == 401 else extra)
    return response


def _explained(service: Service, error: Exception) -> tuple[int, str, str]:
    if isinstance(error, LedgerError):
        status, code = next(found for kind, found in PROBLEMS.items() if isinstance(error, kind))
        if status != HTTPStatus.SERVICE_UNAVAILABLE:
            return status, code, str(error)
        service.warn(str(error))  # It names the server's own paths.
        return status, code, "The ledger cannot do that now. The server's output says why."
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 400, "bad_input", f"`{first['loc'][-1]}`: {first['msg']}."
    if isinstance(error, HTTPException):
        name = HTTPStatus(error.status_code).name.lower()
        return error.status_code, name, f"{error.detail}".removesuffix(".") + "."
    return 400, "bad_input", "The request was cut off."
