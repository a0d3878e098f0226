"""The rows of the tables that people query. Points are whole points here, not thousandths."""

from binascii import a2b_base64
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, NewType

import msgspec

from evalledger.ledger.format import events as ev
from evalledger.ledger.format.blobs import REFERENCE, Blob
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.plan import MICRO, POINT
from evalledger.ledger.format.usage import Usage
from evalledger.ledger.projections.failures import failures
from evalledger.ledger.projections.folding import fold
from evalledger.ledger.projections.history import History
from evalledger.ledger.projections.provider import lost_to
from evalledger.ledger.projections.score import Outcome
from evalledger.ledger.projections.scorecard import Scorecard, reply_fault, scorecard
from evalledger.ledger.projections.traffic import Exchange
from evalledger.ledger.projections.transcript import ModelCall, ToolCall, steps

ReadText = Callable[[Blob | None], str | None]
Milliseconds = NewType("Milliseconds", int)
Json = NewType("Json", str)


class EventRow(NamedTuple):
    idx: int
    run_id: str | None
    stream: str
    seq: int
    type: str
    time: Milliseconds
    body: Json


class RunRow(NamedTuple):
    run_id: str
    started: Milliseconds
    suite: str
    model: str
    scripted: bool
    level: str
    closed: bool
    retracted: bool
    protocol_status: str
    gate_status: str
    score_status: str
    ranking_status: str
    certification_status: str
    machine: float | None
    machine_possible: float | None
    penalty: float | None
    machine_after_penalty: float | None
    judge: float | None
    total: float | None
    episodes: int
    measured: int
    passed: int
    restarts: int


class EpisodeRow(NamedTuple):
    episode: int
    run_id: str
    task: str
    seed: str
    trial: int
    end: str | None
    passed: bool | None
    machine: float | None
    machine_after_penalty: float | None
    judge: float | None
    dimension: str | None
    failure_class: str | None
    failure_step: int | None
    failure_event: int | None
    lost_to: str | None
    turns: int | None
    calls: int | None
    ms: int | None
    restarts: int
    violations: int


class CheckRow(NamedTuple):
    episode: int
    run_id: str
    task: str
    seed: str
    trial: int
    id: str
    points: float
    passed: bool | None
    evidence: str | None


class ModelCallRow(NamedTuple):
    idx: int
    run_id: str
    episode: int | None
    attempt: int | None
    turn: int
    """In proxied traffic, the exchange's number."""
    asked: str | None
    model: str | None
    identity_fault: str | None
    error: str | None
    ms: int | None
    tokens_in: int | None
    tokens_out: int | None
    first_token_ms: int | None
    tokens_cached: int | None
    cost: float | None
    served_by: str | None
    text: str | None


class ToolCallRow(NamedTuple):
    idx: int
    run_id: str
    episode: int
    attempt: int
    turn: int
    tool: str
    arguments: str | None
    command: str | None
    exit_status: int | None
    error: str | None
    ms: int | None
    output_bytes: int | None
    output: str | None
    fault: str | None
    """That was injected into a scenario's call."""


Row = EventRow | RunRow | EpisodeRow | CheckRow | ModelCallRow | ToolCallRow
TABLES: dict[str, type[Row]] = {
    "events": EventRow,
    "runs": RunRow,
    "episodes": EpisodeRow,
    "checks": CheckRow,
    "model_calls": ModelCallRow,
    "tool_calls": ToolCallRow,
}


def points(thousandths: int | None) -> float | None:
    return None if thousandths is None else thousandths / POINT


def all_rows(
    events: Sequence[Event], text: ReadText, damage: Sequence[str] = ()
) -> dict[str, Sequence[Row]]:
    """Every table's rows for one run's events."""
    tables: dict[str, Sequence[Row]] = {name: [] for name in TABLES}
    tables["events"] = [event_row(event, text) for event in events]
    folded = fold(events)
    if traffic := folded.traffic:
        asking = (exchange for exchange in traffic.exchanges if exchange.api)
        tables["model_calls"] = [_exchange_row(traffic.id, e, text) for e in asking]
    elif (history := folded.history()) and (history.derivable or damage):
        card = scorecard(history, damage)
        calls = list(steps(events))
        tables |= {
            "runs": [run_row(card)],
            "episodes": [episode_row(card, outcome) for outcome in card.outcomes],
            "checks": [row for o in card.outcomes for row in check_rows(card, o, text)],
            "model_calls": [
                _model_call_row(history, c, text) for c in calls if isinstance(c, ModelCall)
            ],
            "tool_calls": [
                tool_call_row(history.run, c, text) for c in calls if isinstance(c, ToolCall)
            ],
        }
    return tables


def event_row(event: Event, text: ReadText) -> EventRow:
    body = REFERENCE.sub(
        lambda found: (
            msgspec.json.encode(text(Blob(a2b_base64(found[2]))))
            if found[1] == b"blob"
            else found[0]
        ),
        event.raw,
    )
    header = event.header
    time = Milliseconds(header.time)
    return EventRow(
        event.idx, header.run, header.stream, header.seq, header.type, time, Json(body.decode())
    )


def run_row(card: Scorecard) -> RunRow:
    history, statuses, score = card.history, card.statuses, card.score
    return RunRow(
        run_id=history.run,
        started=Milliseconds(history.planned.header.time),
        suite=history.plan.suite.name,
        model=history.plan.model.label,
        scripted=history.plan.model.scripted,
        level=history.plan.level,
        closed=history.closed is not None,
        retracted=history.retraction is not None,
        protocol_status=statuses.protocol_status,
        gate_status=statuses.gate_status,
        score_status=statuses.score_status,
        ranking_status=statuses.ranking_status,
        certification_status=statuses.certification_status,
        machine=points(score.machine),
        machine_possible=points(score.machine_possible),
        penalty=points(score.penalty),
        machine_after_penalty=points(score.machine_after_penalty),
        judge=points(score.judge),
        total=points(score.total),
        episodes=len(card.outcomes),
        measured=card.measured,
        passed=sum(bool(outcome.passed) for outcome in card.outcomes) if card.valid else 0,
        restarts=card.restarts,
    )


def episode_row(card: Scorecard, outcome: Outcome) -> EpisodeRow:
    episode, attempt = outcome.episode, outcome.scored
    # An invalid run says nothing about the candidate, in any of its episodes.
    machine = outcome.machine if card.valid else None
    primary = next(iter(failures(outcome)), None) if card.valid else None
    return EpisodeRow(
        episode=episode.number,
        run_id=card.history.run,
        task=episode.task.id,
        seed=episode.seed,
        trial=episode.trial,
        end=outcome.end,
        passed=outcome.passed if card.valid else None,
        machine=points(machine),
        machine_after_penalty=None if machine is None else points(outcome.after_penalty(machine)),
        judge=points(outcome.judge) if card.valid and outcome.judging else None,
        dimension=episode.task.dimension,
        failure_class="not_measured" if machine is None else primary and primary.kind,
        failure_step=primary.step if primary else None,
        failure_event=primary.event if primary else None,
        lost_to=lost_to(outcome),
        turns=attempt.turns if attempt else None,
        calls=attempt.calls if attempt else None,
        ms=attempt.ended.ms if attempt and attempt.ended else None,
        restarts=outcome.restarts,
        violations=len(outcome.violations),
    )


def check_rows(card: Scorecard, outcome: Outcome, text: ReadText) -> Iterator[CheckRow]:
    episode = outcome.episode
    recorded = outcome.scored.checks if outcome.scored else {}
    for check in episode.task.checks:
        verdict = recorded.get(check.id)
        yield CheckRow(
            episode=episode.number,
            run_id=card.history.run,
            task=episode.task.id,
            seed=episode.seed,
            trial=episode.trial,
            id=check.id,
            points=check.points / POINT,
            passed=verdict.passed if verdict else None,
            evidence=text(verdict.evidence) if verdict else None,
        )


def money(millionths: float | None) -> float | None:
    return None if millionths is None else millionths / MICRO


def _model_call_row(history: History, call: ModelCall, text: ReadText) -> ModelCallRow:
    prices, asked = history.plan.prices, history.plan.model.name
    reply = call.result if isinstance(call.result, ev.ModelResponded) else None
    return _call_row(history.run, call, text)._replace(
        episode=call.episode,
        attempt=call.attempt,
        asked=asked,
        identity_fault=reply_fault(asked, reply, history.identities[:1]) if reply else None,
        cost=money(Usage().add(reply).cost(prices)) if reply and prices else None,
    )


def _exchange_row(traffic: str, exchange: Exchange, text: ReadText) -> ModelCallRow:
    row = _call_row(traffic, exchange, text)
    if result := exchange.result:
        row = row._replace(model=result.model, served_by=result.served_by)
    return row._replace(asked=exchange.asked, identity_fault=exchange.identity_fault)


def _call_row(run: str, call: ModelCall | Exchange, text: ReadText) -> ModelCallRow:
    reply = call.result if isinstance(call.result, ev.ModelResponded) else None
    return ModelCallRow(
        idx=call.idx,
        run_id=run,
        episode=None,
        attempt=None,
        turn=call.turn,
        asked=None,
        model=reply.model if reply else None,
        identity_fault=None,
        error=call.result.kind if isinstance(call.result, ev.ModelFailed) else None,
        ms=call.result.ms if call.result else None,
        tokens_in=reply.tokens_in if reply else None,
        tokens_out=reply.tokens_out if reply else None,
        first_token_ms=reply.first_token_ms if reply else None,
        tokens_cached=reply.tokens_cached if reply else None,
        cost=None,
        served_by=reply.served_by if reply else None,
        text=text(reply.text) if reply else None,
    )


class _Arguments(msgspec.Struct):
    command: str


def command_in(arguments: str | None) -> str | None:
    try:
        return msgspec.json.decode(arguments or "", type=_Arguments).command
    except (msgspec.DecodeError, RecursionError):
        return None


def tool_call_row(run: str, call: ToolCall, text: ReadText) -> ToolCallRow:
    arguments, result = text(call.called.arguments), call.result
    row = ToolCallRow(
        idx=call.idx,
        run_id=run,
        episode=call.episode,
        attempt=call.attempt,
        turn=call.turn,
        tool=call.called.tool,
        arguments=arguments,
        command=None if call.answer else command_in(arguments),
        exit_status=result.exit if result else None,
        error=result.error if result else None,
        ms=result.ms if result else None,
        output_bytes=result.size if result else None,
        output=text(result.shown or result.output) if result else None,
        fault=next(iter(call.faults), None),
    )
    if answer := call.answer:
        output = text(answer.stdout)
        size = None if output is None else len(output.encode())
        error = "malformed_call" if answer.flaw == "malformed" else None
        return row._replace(exit_status=answer.exit, error=error, output=output, output_bytes=size)
    return row
