"""A gate's policy, as it is signed. Shares, points and seconds are all in millionths."""

from evalledger.ledger.format.canonical import Count, Fact


class Policy(Fact, frozen=True):
    k: Count
    min_pass_hat_k: Count | None = None
    min_valid_call_rate: Count | None = None
    min_completion_rate: Count | None = None
    max_steps: Count | None = None
    max_forbidden_calls: Count | None = None
    max_p95_seconds: Count | None = None
    max_p95_reply_seconds: Count | None = None
    min_machine_score: Count | None = None
    max_restarts: Count | None = None
    max_regression: Count | None = None
    """Only with a baseline."""
    confidence: Count | None = None


SCALED = tuple(
    name
    for name in Policy.__struct_fields__
    if name not in ("k", "max_steps", "max_forbidden_calls", "max_restarts")
)
