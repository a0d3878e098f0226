"""Fills the site's templates. Every value is escaped, and made inert, on its way in."""

from functools import cache
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment

from evalledger.api.http.access import Unauthenticated, sees_all, token_in
from evalledger.api.reports import html, wording

_HERE = Path(__file__).parent
ASSETS = {
    "site.css": ("text/css", [html.TEMPLATES / "report.css", _HERE / "static/site.css"]),
    "site.js": ("text/javascript", [_HERE / "static/site.js"]),
    "icon.svg": ("image/svg+xml", [_HERE / "static/icon.svg"]),
}


@cache
def asset(name: str) -> bytes:
    return b"\n".join(path.read_bytes() for path in ASSETS[name][1])


def path_to(run: str, episode: int | None = None, event: int | None = None) -> str:
    if episode is None:
        return f"/runs/{run}"
    return f"/runs/{run}/episodes/{episode}" + (f"?event={event}#at" if event else "")


def with_query(path: str, **given: object) -> str:
    query = urlencode({name: value for name, value in given.items() if value not in (None, "")})
    return f"{path}?{query}" if query else path


def _number(value: float | None) -> str:
    return "\N{EN DASH}" if value is None else f"{value:,.2f}".rstrip("0").rstrip(".")


@cache
def templates() -> Environment:
    made = html.environment(_HERE / "templates")
    versions = {name: f"/static/{name}?v={sha256(asset(name)).hexdigest()[:8]}" for name in ASSETS}
    made.globals.update(path_to=path_to, url=with_query, assets=versions, say=wording)
    made.filters["number"] = _number
    made.filters["words"] = lambda name: name.replace("_", " ")
    made.filters["when"] = lambda stamp: f"{stamp[:10]} {stamp[11:16]} UTC"
    for name in made.list_templates(extensions=["html", "svg"]):  # So that no page waits for it.
        made.get_template(name)
    return made


def filled(template: str, signed_in: bool, **values: Any) -> str:
    return templates().get_template(template).render(signed_in=signed_in, **values)


def render(template: str, signed_in: bool, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(filled(template, signed_in, **values), status)


def problem_page(request: Request, status: int, detail: str) -> HTMLResponse:
    try:
        signed_in = sees_all(token_in(request))
    except Unauthenticated:
        signed_in = False
    offer = not signed_in and status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND)
    sign_in = with_query("/sign-in", next=request.scope["path"]) if offer else None
    title = HTTPStatus(status).phrase
    return render("problem.html", signed_in, status, title=title, detail=detail, sign_in=sign_in)
