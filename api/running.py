"""Starts and resumes runs: hands the runner a recorder, then has the receipts issued."""

import asyncio
import secrets
import signal
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

from evalledger import __version__
from evalledger.api import work_left
from evalledger.ledger import service
from evalledger.ledger.errors import BadInput, Interrupted, LedgerError
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.plan import Caps, Model
from evalledger.ledger.format.usage import Usage
from evalledger.ledger.home import Home
from evalledger.ledger.projections.history import History
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.ledger.service import Examined
from evalledger.ledger.witness.client import hand_out
from evalledger.runner import plan as planning
from evalledger.runner.cancellation import in_thread
from evalledger.runner.conversation import Line
from evalledger.runner.episode import Player
from evalledger.runner.judging import Judge
from evalledger.runner.models.choice import ModelChoice, about_the_judge
from evalledger.runner.models.client import Client
from evalledger.runner.models.connecting import connect
from evalledger.runner.models.remote import connect_judge
from evalledger.runner.run import Job, Observer, Plays, close_run, play_all
from evalledger.runner.spending import Spending
from evalledger.runner.stage import prepare
from evalledger.runner.turnstile import Turnstile
from evalledger.tasks.suite import load_suite


class Sitting(NamedTuple):
    examined: Examined
    stopped_by: LedgerError | None
    """Why it stopped before the close, if it did."""


def start(home: Home, request: planning.Request, observer: Observer) -> Sitting:
    planning.require_playable(request)
    run = secrets.token_hex(8)
    with home.claim(run):
        return _sit(home, run, observer, _start(home, run, request, observer))


def resume(home: Home, name: str, observer: Observer, caps: Caps | None = None) -> Sitting:
    run = home.find_run(name)
    with home.claim(run):
        examined = service.examine(home, run, to_go_on=True)
        examined.require_intact(to="resumed")
        history = examined.card.history
        if history.closed:
            return Sitting(service.issue_receipts(home, examined), None)
        return _sit(
            home, run, observer, _resume(home, history, _planned_request(examined, caps), observer)
        )


def _sit(home: Home, run: str, observer: Observer, work: Coroutine[Any, Any, None]) -> Sitting:
    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        asyncio.run(_until_signalled(work))
    except LedgerError as error:
        with home.reader() as log:
            recorded = run in log.runs()
        if isinstance(error, BadInput) or not recorded:
            raise
        return Sitting(service.examine(home, run), error)
    finally:
        signal.signal(signal.SIGTERM, on_termination)  # The loop leaves the default in its place.
    examined = service.issue_receipts(home, service.examine(home, run))
    _cosign(home, observer)
    return Sitting(examined, None)


def _cosign(home: Home, observer: Observer) -> None:
    """Witnesses see the plan before any result, so that a bad run cannot be rolled back unseen."""
    if home.keys.trust().witnesses:
        for problem in hand_out(home).problems:
            observer.warn(problem)


async def _until_signalled(work: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(work)
    for number in (signal.SIGINT, signal.SIGTERM):
        # A second signal must not cut short the saving that the first began.
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: task.cancelling() or task.cancel()
        )
    try:
        await task
    except asyncio.CancelledError:
        raise Interrupted("Interrupted.") from None


async def _start(home: Home, run: str, request: planning.Request, observer: Observer) -> None:
    async with _ready(home, run, request, Usage()) as crew:
        planner = crew.recorder.stream(streams.plan(1))
        plan = planning.make_plan(request, crew.identities[0], planner)
        planner.add(ev.RunPlanned(plan), tag=plan.tag())
        await crew.begin(planner)

        await in_thread(partial(_cosign, home, observer))
        jobs = [Job(episode, attempt=1) for episode in plan.episodes()]
        observer.began(run, len(jobs), done=0)
        await play_all(crew.players, jobs, plan.concurrency, observer)
        await crew.finish(planner, [], observer)


def _planned_request(examined: Examined, raised: Caps | None) -> planning.Request:
    def choice(model: Model) -> ModelChoice:
        url = examined.text(model.base_url)
        return ModelChoice(
            model.runtime, model.name, model.parameters, url, model.api, model.stream
        )

    plan = examined.card.history.plan
    caps = examined.card.history.caps or plan.caps
    if raised and raised != Caps() and caps:
        raised = Caps(raised.tokens or caps.tokens, raised.cost or caps.cost)
    suite = load_suite(examined.text(plan.suite.source) or "", [task.id for task in plan.tasks])
    planning.require_same_tasks(plan, suite)
    seeds = tuple(seed.label for seed in plan.seeds)
    judge = choice(plan.judge) if plan.judge else None
    return planning.Request(
        suite,
        choice(plan.model),
        seeds,
        plan.level,
        concurrency=plan.concurrency,
        judge=judge,
        prices=plan.prices,
        caps=raised or caps,
        tool_mode=plan.engine.tool_mode,
    )


async def _resume(
    home: Home, history: History, request: planning.Request, observer: Observer
) -> None:
    async with _ready(home, history.run, request, history.usage) as crew:
        planned = [*history.identities[:1], *history.judge_identities[:1]]
        for was, now in zip(planned, crew.identities, strict=True):
            planning.require_same_model(was, now)

        sitting = 1 + sum(streams.kind(name) == "plan" for name in history.heads)
        planner = crew.recorder.stream(streams.plan(sitting))
        planner.add(ev.RunResumed(__version__, request.caps))
        for number, attempts in history.attempts.items():
            if attempts and not attempts[-1].ended and not attempts[-1].abandoned:
                planner.add(ev.EpisodeAbandoned(number, attempts[-1].number))
        await crew.begin(planner)

        jobs = list(work_left.jobs(history, home.blobs))
        observer.began(history.run, len(history.episodes), len(history.episodes) - len(jobs))
        await play_all(crew.players, jobs, history.plan.concurrency, observer)
        await crew.finish(planner, list(history.heads.values()), observer)


class _Crew(NamedTuple):
    home: Home
    recorder: Recorder
    client: Client
    players: dict[str, Plays]
    judge: Judge | None
    identities: list[ev.ModelIdentified]
    """The model's, then the judge's, before anything was recorded."""

    async def begin(self, planner: Stream) -> None:
        for identity in self.identities:
            planner.add(identity)
        await self.recorder.commit(planner)

    async def finish(
        self, planner: Stream, earlier: list[ev.StreamHead], observer: Observer
    ) -> None:
        planner.add(await self.client.identify())
        # Last, so that a judge on the model's server never spends the model's time budget.
        if self.judge:
            await self._judge(self.judge, planner, observer)
        await close_run(self.recorder, planner, earlier)

    async def _judge(self, judge: Judge, planner: Stream, observer: Observer) -> None:
        player, recorder = self.players["terminal"], self.recorder
        assert isinstance(player, Player)
        # A judge that went down meanwhile stops the run here, before a one and only try is spent.
        planner.add(await judge.identify())
        await recorder.commit(planner)
        history = service.examine(self.home, recorder.run).card.history
        hearings, failures = work_left.hearings(history, self.home.blobs), 0
        for done, hearing in enumerate(hearings, 1):
            judging = await judge.hear(hearing, player.stage, player.model, recorder)
            failures += isinstance(judging, ev.JudgeFailed)
            observer.judged(hearing.episode, judging, done, len(hearings))
            if isinstance(judging, ev.JudgeFailed) and judging.kind == "provider_error":
                break  # There can be no total now, and each further request might wait in vain.
        if not failures:  # Otherwise no grade counts, and a dead judge must not keep the run open.
            planner.add(await judge.identify())


@asynccontextmanager
async def _ready(
    home: Home, run: str, request: planning.Request, used: Usage
) -> AsyncIterator[_Crew]:
    async with AsyncExitStack() as stack:
        suite, level = request.suite, request.level
        client, judge = connect(request.model, suite, level, request.tool_mode), None
        stack.push_async_callback(client.aclose)
        if request.judge:
            with about_the_judge():
                judge = Judge(connect_judge(request.judge, request.model))
            stack.push_async_callback(judge.client.aclose)
        recorder = await stack.enter_async_context(aclosing(home.recorder(run)))
        spending = Spending(request.caps or Caps(), request.prices, used)
        line = Line(client, spending, turnstile=Turnstile(request.concurrency or 1))
        players: dict[str, Plays] = {}
        if suite.tasks:
            stage = await prepare(suite, request.seeds, level, [home.path])
            players["terminal"] = Player(stage, line, request.model.name, recorder)
        if suite.scenarios:
            from evalledger.runner.trial import ScenarioPlayer  # Slow to import.

            scenarios = {scenario.id: scenario for scenario in suite.scenarios}
            players["scenario"] = ScenarioPlayer(scenarios, level, line, recorder)
        identities = [await party.identify() for party in (client, judge) if party]
        yield _Crew(home, recorder, client, players, judge, identities)
