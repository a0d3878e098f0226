"""Whose fault it was: the provider's, ours or the model's."""

from typing import Literal

from evalledger.ledger.projections.score import Outcome

Cause = Literal["upstream_rate_limit", "upstream_error", "our_retries", "model"]
_THE_MODELS = ("truncated", "context_overflow", "unparsable_call")


def lost_to(outcome: Outcome) -> Cause | None:
    """Why an episode's model could not go on. Only one that is lost to the model is scored."""
    if outcome.end in _THE_MODELS:
        return "model"
    if outcome.end != "provider_error" or not outcome.scored or not outcome.scored.failures:
        return None
    first, last = outcome.scored.failures[0], outcome.scored.failures[-1]
    if last.kind == "rate_limit":
        return "upstream_rate_limit"
    # A limit that turns into errors only as we retry is a gateway's breaker, tripped by us.
    return "our_retries" if first.kind == "rate_limit" else "upstream_error"
