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
from evalledger.ledger.errors import BadInput, Interrupted, LedgerError, MachineFault, Tampered
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.format.plan import Caps, Model
from evalledger.ledger.format.usage import Usage
from evalledger.ledger.keeper import Keeper
from evalledger.ledger.projections.history import History
from evalledger.ledger.recorder import Recorder, Stream
from evalledger.ledger.service import Examined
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


def start(keeper: Keeper, request: planning.Request, observer: Observer) -> Sitting:
    planning.require_playable(request)
    run = secrets.token_hex(8)
    with keeper.claim(run):
        return _sit(keeper, run, observer, _start(keeper, run, request, observer))


def resume(keeper: Keeper, name: str, observer: Observer, caps: Caps | None = None) -> Sitting:
    run = keeper.find_run(name)
    with keeper.claim(run):
        examined = keeper.examine(run, to_go_on=True)
        examined.require_intact(to="resumed")
        history = examined.card.history
        if history.closed:
            return Sitting(examined if examined.receipts else keeper.issue_receipts(run), None)
        work = _resume(keeper, history, _planned_request(examined, caps), observer)
        return _sit(keeper, run, observer, work)


def _sit(keeper: Keeper, run: str, observer: Observer, work: Coroutine[Any, Any, None]) -> Sitting:
    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        try:
            asyncio.run(_until_signalled(work, keeper))
        finally:
            signal.signal(signal.SIGTERM, on_termination)  # The loop leaves the default there.
        examined = keeper.issue_receipts(run)
    except LedgerError as error:
        if isinstance(error, BadInput | Tampered) or not keeper.has(run):
            raise
        keeper.stop_waiting()
        try:
            return Sitting(keeper.examine(run), error)
        except MachineFault:
            raise type(error)(str(error), how_to_finish(keeper, run)) from None
    _cosign(keeper, observer)
    return Sitting(examined, None)


def how_to_finish(keeper: Keeper, run: str) -> str:
    return f"`ledger resume {run}{keeper.resume_options}` finishes the run."


def _cosign(keeper: Keeper, observer: Observer) -> None:
    """Witnesses see the plan before any result, so that a bad run cannot be rolled back unseen."""
    for problem in keeper.cosign():
        observer.warn(problem)


async def _until_signalled(work: Coroutine[Any, Any, None], keeper: Keeper) -> None:
    def interrupt() -> None:
        keeper.stop_waiting()
        if not task.cancelling():  # A second signal must not cut short the first one's saving.
            task.cancel()

    task = asyncio.create_task(work)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupt)
    try:
        await task
    except asyncio.CancelledError:
        raise Interrupted("Interrupted.") from None


async def _start(keeper: Keeper, run: str, request: planning.Request, observer: Observer) -> None:
    async with _ready(keeper, run, request, Usage()) as crew:
        planner = crew.recorder.stream(streams.plan(1))
        plan = planning.make_plan(request, crew.identities[0], planner)
        planner.add(ev.RunPlanned(plan), tag=plan.tag())
        await crew.begin(planner)

        await in_thread(partial(_cosign, keeper, observer))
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
    keeper: Keeper, history: History, request: planning.Request, observer: Observer
) -> None:
    async with _ready(keeper, history.run, request, history.usage) as crew:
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

        jobs = list(work_left.jobs(history, keeper.blobs))
        observer.began(history.run, len(history.episodes), len(history.episodes) - len(jobs))
        await play_all(crew.players, jobs, history.plan.concurrency, observer)
        await crew.finish(planner, list(history.heads.values()), observer)


class _Crew(NamedTuple):
    keeper: Keeper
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
        history = (await in_thread(partial(self.keeper.examine, recorder.run))).card.history
        hearings, failures = work_left.hearings(history, self.keeper.blobs), 0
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
    keeper: Keeper, run: str, request: planning.Request, used: Usage
) -> AsyncIterator[_Crew]:
    async with AsyncExitStack() as stack:
        suite, level = request.suite, request.level
        client, judge = connect(request.model, suite, level, request.tool_mode), None
        stack.push_async_callback(client.aclose)
        if request.judge:
            with about_the_judge():
                judge = Judge(connect_judge(request.judge, request.model))
            stack.push_async_callback(judge.client.aclose)
        recorder = await stack.enter_async_context(aclosing(keeper.recorder(run)))
        spending = Spending(request.caps or Caps(), request.prices, used)
        identities = [await party.identify() for party in (client, judge) if party]
        line = Line(client, spending, turnstile=Turnstile(request.at_once(identities[0])))
        players: dict[str, Plays] = {}
        if suite.tasks:
            stage = await prepare(suite, request.seeds, level, keeper.private)
            players["terminal"] = Player(stage, line, request.model.name, recorder)
        if suite.scenarios:
            from evalledger.runner.trial import ScenarioPlayer  # Slow to import.

            scenarios = {scenario.id: scenario for scenario in suite.scenarios}
            players["scenario"] = ScenarioPlayer(scenarios, level, line, recorder)
        yield _Crew(keeper, recorder, client, players, judge, identities)
