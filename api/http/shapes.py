"""The fields that the API promises, for its OpenAPI description. Documents may hold more."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from evalledger.ledger.format.events import Answer
from evalledger.ledger.projections.comparison import Verdict


class _Shape(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Paged(_Shape):
    page: int
    pages: int


class Problem(_Shape):
    code: str
    detail: str


class _Statuses(_Shape):
    run_id: str
    started: str
    suite: str
    model: str
    scripted: bool
    closed: bool
    protocol_status: Literal["valid", "invalid"]
    gate_status: Literal["pass", "fail"]
    score_status: Literal["complete", "machine_only", "unavailable"]
    ranking_status: Literal["eligible", "ineligible"]
    certification_status: str


class ListedRun(_Statuses):
    published: bool
    machine: float | None
    total: float | None
    episodes: int
    measured: int
    passed: int


class Runs(_Paged):
    runs: list[ListedRun]
    count: int


class Score(_Shape):
    machine: float | None
    machine_possible: float | None
    penalty: float | None
    machine_after_penalty: float | None
    judge: float | None
    total_before_penalty: float | None
    total: float | None


class Summary(_Statuses):
    reasons: list[str]
    score: Score
    pass_hat_k: dict[str, float]


class Check(_Shape):
    id: str
    points: float
    passed: bool | None
    evidence: str | None


class Episode(_Shape):
    episode: int
    task: str
    seed: str
    trial: int
    end: str | None
    passed: bool | None
    machine: float | None
    failure_class: str | None
    checks: list[Check]


class Run(Summary):
    published: bool
    withheld: list[str]
    episodes: list[Episode]
    receipts: dict[str, Any]


class Episodes(_Paged):
    episodes: list[Episode]


class Step(_Shape):
    idx: int
    attempt: int
    turn: int
    role: Literal["system", "user", "assistant", "provider", "tool", "feedback", "simulated"]


class Attachment(_Shape):
    check: str
    path: str
    blob: str


class Transcript(Episode, _Paged):
    attachments: list[Attachment]
    transcript: list[Step]


class Change(_Shape):
    path: str
    change: Literal["added", "changed", "removed"]
    before: str | None
    after: str | None
    note: str | None
    diff: list[str]


class Changes(_Paged):
    available: bool
    changed: int | None
    files: list[Change]


class Event(_Shape):
    idx: int
    run_id: str
    stream: str
    seq: int
    type: str
    key: str
    time: str
    body: Any


class Events(_Shape):
    events: list[Event]
    next: int | None


class SignedEvent(_Shape):
    idx: int
    header: dict[str, Any]
    body: Any
    salt: str
    sig: str


class Rule(_Shape):
    rule: str
    answer: Answer
    found: str
    required: str


class Decision(_Shape):
    idx: int
    run_id: str
    decision: Answer
    policy: dict[str, float]
    baseline: str | None
    rules: list[Rule]


class BoardRow(_Shape):
    row: int
    rank: int | None
    model: str
    points: float | None
    interval: tuple[float, float] | None
    tied_with: list[int]
    runs: list[str]
    left_out: dict[str, list[str]]
    unpublished: int


class Board(_Shape):
    suite: str
    level: str
    possible: float
    rows: list[BoardRow]


class Leaderboard(_Shape):
    boards: list[Board]
    diagnostics: list[Summary]
    unpublished: int


class Diff(_Shape):
    before: Summary
    after: Summary
    verdict: Verdict
    p: float | None
    regressed: list[dict[str, Any]]
    improved: list[dict[str, Any]]


class Compared(_Shape):
    configurations: list[dict[str, Any]]


class Objective(_Shape):
    name: str
    status: Literal["met", "missed", "inconclusive"]
    value: float | None
    budget_left: float | None
    burn_rate: float | None
    models: list[dict[str, Any]]


class Objectives(_Shape):
    objectives: list[Objective]
    alerts: list[dict[str, Any]]


class Verification(_Shape):
    verdict: Literal["holds", "fails", "inconclusive", "self-consistent, untrusted"]
    levels: list[str]
    contradictions: list[dict[str, Any]]
    gaps: list[dict[str, Any]]
    run: Summary | None


class Consistency(_Shape):
    old: int
    new: int
    hashes: list[str]


class Accepted(_Shape):
    run_id: str
    added: int


def answers(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """For a route whose answer is not JSON."""
    return {200: {"content": {media_type: {} for media_type in media_types}}}
