"""Reads a request and its reply for the record. No key is left in what comes out."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import msgspec

from evalledger.runner.models.client import Answer, Failure, Reply, Tokens
from evalledger.runner.models.failures import failure_kind
from evalledger.runner.models.protocols import APIS, wire
from evalledger.runner.models.recording import as_name
from evalledger.runner.models.runtimes.gateways import through_litellm, through_openrouter
from evalledger.runner.models.secrets import Secrets
from evalledger.runner.proxy.credentials import secrets_of
from evalledger.runner.proxy.journal import Asked, Broken

_WITHHELD = b"[not kept: it holds an API key in pieces]"
_UNREAD = Reply(None, "", "", [], False, Tokens(), [])
# These need no whole JSON. Inside a text the quotes are escaped, so a model cannot write them.
_MODEL = re.compile(rb'"model"\s*:\s*("(?:[^"\\]|\\.)++")')
_FALLBACK_BLOCK = re.compile(rb'"type"\s*:\s*"fallback')


class _Request(msgspec.Struct):
    model: Any = None
    stream: Any = None


def read_request(
    method: str, target: str, headers: Mapping[str, str], body: bytes, upstream: str
) -> tuple[Asked, Secrets]:
    try:
        request = wire.decode(body, _Request)
    except Failure:
        request = _Request()
    named = request.model if isinstance(request.model, str) else ""
    path, _, query = target.partition("?")
    secrets = secrets_of(headers, query, body, named)
    path, model = secrets.scrub_text(unquote(path)), as_name(secrets.scrub_text(named))
    reached = (upstream + path).rstrip("/").lower()
    apis = (name for name, api in APIS.items() if method == "POST" and reached.endswith(api.PATH))
    asked = Asked(
        method, path, secrets.scrub(body), next(apis, None), model, request.stream is True
    )
    return asked, secrets


class Arrival:
    """A reply, as far as it has come."""

    def __init__(self, api: str | None, secrets: Secrets) -> None:
        self.status: int | None = None
        self.headers: Mapping[str, str] = {}
        self.body = bytearray()
        """Uncompressed."""
        self.streamed = False
        self.first_token: float | None = None
        self._api, self._secrets = APIS[api] if api else None, secrets

    def outcome(self, cut: Failure | None) -> Answer | Failure:
        """`cut` is why it stopped early, if it did."""
        raw, status = self._secrets.scrub(bytes(self.body)), self.status or 0
        if cut and not (self.streamed and self._api):
            return self._cut_off(cut, raw)
        if not 200 <= status < 300:
            return Failure(failure_kind(status, raw), self._first_clean(raw), status)
        try:
            # Callers and servers both hang up after a stream's last event, so it may be whole.
            return self._answer(raw)
        except (Failure, RecursionError) as error:
            kind = error.kind if isinstance(error, Failure) else "bad_reply"
            return self._cut_off(cut or Failure(kind, b"the reply is broken or an error"), raw)

    def _answer(self, raw: bytes) -> Answer:
        if self._api is None:
            return Answer(self._first_clean(raw), _UNREAD)
        raw, whole = self._secrets.safe(raw, self._api.assemble(raw))
        reply = self._traced(self._api.read(whole, 1), [whole])
        return Answer(self._first_clean(raw, whole), reply, self.first_token)

    def _signs(self, raw: bytes) -> Reply:
        """Who wrote a reply that cannot be read. The caller may have used it all the same."""
        reply = _UNREAD._replace(fallback=bool(_FALLBACK_BLOCK.search(raw)))
        if named := _MODEL.search(raw):
            with suppress(Failure):
                reply = reply._replace(model=wire.decode(named[1], str))
        lines = (line.removeprefix(b"data:") for line in raw.splitlines() if b"{" in line)
        return self._traced(reply, [raw, *lines])

    def _traced(self, reply: Reply, documents: Iterable[bytes]) -> Reply:
        """With what a gateway says of its source, and without keys."""
        for document in documents:
            with suppress(Failure):  # Another server may mean something else by these fields.
                reply = through_openrouter(reply, document)
        reply, scrub = through_litellm(reply, self.headers), self._scrub
        return reply._replace(
            model=scrub(reply.model),
            text=scrub(reply.text),
            reasoning=scrub(reply.reasoning),
            served_by=scrub(reply.served_by),
        )

    def _scrub(self, text: str | None) -> str:
        return self._secrets.scrub_text(text or "")

    def _first_clean(self, *forms: bytes) -> bytes:
        return next((form for form in forms if not self._secrets.lurk_in(form)), _WITHHELD)

    def _cut_off(self, why: Failure, raw: bytes) -> Failure:
        """The reason, then what had come."""
        part = _WITHHELD if self._secrets.lurk_in(raw, cut_off=True) else raw
        failure = Failure(why.kind, (why.detail + b"\n" + part).rstrip(), self.status)
        replied = self._api and 200 <= (self.status or 0) < 300
        return Broken(failure, self._signs(raw)) if replied else failure
