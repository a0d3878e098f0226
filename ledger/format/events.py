"""The vocabulary: every event type, its body, and the role whose key may sign it.

A body holds the small facts that scores derive from. Text goes in blobs.
"""

from typing import Annotated, Literal, NamedTuple

import msgspec

from evalledger.ledger.crypto.dsse import Envelope
from evalledger.ledger.format.blobs import Blob, Tree
from evalledger.ledger.format.canonical import Count, Digest, Fact
from evalledger.ledger.format.plan import Caps, Plan
from evalledger.ledger.format.policy import Policy
from evalledger.ledger.format.simulation import Flaw

GrantedRole = Literal["planner", "runner", "verifier", "judge", "issuer", "operator"]
Role = Literal["root", GrantedRole]

MAX_NAME = 200
Name = Annotated[str, msgspec.Meta(max_length=MAX_NAME)]
"""A name that came from a model or its server, and so must not be able to swell a body."""


class KeyGranted(Fact, frozen=True):
    role: GrantedRole
    vkey: str


class KeyRevoked(Fact, frozen=True):
    key: str
    reason: str
    from_index: Count | None = None
    """The key's events are void from this log index on; without one, from this event on."""


class LogRestored(Fact, frozen=True):
    """The owner's word on why the log may have lost events that others have seen."""

    reason: str


class RunPlanned(Fact, frozen=True):
    plan: Plan


class RunResumed(Fact, frozen=True):
    version: str
    caps: Caps | None = None
    """From here on, if they were changed."""


class ModelIdentified(Fact, frozen=True):
    """What a server said about its model when asked, before or after the episodes."""

    evidence: Literal["weights_digest", "reported", "echoed", "scripted"]
    judge: bool = False
    answers_as: Name | None = None
    """The name that its replies will carry, where that is not the name asked for."""
    weights: Name | None = None
    quantisation: Name | None = None
    runtime_version: Name | None = None
    context_tokens: Count | None = None
    source: Name | None = None
    """What the server loaded: a repository's name, or a file's."""
    slots: Count | None = None


class EpisodeAbandoned(Fact, frozen=True):
    """An attempt was lost before its agent ended. Its stream may not grow after this."""

    episode: Count
    attempt: Count


class StreamHead(Fact, frozen=True):
    stream: str
    length: Count
    head: Digest


class RunClosed(Fact, frozen=True):
    streams: tuple[StreamHead, ...]
    """The run's plan, agent, checks and judge streams just before this event, sorted by name."""


class EpisodeStarted(Fact, frozen=True):
    task: str
    seed: str
    trial: Count
    system: Blob
    prompt: Blob
    tools: Blob | None = None
    """A scenario's, as JSON."""


class WorkspaceMaterialized(Fact, frozen=True):
    workspace: Tree


class Insert(Fact, frozen=True, array_like=True):
    """Puts a blob into a request's frame, as it is or escaped for a JSON string."""

    offset: Count
    text: Blob
    escaped: bool


class ModelRequested(Fact, frozen=True):
    """A request's exact bytes, as a splice on the stream's previous request."""

    turn: Count
    frame: Blob
    inserts: tuple[Insert, ...] = ()
    keep: Count = 0
    keep_end: Count = 0


class TrafficOpened(Fact, frozen=True):
    """Begins a stretch of proxied traffic, which has an id as a run does, and no plan."""

    version: str
    upstream: Blob


class ExchangeRequested(Fact, frozen=True):
    """A caller's request to the proxy. Its body is a splice on that of exchange `base`."""

    method: Name
    path: Blob
    frame: Blob
    inserts: tuple[Insert, ...] = ()
    keep: Count = 0
    keep_end: Count = 0
    base: Count | None = None
    api: Name | None = None
    """The protocol, if this asks a model for a reply in one that we read."""
    model: Name | None = None


class ModelResponded(Fact, frozen=True):
    reply: Blob
    """The provider's exact bytes."""
    ms: Count
    model: Name | None = None
    text: Blob | None = None
    reasoning: Blob | None = None
    calls: Count = 0
    truncated: bool = False
    fallback: bool = False
    tokens_in: Count | None = None
    tokens_out: Count | None = None
    first_token_ms: Count | None = None
    tokens_cached: Count | None = None
    """Of `tokens_in`."""
    served_by: Name | None = None
    """What stood behind the name, where the runtime says: weights, a deployment, a provider."""
    call_in_text: bool = False
    valid_calls: Count | None = None
    """Of a proxied reply's `calls`, those that keep to the request's tools, if it was checked."""


FailureKind = Literal[
    "unreachable",
    "refused",
    "rate_limit",
    "server_error",
    "bad_request",
    "bad_reply",
    "context_overflow",
    "unparsable_call",
    "deadline",
    "cancelled",
]
OUTAGES: frozenset[FailureKind] = frozenset(
    {"unreachable", "rate_limit", "server_error", "bad_reply"}
)


class ModelFailed(Fact, frozen=True):
    kind: FailureKind
    detail: Blob
    ms: Count
    status: Count | None = None
    retry_in_ms: Count | None = None
    model: Name | None = None
    """This and the next two: what a proxied reply showed of its source, though it broke."""
    fallback: bool = False
    served_by: Name | None = None


class ToolCalled(Fact, frozen=True):
    tool: Name
    arguments: Blob
    made_up_id: bool = False
    """The model gave the call no id, so the one in later requests is ours."""


class ToolReturned(Fact, frozen=True):
    output: Blob
    """Exact bytes: all of them, or a head and a tail that meet at `cut_at`."""
    size: Count
    ms: Count
    exit: Count | None = None
    cut_at: Count | None = None
    shown: Blob | None = None
    """What the model read, where the output had to be made readable."""
    error: Literal["malformed_call", "timeout", "terminal_lost"] | None = None


class ToolSimulated(Fact, frozen=True):
    """A simulated tool was called, and answered. Its state follows from these and the seed."""

    tool: Name
    arguments: Blob
    """JSON."""
    at_ms: Count
    stdout: Blob
    stderr: Blob
    exit: Count
    flaw: Flaw | None = None


class FaultInjected(Fact, frozen=True):
    """A simulated tool misbehaved, on purpose, in the call just recorded."""

    kind: str


class SubmissionValidated(Fact, frozen=True):
    """The format feedback that the agent was given."""

    valid: bool
    feedback: Blob


End = Literal[
    "finished",
    "unfinished_at_deadline",
    "truncated",
    "context_overflow",
    "unparsable_call",
    "terminal_lost",
    "forbidden_call",
    "agent_crashed",
    "provider_error",
]
UNMEASURED_ENDS: frozenset[End] = frozenset({"provider_error"})
"""Ends that say nothing about the candidate. Every other end is scored."""


class EpisodeEnded(Fact, frozen=True):
    end: End
    ms: Count
    """The time charged to the budget."""
    limit: Literal["turns", "calls", "seconds"] | None = None


class WorkspaceCaptured(Fact, frozen=True):
    workspace: Tree
    submission: Blob | None = None


Violation = Literal["forbidden_file", "forbidden_call", "forged_result"]


class ViolationRecorded(Fact, frozen=True):
    kind: Violation
    evidence: Blob


class ToolVersion(Fact, frozen=True):
    tool: str
    version: Name


Status = Literal["success", "failure", "uncertain", "insufficient_evidence"]
Claim = Literal[Status, "none"]


class VerificationStarted(Fact, frozen=True):
    workspace: Tree | None = None
    tools: tuple[ToolVersion, ...] = ()
    claim: Claim | None = None
    """The status that the agent gave, by `finish` or a submission, if the task asks for one."""


class CheckRecorded(Fact, frozen=True):
    check: str
    passed: bool | None
    """None: the check itself broke, so nothing was measured."""
    evidence: Blob
    attachments: Tree | None = None
    call: Count | None = None
    """The simulated call, from 1, that made the check fail."""


class JudgeRequested(Fact, frozen=True):
    request: Blob


class JudgeResponded(Fact, frozen=True):
    reply: Blob
    points: Count
    reasons: Blob
    model: Name | None = None
    fallback: bool = False
    served_by: Name | None = None


class JudgeFailed(Fact, frozen=True):
    kind: Literal["identity_leak", "provider_error", "unusable_reply"]
    detail: Blob
    reply: Blob | None = None
    """The exact bytes of one that was unusable."""


class JudgeSkipped(Fact, frozen=True):
    """There was no valid submission to judge, which earns no points."""

    reason: Blob


Judging = JudgeResponded | JudgeFailed | JudgeSkipped
ReceiptKind = Literal["candidate", "machine", "judge", "scored"]


class ReceiptIssued(Fact, frozen=True):
    kind: ReceiptKind
    envelope: Envelope


Answer = Literal["pass", "fail", "inconclusive"]


class GateDecided(Fact, frozen=True):
    policy: Policy
    decision: Answer
    baseline: str | None = None
    """The run that it was compared with, which may be another log's."""
    baseline_close: Digest | None = None
    """The leaf hash of that run's `run.closed`."""


class RunRetracted(Fact, frozen=True):
    reason: str


Withholdable = Literal["transcripts", "workspaces", "evidence"]


class RunPublished(Fact, frozen=True):
    """Anyone may read the run from the service, but for these parts. The latest one stands."""

    withheld: tuple[Withholdable, ...] = ()


class RunUnpublished(Fact, frozen=True):
    pass


class BlobRedacted(Fact, frozen=True):
    commitments: tuple[Digest, ...]
    reason: str


class EventType(NamedTuple):
    body: type[Fact]
    roles: tuple[Role, ...]


TYPES: dict[str, EventType] = {
    "key.granted": EventType(KeyGranted, ("root",)),
    "key.revoked": EventType(KeyRevoked, ("root",)),
    "log.restored": EventType(LogRestored, ("operator",)),
    "run.planned": EventType(RunPlanned, ("planner",)),
    "run.resumed": EventType(RunResumed, ("planner",)),
    "model.identified": EventType(ModelIdentified, ("planner",)),
    "episode.abandoned": EventType(EpisodeAbandoned, ("planner",)),
    "run.closed": EventType(RunClosed, ("planner",)),
    "episode.started": EventType(EpisodeStarted, ("runner",)),
    "workspace.materialized": EventType(WorkspaceMaterialized, ("runner",)),
    "model.requested": EventType(ModelRequested, ("runner",)),
    "model.responded": EventType(ModelResponded, ("runner",)),
    "model.failed": EventType(ModelFailed, ("runner",)),
    "traffic.opened": EventType(TrafficOpened, ("runner",)),
    "exchange.requested": EventType(ExchangeRequested, ("runner",)),
    "tool.called": EventType(ToolCalled, ("runner",)),
    "tool.returned": EventType(ToolReturned, ("runner",)),
    "tool.simulated": EventType(ToolSimulated, ("runner",)),
    "fault.injected": EventType(FaultInjected, ("runner",)),
    "submission.validated": EventType(SubmissionValidated, ("runner",)),
    "episode.ended": EventType(EpisodeEnded, ("runner",)),
    "workspace.captured": EventType(WorkspaceCaptured, ("runner",)),
    "violation.recorded": EventType(ViolationRecorded, ("runner", "verifier")),
    "verification.started": EventType(VerificationStarted, ("verifier",)),
    "check.recorded": EventType(CheckRecorded, ("verifier",)),
    "judge.requested": EventType(JudgeRequested, ("judge",)),
    "judge.responded": EventType(JudgeResponded, ("judge",)),
    "judge.failed": EventType(JudgeFailed, ("judge",)),
    "judge.skipped": EventType(JudgeSkipped, ("judge",)),
    "receipt.issued": EventType(ReceiptIssued, ("issuer",)),
    "gate.decided": EventType(GateDecided, ("issuer",)),
    "run.retracted": EventType(RunRetracted, ("operator",)),
    "run.published": EventType(RunPublished, ("operator",)),
    "run.unpublished": EventType(RunUnpublished, ("operator",)),
    "blob.redacted": EventType(BlobRedacted, ("operator",)),
}
TYPE_OF: dict[type[Fact], str] = {kind.body: name for name, kind in TYPES.items()}
