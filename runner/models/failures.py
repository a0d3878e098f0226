"""Tells what kind of failure a server's error is."""

import re

from evalledger.ledger.format.events import FailureKind
from evalledger.runner.models.client import Failure

_OVERFLOW = re.compile(
    rb"context[ _](length|size|window)|prompt is too long|token count.{0,30} exceeds", re.I
)
# Ollama and llama.cpp answer 500 when the model writes a call that they cannot parse.
_UNPARSABLE_CALL = re.compile(rb"error parsing tool call|failed to parse (tool call|input)", re.I)
_NO_CREDIT = re.compile(rb"insufficient_quota|credit balance|budget_exceeded", re.I)
_RATE_LIMIT = re.compile(rb'rate_limit|overloaded_error|"code": ?"?429', re.I)


def failure_kind(status: int, reply: bytes) -> FailureKind:
    if status in (401, 402, 403, 404, 405) or 300 <= status < 400 or _NO_CREDIT.search(reply):
        return "refused"
    if status in (429, 529):
        return "rate_limit"
    if _UNPARSABLE_CALL.search(reply):
        return "unparsable_call"
    if status >= 500 or status == 408:
        return "server_error"
    return "context_overflow" if status == 413 or _OVERFLOW.search(reply) else "bad_request"


def inside_a_reply(error: bytes) -> Failure:
    """An error that came with status 200, or in mid-stream. It must hold no text of the model's."""
    if _RATE_LIMIT.search(error):
        return Failure("rate_limit", error)
    kind = failure_kind(200, error)
    return Failure("bad_reply" if kind == "bad_request" else kind, error)
