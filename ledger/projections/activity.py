"""What models did, minute by minute, in runs and in proxied traffic alike."""

from array import array
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from evalledger.ledger.format import events as ev
from evalledger.ledger.projections.history import Attempt
from evalledger.ledger.projections.reliability import tried_calls
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.projections.traffic import Exchange, Result, Traffic

_MINUTE_MS = 60_000


class Deployment(NamedTuple):
    model: str
    detail: str
    """All else that is known of what answered. Another detail is a change of model."""


class Place(NamedTuple):
    minute: int
    deployment: Deployment
    suite: str | None
    """None in proxied traffic."""
    work: tuple[object, ...]
    """Equal for the same task at the same level."""


@dataclass(slots=True)
class Tally:
    """An agent that breaks one call tends to break the next, so the tests count whole groups."""

    bad: int = 0
    total: int = 0
    spoiled: int = 0
    groups: int = 0
    """Attempts or exchanges."""

    def add(self, bad: int, total: int) -> None:
        self.bad += bad
        self.total += total
        self.spoiled += bad > 0
        self.groups += total > 0

    def absorb(self, other: "Tally") -> None:
        self.bad += other.bad
        self.total += other.total
        self.spoiled += other.spoiled
        self.groups += other.groups


@dataclass(slots=True)
class Slice:
    first: int
    """The time of the first thing in it."""
    trials: Tally = field(default_factory=Tally)
    calls: Tally = field(default_factory=Tally)
    requests: Tally = field(default_factory=Tally)
    ms: "array[int]" = field(default_factory=lambda: array("q"))
    slowest: "array[int]" = field(default_factory=lambda: array("q"))
    """Of each group."""
    cut_off_ms: list[int] = field(default_factory=list)
    """Of requests that were given up on, whose reply would have taken longer."""

    def add_replies(self, ms: list[int], outages: int) -> None:
        self.requests.add(outages, outages + len(ms))
        if ms:
            self.ms.extend(ms)
            self.slowest.append(max(ms))


class Activity(NamedTuple):
    slices: dict[Place, Slice]
    tokens: Counter[tuple[str, str]]
    """By model, and `in` or `out`."""


def of_run(card: Scorecard) -> Activity:
    history, plan = card.history, card.history.plan
    known = history.identities[0] if history.identities else ev.ModelIdentified("echoed")
    details = (
        known.quantisation,
        known.weights and f"weights {known.weights[:12]}",
        known.runtime_version and f"runtime {known.runtime_version}",
        plan.engine.tool_mode == "prompted" and "prompted tools",
        plan.model.parameters != "{}" and plan.model.parameters,
    )
    deployment = Deployment(plan.model.label, ", ".join(detail for detail in details if detail))
    slices: dict[Place, Slice] = {}
    for outcome in card.outcomes:
        for attempt in outcome.attempts:
            work = outcome.episode.task.id, outcome.episode.task.digest, plan.level
            own = _slice(slices, attempt.time, deployment, plan.suite.name, work)
            _add_requests(own, attempt)
            if attempt.ended or attempt.abandoned:  # Until then its last call is not yet graded.
                valid, tried = tried_calls(attempt)
                own.calls.add(tried - valid, tried)
            if attempt is outcome.scored and outcome.measured:
                own.trials.add(not outcome.passed, 1)
    used = {"in": history.usage.tokens_in, "out": history.usage.tokens_out}
    return Activity(slices, Counter({(plan.model.label, way): n for way, n in used.items()}))


def _add_requests(own: Slice, attempt: Attempt) -> None:
    ms, outages = attempt.reply_ms, attempt.outages
    if attempt.failures and attempt.failures[-1].kind == "deadline":
        *ms, cut_off = ms
        own.cut_off_ms.append(cut_off)
        outages += not ms  # After other replies, it may have been left too little time.
    own.add_replies(ms, outages)


def of_traffic(traffic: Traffic) -> Activity:
    activity = Activity({}, Counter())
    ended = [(exchange, exchange.result) for exchange in traffic.exchanges if exchange.api]
    # A failure names nobody. It is put down to whoever answered last, or else answers next.
    answering: dict[str | None, Deployment] = {}
    for exchange, result in ended:
        if isinstance(result, ev.ModelResponded) and exchange.asked not in answering:
            answering[exchange.asked] = _deployment(exchange, result)
    for exchange, result in ended:
        if result:
            if isinstance(result, ev.ModelResponded) or exchange.asked not in answering:
                answering[exchange.asked] = _deployment(exchange, result)
            _add_exchange(activity, exchange.time, answering[exchange.asked], result)
    return activity


def _deployment(exchange: Exchange, result: Result) -> Deployment:
    answered = result.model if result.model != exchange.asked else None
    detail = ", ".join(filter(None, (answered, result.served_by)))
    return Deployment(exchange.asked or "unnamed", detail)


def _add_exchange(activity: Activity, time: int, deployment: Deployment, result: Result) -> None:
    if isinstance(result, ev.ModelFailed):
        # Any other failure is the caller's doing.
        is_outage = result.kind in ev.OUTAGES or result.kind == "deadline"
        if is_outage or result.kind == "unparsable_call":
            own = _slice(activity.slices, time, deployment)
            (own.requests if is_outage else own.calls).add(1, 1)
            own.cut_off_ms += [result.ms] * (result.kind == "deadline")
        return
    own = _slice(activity.slices, time, deployment)
    own.add_replies([result.ms], 0)
    if result.call_in_text:
        own.calls.add(1, 1)
    elif result.valid_calls is not None:
        own.calls.add(max(0, result.calls - result.valid_calls), result.calls)
    activity.tokens[deployment.model, "in"] += result.tokens_in or 0
    activity.tokens[deployment.model, "out"] += result.tokens_out or 0


def _slice(
    slices: dict[Place, Slice],
    time: int,
    deployment: Deployment,
    suite: str | None = None,
    work: tuple[object, ...] = (),
) -> Slice:
    place = Place(time // _MINUTE_MS, deployment, suite, work)
    own = slices.get(place) or slices.setdefault(place, Slice(time))
    own.first = min(own.first, time)
    return own
