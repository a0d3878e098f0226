"""A reply as an event."""

from collections.abc import Callable

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.recorder import Stream
from evalledger.runner.budget import milliseconds
from evalledger.runner.models.client import Answer
from evalledger.runner.models.protocols import wire


def as_name(text: str | None) -> str | None:
    return text[: ev.MAX_NAME] if text else None


def responded(
    answer: Answer, seconds: float, stream: Stream, store: Callable[[str], Blob]
) -> ev.ModelResponded:
    raw, reply, first_token = answer
    return ev.ModelResponded(
        reply=stream.blob(raw),
        ms=milliseconds(seconds),
        model=as_name(reply.model),
        text=store(reply.text) if reply.text else None,
        reasoning=store(reply.reasoning) if reply.reasoning else None,
        calls=len(reply.calls),
        truncated=reply.truncated,
        fallback=reply.fallback,
        tokens_in=reply.tokens.read,
        tokens_out=reply.tokens.written,
        first_token_ms=None if first_token is None else milliseconds(first_token),
        tokens_cached=reply.tokens.cached or None,
        served_by=as_name(reply.served_by),
        call_in_text=not reply.calls and wire.is_call_in_text(reply.text),
    )
