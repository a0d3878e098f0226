"""Folds a run's events into what happened, and notes each event that breaks the protocol."""

from collections import Counter
from collections.abc import Iterable

from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.entry import Event
from evalledger.ledger.format.plan import Episode
from evalledger.ledger.projections.history import Attempt, Breach, History
from evalledger.ledger.projections.trace import Place
from evalledger.ledger.projections.traffic import Traffic

_MOST_KEPT = 100


class _Broken(Exception):
    pass


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise _Broken(otherwise)


class Folding:
    """Takes a run's events one at a time, in log order, and keeps none of the bulk."""

    def __init__(self) -> None:
        self.first: Event | None = None
        self.traffic: Traffic | None = None
        """In place of a history, if the events are a proxy's."""
        self._history: History | None = None
        self._last: dict[str, Event] = {}

    def add(self, event: Event) -> None:
        history = self._history
        if history is None:
            if self.first is None:
                self.first, self._history = event, _begin(event)
                if event.header.type == "traffic.opened":
                    self.traffic = Traffic(event)
            elif self.traffic:
                self.traffic.add(event)
        else:
            if type(event.body) is ev.RunClosed and not history.closed:
                history.heads = self._heads()
            try:
                _apply(history, event)
            except _Broken as broken:
                if len(history.breaches) < _MOST_KEPT:
                    history.breaches.append(Breach(event, str(broken)))
        self._last[event.header.stream] = event

    def history(self) -> History | None:
        """None if the events do not start with a readable plan."""
        if self._history and not self._history.closed:
            self._history.heads = self._heads()
        return self._history

    def fault(self) -> str | None:
        """Why the events so far would not pass an audit, if they would not."""
        if traffic := self.traffic:
            breaches, understood = traffic.strays + traffic.breaches, not traffic.not_understood
        elif history := self._history:
            breaches, understood = history.breaches, history.derivable
        else:
            return "it does not begin with a plan that this version can read"
        if breaches:
            header = breaches[0].event.header
            return f"{header.type} in {header.stream}: {breaches[0].what}"
        return None if understood else "this version does not understand it"

    def _heads(self) -> dict[str, ev.StreamHead]:
        return {
            name: ev.StreamHead(name, event.header.seq + 1, event.leaf)
            for name, event in sorted(self._last.items())
            if streams.kind(name) in ("plan", "agent", "checks", "judge")
        }


def fold(events: Iterable[Event]) -> Folding:
    folding = Folding()
    for event in events:
        folding.add(event)
    return folding


def _begin(first: Event) -> History | None:
    if not isinstance(first.body, ev.RunPlanned):
        return None
    plan = first.body.plan
    episodes = plan.episodes()
    attempts: dict[int, list[Attempt]] = {episode.number: [] for episode in episodes}
    history = History(first.header.run or "", plan, first, episodes, attempts)
    for broken, what in [
        (first.header.stream != streams.plan(1), "the plan is not in the first plan stream"),
        (first.header.tag != plan.tag(), "the header's tag is not that of the plan"),
        (_repeats(task.id for task in plan.tasks), "a task is planned twice"),
        (_repeats(seed.label for seed in plan.seeds), "a seed is planned twice"),
        (any(_repeats(c.id for c in t.checks) for t in plan.tasks), "a check is planned twice"),
    ]:
        if broken:
            history.breaches.append(Breach(first, what))
    return history


def _repeats(names: Iterable[str]) -> bool:
    return any(count > 1 for count in Counter(names).values())


def _apply(history: History, event: Event) -> None:
    kind = streams.kind(event.header.stream)
    if history.closed and kind in ("plan", "agent", "checks"):
        raise _Broken("it comes after the run was closed")
    if event.body is None:
        history.not_understood = history.not_understood or event
    elif kind == "agent":
        _apply_agent(history, event)
    elif kind == "checks":
        _apply_checks(history, event)
    elif kind == "plan":
        _apply_plan(history, event)
    elif kind == "judge":
        _apply_judge(history, event)
    elif isinstance(event.body, ev.ReceiptIssued):
        _require(history.closed, "the receipt comes before the run was closed")
        history.receipts.append(event)
    elif isinstance(event.body, ev.RunRetracted):
        history.retraction = event.body
    elif isinstance(event.body, ev.RunPublished | ev.RunUnpublished):
        history.publication = event.body if isinstance(event.body, ev.RunPublished) else None
    elif isinstance(event.body, ev.BlobRedacted):
        history.redactions.append(event.body)
    else:
        _require(isinstance(event.body, ev.GateDecided), "it does not belong in this stream")
        history.decisions.append(event)


def _place(history: History, event: Event) -> tuple[Episode, int]:
    """The episode that the event's stream is named for, and which attempt or judging of it."""
    numbers = streams.numbers(event.header.stream)
    _require(len(numbers) == 2 and numbers[0] in history.attempts, "its episode was never planned")
    return history.episodes[numbers[0] - 1], numbers[1]


def _open_attempt(history: History, episode: int, number: int) -> Attempt:
    attempts = history.attempts.get(episode, [])
    if not 0 < number <= len(attempts):
        raise _Broken("its attempt was never started")
    if attempts[number - 1].abandoned:
        raise _Broken("its attempt had been abandoned")
    return attempts[number - 1]


def _apply_agent(history: History, event: Event) -> None:
    body, stream = event.body, event.header.stream
    attempt = history.by_stream.get(stream)
    if attempt is None or isinstance(body, ev.EpisodeStarted):
        _start_attempt(history, event)
    elif attempt.abandoned or attempt.ended:
        raise _Broken(f"its attempt had {'ended' if attempt.ended else 'been abandoned'}")
    elif isinstance(body, ev.ToolReturned):
        if step := attempt.trace.latest:
            step.result, step.malformed = (body.output, body.exit), body.error == "malformed_call"
    elif isinstance(body, ev.ModelRequested):
        if body.turn != attempt.turns + (not attempt.retrying):
            raise _Broken("its turn is out of sequence")
        if attempt.retrying:
            history.retries += 1
        elif attempt.failures:
            attempt.failures = []
        attempt.turns, attempt.retrying = body.turn, False
    elif isinstance(body, ev.ModelResponded):
        history.answered_as.add(body.model)
        history.fell_back |= body.fallback
        if body.served_by:
            history.served_by.add(body.served_by)
        history.usage.add(body)
        attempt.reply_ms.append(body.ms)
        attempt.reply, attempt.last_reply = body, Place(attempt.calls, event.idx)
    elif isinstance(body, ev.ToolCalled):
        cut_short = bool(attempt.reply and attempt.reply.truncated)
        attempt.trace.begin(event.idx, body.tool, body.arguments.blob, cut_short)
    elif isinstance(body, ev.ToolSimulated):
        _note_simulated(attempt, body, event)
    elif isinstance(body, ev.FaultInjected):
        if step := attempt.trace.latest:
            step.faults += (body.kind,)
    elif isinstance(body, ev.ModelFailed):
        history.failures[body.kind, bool(attempt.failures)] += 1
        attempt.failures.append(body)
        attempt.outages += body.kind in ev.OUTAGES
        attempt.time = event.header.time
        if body.kind == "deadline":  # The slowest replies are those that never came.
            attempt.reply_ms.append(body.ms)
        attempt.retrying = True
    elif isinstance(body, ev.TrafficOpened | ev.ExchangeRequested):
        raise _Broken("it does not belong in this stream")
    elif isinstance(body, ev.WorkspaceMaterialized):
        _require(not attempt.initial, "the attempt has two starting workspaces")
        attempt.initial = body.workspace
    elif isinstance(body, ev.WorkspaceCaptured):
        _require(not attempt.captured, "the attempt has two final workspaces")
        attempt.captured = body
    elif isinstance(body, ev.ViolationRecorded):
        _note_violation(attempt, body, event)
    elif isinstance(body, ev.EpisodeEnded):
        attempt.ended, budget = body, _place(history, event)[0].task.budget
        attempt.trace.close()
        attempt.end_place, attempt.time = Place(attempt.calls, event.idx), event.header.time
        within = attempt.turns <= budget.turns and attempt.calls <= budget.calls
        _require(within, "the episode took more turns or calls than its budget allows")
        in_time = body.ms <= budget.ms or body.end != "finished"
        _require(in_time, "the episode ran past its time, and is called finished")


def _note_simulated(attempt: Attempt, call: ev.ToolSimulated, event: Event) -> None:
    attempt.simulated.append(call)
    step = attempt.trace.latest
    attempt.place_of_call.append(step.place if step else Place(0, event.idx))
    if step:
        step.duplicate |= call.flaw == "duplicate"
        if attempt.started.tools:  # In a scenario, the step is this very call.
            step.arguments = call.arguments.blob
            step.result = None if call.tool == "wait" else call.stdout  # The time is no news.
            step.malformed = call.flaw == "malformed"


def _note_violation(attempt: Attempt, violation: ev.ViolationRecorded, event: Event) -> None:
    attempt.violations.append(violation)
    attempt.violated.append((violation.kind, Place(attempt.calls, event.idx)))


def _start_attempt(history: History, event: Event) -> None:
    episode, number = _place(history, event)
    body, earlier = event.body, history.attempts[episode.number]
    if not isinstance(body, ev.EpisodeStarted):
        raise _Broken("its attempt was never started")
    _require(number == len(earlier) + 1, "attempts are not numbered in order")
    _require(all(a.abandoned for a in earlier), "the episode is given a second chance")
    planned = episode.task.id, episode.seed, episode.trial
    _require((body.task, body.seed, body.trial) == planned, "it is not the planned episode")
    earlier.append(attempt := Attempt(number, body, time=event.header.time))
    history.by_stream[event.header.stream] = attempt


def _apply_checks(history: History, event: Event) -> None:
    episode, number = _place(history, event)
    attempt = _open_attempt(history, episode.number, number)
    body = event.body
    if isinstance(body, ev.VerificationStarted):
        _require(attempt.awaits_checks, "the attempt was not waiting to be checked")
        captured = attempt.captured.workspace if attempt.captured else None
        _require(body.workspace == captured, "the workspace checked is not the one captured")
        attempt.verification = body
        return
    _require(attempt.verification, "its verification was never started")
    if isinstance(body, ev.CheckRecorded):
        _require(any(body.check == c.id for c in episode.task.checks), "no such check was planned")
        _require(body.check not in attempt.checks, "the check has two verdicts")
        attempt.checks[body.check] = body
    elif isinstance(body, ev.ViolationRecorded):
        _note_violation(attempt, body, event)


def _apply_judge(history: History, event: Event) -> None:
    episode, number = _place(history, event)
    if history.closed:
        return  # A later judging stands beside the run's own, and never replaces it.
    _require(history.plan.judge, "no judge was planned")
    attempts = history.attempts[episode.number]
    _require(attempts and attempts[-1].verification, "its episode has not been checked")
    judgings = history.judgings.setdefault(episode.number, [])
    _require(not any(judgings), "the judge was given a second try")
    if event.header.seq == 0:
        judgings.append(None)
    else:
        _require(isinstance(event.body, ev.Judging), "the judge was given a second try")
    _require(number == len(judgings), "judgings are not numbered in order")
    if isinstance(event.body, ev.Judging):
        judgings[-1] = event.body


def _apply_plan(history: History, event: Event) -> None:
    match body := event.body:
        case ev.RunPlanned():
            raise _Broken("the run is planned twice")
        case ev.RunResumed():
            history.caps = body.caps or history.caps
        case ev.ModelIdentified(judge=False):
            history.identities.append(body)
        case ev.ModelIdentified():
            history.judge_identities.append(body)
        case ev.EpisodeAbandoned():
            attempt = _open_attempt(history, body.episode, body.attempt)
            _require(
                not attempt.ended and not attempt.captured, "an attempt that had ended is abandoned"
            )
            attempt.abandoned = True
            attempt.trace.close()
        case ev.RunClosed():
            history.closed = event
            _check_close(history, body)


def _check_close(history: History, close: ev.RunClosed) -> None:
    listed = {head.stream: head for head in close.streams}
    for name in sorted(listed.keys() | history.heads.keys()):
        claimed, found = (
            heads[name].length if name in heads else 0 for heads in (listed, history.heads)
        )
        _require(claimed == found, f"it lists {claimed} events in {name}, but there are {found}")
        _require(listed.get(name) == history.heads.get(name), f"it lists another head for {name}")
    if history.not_understood:
        return  # The missing pieces may be among those.
    for episode in history.episodes:
        attempts = history.attempts[episode.number]
        name = f"episode {episode.number}"
        _require(attempts and attempts[-1].ended, f"{name} was planned but never ended")
        last = attempts[-1]
        unchecked = last.verification and len(last.checks) < len(episode.task.checks)
        _require(not last.awaits_checks and not unchecked, f"{name} lacks a check's verdict")
