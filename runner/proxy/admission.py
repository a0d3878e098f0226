"""Which requests the relay takes, and which headers cross it."""

import re
from collections.abc import Mapping
from unicodedata import normalize
from urllib.parse import unquote

from aiohttp import web

PREFIX = "/v1"
_METHODS = "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"
_OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.I)
# What some server reads as a way up: dots, a backslash, a path parameter, a second decoding,
# a control character, bytes that are not UTF-8.
_CLIMBS = re.compile(r"/\.+ *(/|$)|//|[\\;%?#]|[\x00-\x1f\x7f-\x9f\ufffd]")
_OF_ONE_HOP = re.compile(
    r"connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|content-length"
)
_STEERING = re.compile(r"host|forwarded|x-(forwarded-.*|host|(original|rewrite)-ur[li])")


class Refusal(Exception):
    """An answer of the relay's own."""

    def __init__(self, status: int, code: str, message: str) -> None:
        self.status, self.code, self.message = status, code, message

    def response(self) -> web.Response:
        """In a shape that both OpenAI's and Anthropic's clients show."""
        error = {"type": self.code, "message": f"ledger proxy: {self.message}"}
        return web.json_response({"type": "error", "error": error}, status=self.status)


def admit(request: web.BaseRequest) -> str:
    """The path and query to put after the upstream's URL, as they were written."""
    headers, target = request.headers, request.raw_path
    # A web page can reach loopback, under its own name or by a request that needs no answer.
    if not _OUR_HOST.fullmatch(headers.get("Host", "")):
        raise Refusal(403, "bad_host", "the Host header must be 127.0.0.1 or localhost.")
    if "Origin" in headers or headers.get("Sec-Fetch-Site", "none") != "none":
        raise Refusal(403, "cross_origin", "requests from web pages are refused.")
    if request.method not in _METHODS or "websocket" in headers.get("Upgrade", "").lower():
        raise Refusal(405, "bad_method", f"only plain {', '.join(_METHODS)} are passed on.")
    path = target.partition("?")[0]
    if not f"{path}/".startswith(f"{PREFIX}/"):
        raise Refusal(404, "bad_path", f"only paths under {PREFIX} are passed on.")
    if _CLIMBS.search(normalize("NFKC", unquote(path))) or not re.fullmatch(r'[!"$-~]+', target):
        raise Refusal(400, "bad_path", "this path could lead outside the upstream's.")
    if headers.get("Content-Encoding", "identity").lower() != "identity":
        raise Refusal(415, "compressed_request", "send the request uncompressed.")
    return target.removeprefix(PREFIX)


def crossing(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    """All but those that belong to one connection, or could name another host or path."""
    named = {name.strip() for name in headers.get("Connection", "").lower().split(",")}
    return [
        (name, value)
        for name, value in headers.items()
        if (lower := name.lower()) not in named
        and not _OF_ONE_HOP.fullmatch(lower)
        and not _STEERING.fullmatch(lower)
    ]
