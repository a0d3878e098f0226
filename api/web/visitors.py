"""Pages that show no run of the ledger: signing in, verifying a file, the log's keys, the API."""

import re
from collections import defaultdict
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Header, Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from evalledger.api.http.access import MaybeToken, Served, cookie_name, find_token, sees_all
from evalledger.api.http.routes import verifying
from evalledger.api.http.routes.log import FOR_EVER, latest_note
from evalledger.api.web.rendering import ASSETS, asset, render
from evalledger.ledger.errors import BadInput, Forbidden, NotFound

router = APIRouter()

_SIGNED_IN_SECONDS = 30 * 86_400


async def _from_our_own_page(sec_fetch_site: Annotated[str, Header()] = "same-origin") -> None:
    if sec_fetch_site != "same-origin":
        raise Forbidden("That form was sent from another site.")


@router.get("/sign-in")
def sign_in_page(token: MaybeToken, next: str = "/") -> Response:
    return render("sign_in.html", sees_all(token), next=next, problem=None)


@router.post("/sign-in", dependencies=[Depends(_from_our_own_page)])
def sign_in(
    service: Served,
    request: Request,
    token: Annotated[str, Form()] = "",
    next: Annotated[str, Form()] = "/",
) -> Response:
    found = find_token(service, token := token.strip())
    if found is None or found.scopes != ("read",):
        problem = "A browser takes a token whose only scope is read." if found else None
        problem = problem or "That token is unknown, or was revoked."
        return render("sign_in.html", False, 401, next=next, problem=problem)
    response = RedirectResponse(next if re.fullmatch(r"(/[a-z0-9-]+)+", next) else "/", 303)
    secure = request.url.scheme == "https" or service.url.startswith("https:")
    response.set_cookie(
        cookie_name(service), token, _SIGNED_IN_SECONDS, secure=secure, httponly=True
    )
    return response


@router.post("/sign-out", dependencies=[Depends(_from_our_own_page)])
def sign_out(service: Served) -> Response:
    response = RedirectResponse("/", 303)
    response.delete_cookie(cookie_name(service))
    return response


@router.get("/verify")
def verify_page(token: MaybeToken) -> Response:
    return render("verify.html", sees_all(token), audit=None, problem=None)


@router.post("/verify", max_body_size=verifying.MAX_UPLOAD_BYTES)
async def verify_upload(
    service: Served, token: MaybeToken, file: verifying.Evidence, trust: verifying.TrustFile = None
) -> Response:
    try:
        audit = await verifying.verified(service, file, trust)
    except BadInput as error:
        return render("verify.html", sees_all(token), 400, audit=None, problem=str(error))
    told = {"audit": audit, "problem": None, "name": file.filename}
    return render("verify.html", sees_all(token), 200, **told)


@router.get("/log")
def log_page(service: Served, token: MaybeToken) -> Response:
    with service.home.reader() as log:
        note, size = latest_note(log), log.size()
    told = {"note": note, "size": size, "keys": service.home.keys.trust().key_lines()}
    return render("log.html", sees_all(token), 200, site=service.url, **told)


@router.get("/api")
def api_page(request: Request, token: MaybeToken) -> Response:
    by_tag = defaultdict(list)
    for path, methods in request.app.openapi()["paths"].items():
        for method, operation in methods.items():
            asked = (p["name"] for p in operation.get("parameters", ()) if p["in"] == "query")
            by_tag[operation["tags"][0]].append(
                (method, path, list(asked), operation["description"])
            )
    return render("api.html", sees_all(token), routes=by_tag)


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in ASSETS:
        raise NotFound("There is no such file.")
    return Response(asset(name), headers=FOR_EVER, media_type=ASSETS[name][0])


@router.get("/robots.txt")
async def robots() -> Response:
    """A crawler would otherwise walk every event, and have every bundle made."""
    barred = "/api/v1/", "/log/", "/data/", "/diff", "/runs/*/"
    return PlainTextResponse("User-agent: *\n" + "".join(f"Disallow: {path}\n" for path in barred))
