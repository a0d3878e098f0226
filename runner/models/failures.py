"""Tells what kind of failure a server's error is."""

import re

from evalledger.ledger.format.events import FailureKind
from evalledger.runner.models.client import Failure

_OVERFLOW = re.compile(
    rb"context[ _](length|size|window|limit)|prompt is too long|token count.{0,30} exceeds"
    rb"|tokens exceed the configured limit|request_too_large",
    re.I,
)
# Ollama and llama.cpp answer 500 when the model writes a call that they cannot parse.
_UNPARSABLE_CALL = re.compile(rb"error parsing tool call|failed to parse (tool call|input)", re.I)
_NO_CREDIT = re.compile(rb"insufficient_quota|credit balance|budget_exceeded|billing_error", re.I)
_RATE_LIMIT = re.compile(rb'rate_limit|overloaded_error|"code": ?"?429', re.I)
# llama.cpp says this to every request in flight when the cache that its slots share is full.
_CACHE_FULL = re.compile(rb"context size has been exceeded", re.I)
_OUR_LIMIT_TOO_LARGE = re.compile(rb"max_(completion_)?tokens.{0,40} is too large", re.I)


def failure_kind(status: int, reply: bytes) -> FailureKind:
    # First, since this error quotes the model, which must not choose how its failure counts.
    if _UNPARSABLE_CALL.search(reply):
        return "unparsable_call"
    if status in (401, 402, 403, 404, 405) or 300 <= status < 400 or _NO_CREDIT.search(reply):
        return "refused"
    if status in (429, 529) or (status < 500 and _RATE_LIMIT.search(reply)):
        return "rate_limit"
    if status >= 500 or status == 408 or _CACHE_FULL.search(reply):
        return "server_error"
    return "context_overflow" if _OVERFLOW.search(reply) else "bad_request"


def is_about_the_set_up(failure: Failure) -> bool:
    """Of a first request, which holds nothing that the model wrote."""
    return failure.kind == "bad_request" or bool(_OUR_LIMIT_TOO_LARGE.search(failure.detail))


def inside_a_reply(error: bytes) -> Failure:
    """An error that came with status 200, or in mid-stream."""
    kind = failure_kind(200, error)
    return Failure("bad_reply" if kind == "bad_request" else kind, error)
