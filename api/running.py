"""Starts and resumes runs: hands the runner a recorder, then has the receipts issued."""

import asyncio
import secrets
import signal
from collections.abc import Coroutine, Iterator
from contextlib import aclosing
from functools import partial
from typing import Any, NamedTuple

from evalledger import __version__
from evalledger.ledger import service
from evalledger.ledger.audit.effects import read_effects
from evalledger.ledger.errors import BadInput, Inconclusive, LedgerError
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import streams
from evalledger.ledger.home import Home
from evalledger.ledger.projections.history import Attempt, History
from evalledger.ledger.service import Examined
from evalledger.ledger.witness.client import hand_out
from evalledger.runner import plan as planning
from evalledger.runner.cancellation import in_thread
from evalledger.runner.episode import Frozen, Player
from evalledger.runner.models.runtimes import ModelChoice, connect
from evalledger.runner.run import Job, Observer, finish_run
from evalledger.runner.stage import prepare
from evalledger.tasks.suite import LoadedSuite, load_suite


class Sitting(NamedTuple):
    examined: Examined
    stopped_by: LedgerError | None
    """Why it stopped before the close, if it did."""


def start(home: Home, request: planning.Request, observer: Observer) -> Sitting:
    run = secrets.token_hex(8)
    with home.claim(run):
        return _sit(home, run, observer, _start(home, run, request, observer))


def resume(home: Home, name: str, observer: Observer) -> Sitting:
    run = home.find_run(name)
    with home.claim(run):
        examined = service.examine(home, run, to_go_on=True)
        examined.require_intact(to="resumed")
        history = examined.card.history
        if history.closed:
            return Sitting(service.issue_receipts(home, examined), None)
        return _sit(
            home, run, observer, _resume(home, history, *_planned_inputs(examined), observer)
        )


def _sit(home: Home, run: str, observer: Observer, work: Coroutine[Any, Any, None]) -> Sitting:
    try:
        asyncio.run(_until_signalled(work))
    except LedgerError as error:
        with home.reader() as log:
            recorded = run in log.runs()
        if isinstance(error, BadInput) or not recorded:
            raise
        return Sitting(service.examine(home, run), error)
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
        raise Inconclusive("Interrupted.") from None


async def _start(home: Home, run: str, request: planning.Request, observer: Observer) -> None:
    client = connect(request.model, request.suite.tasks)
    async with aclosing(client), aclosing(home.recorder(run)) as recorder:
        stage = await prepare(request.suite, request.seeds, request.level, [home.path])
        identity = await client.identify()

        planner = recorder.stream(streams.plan(1))
        plan = planning.make_plan(request, planner)
        planner.add(ev.RunPlanned(plan), tag=plan.tag())
        planner.add(identity)
        await recorder.commit(planner)

        await in_thread(partial(_cosign, home, observer))
        jobs = [Job(episode, attempt=1) for episode in plan.episodes()]
        observer.began(run, len(jobs), done=0)
        player = Player(stage, client, plan.model.name, recorder)
        await finish_run(player, planner, jobs, plan.concurrency, [], observer)


def _planned_inputs(examined: Examined) -> tuple[LoadedSuite, ModelChoice]:
    plan = examined.card.history.plan
    suite = load_suite(examined.text(plan.suite.source) or "", [task.id for task in plan.tasks])
    planning.require_same_tasks(plan, suite)
    model = plan.model
    return suite, ModelChoice(
        model.runtime, model.name, model.parameters, examined.text(model.base_url)
    )


async def _resume(
    home: Home, history: History, suite: LoadedSuite, model: ModelChoice, observer: Observer
) -> None:
    plan, client = history.plan, connect(model, suite.tasks)
    async with aclosing(client), aclosing(home.recorder(history.run)) as recorder:
        stage = await prepare(suite, [seed.label for seed in plan.seeds], plan.level, [home.path])
        identity = await client.identify()
        planning.require_same_model(history.identities[0], identity)

        sitting = 1 + sum(streams.kind(name) == "plan" for name in history.heads)
        planner = recorder.stream(streams.plan(sitting))
        planner.add(ev.RunResumed(__version__))
        planner.add(identity)
        for number, attempts in history.attempts.items():
            if attempts and not attempts[-1].ended and not attempts[-1].abandoned:
                planner.add(ev.EpisodeAbandoned(number, attempts[-1].number))
        await recorder.commit(planner)

        jobs = list(_jobs_left(home, history))
        observer.began(history.run, len(history.episodes), len(history.episodes) - len(jobs))
        player = Player(stage, client, plan.model.name, recorder)
        earlier = list(history.heads.values())
        await finish_run(player, planner, jobs, plan.concurrency, earlier, observer)


def _jobs_left(home: Home, history: History) -> Iterator[Job]:
    for episode in history.episodes:
        attempts = history.attempts[episode.number]
        if not attempts or not attempts[-1].ended:
            yield Job(episode, len(attempts) + 1)
        elif attempts[-1].awaits_checks:
            yield Job(episode, len(attempts), partial(_frozen, home, history.run, attempts[-1]))


def _frozen(home: Home, run: str, attempt: Attempt) -> Frozen:
    assert attempt.ended is not None
    assert attempt.captured is not None
    with home.reader() as log:
        effects = read_effects(log.blobs, run, attempt)
    return Frozen(attempt.ended.end, effects, attempt.captured.workspace)
