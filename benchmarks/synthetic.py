"""Fills a ledger with scripted runs that have the events and blobs of real ones."""

import json
import random
import secrets
from typing import NamedTuple

from evalledger.ledger import service
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import plan as p
from evalledger.ledger.format import streams
from evalledger.ledger.format.blobs import Tree
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.ledger.home import Home
from evalledger.ledger.recorder import Stream


class Shape(NamedTuple):
    tasks: int = 1
    seeds: int = 1
    trials: int = 16
    turns: int = 30
    models: int = 0
    """With any, the script stands in for one of that many models, so that its runs are ranked."""


def size(home: Home) -> int:
    with home.reader() as log:
        return log.size()


def grow(home: Home, events: int) -> None:
    """Adds whole runs until the log has that many events, of about 1 KB each."""
    while size(home) < events:
        add_run(home, Shape())


def make_plan(planner: Stream, shape: Shape, number: int = 0) -> p.Plan:
    budget, checks = p.Budget(shape.turns, shape.turns, 1000), (p.PlannedCheck("c", 1000),)
    ranked = bool(shape.models)
    name = f"synthetic{number % shape.models}" if ranked else "synthetic"
    plan = p.Plan(
        p.Suite("synthetic", True, planner.text("synthetic")),
        tuple(
            p.PlannedTask(f"T{n}", bytes(32), budget, checks, "terminal", f"d{n % 6}")
            for n in range(shape.tasks)
        ),
        tuple(p.Seed(f"s{n + 1}") for n in range(shape.seeds)),
        shape.trials,
        "standard",
        p.Model("synthetic" if ranked else "scripted", name, "{}"),
        p.Engine("synthetic", "0", "native", confined=ranked, traffic_seen=ranked),
        concurrency=1,
        verifier=bytes(32),
        rules=p.RULES,
        sandbox=p.SandboxProfile("none", 0, 0, 0),
    )
    planner.add(ev.RunPlanned(plan), tag=plan.tag())
    return plan


def add_run(home: Home, shape: Shape, number: int = 0) -> str:
    run, chance = secrets.token_hex(8), random.Random(number)
    made = [planner := home.stream(run, streams.plan(1))]
    plan = make_plan(planner, shape, number)
    home.writer.append(*planner.take())
    runner, verifier = home.signer("runner"), home.signer("verifier")
    for episode in plan.episodes():
        agent = home.stream(run, streams.agent(episode.number, 1), runner)
        checks = home.stream(run, streams.checks(episode.number, 1), verifier)
        checks.add(ev.VerificationStarted(_play(agent, episode, plan.model.name)))
        passed = not shape.models or chance.random() < 0.7
        checks.add(ev.CheckRecorded("c", passed, checks.text("as expected")))
        for stream in (agent, checks):
            home.writer.append(*stream.take())
        made += agent, checks
    heads = sorted(filter(None, (stream.head() for stream in made)), key=lambda h: h.stream)
    planner.add(ev.RunClosed(tuple(heads)))
    home.writer.append(*planner.take())
    service.issue_receipts(home, service.examine(home, run))
    return run


def begin(agent: Stream, episode: p.Episode) -> None:
    texts = agent.text("system"), agent.text("prompt")
    agent.add(ev.EpisodeStarted(episode.task.id, episode.seed, episode.trial, *texts))


def _play(agent: Stream, episode: p.Episode, model: str) -> Tree:
    begin(agent, episode)
    agent.add(ev.WorkspaceMaterialized(agent.tree(Workspace({}))))
    inserts: tuple[ev.Insert, ...] = ()
    for turn in range(1, episode.task.budget.turns + 1):
        command = json.dumps({"command": f"grep -rn {secrets.token_hex(8)} src"})
        arguments, output = agent.text(command), agent.text(secrets.token_hex(200))
        reply = json.dumps({"id": secrets.token_hex(100), "arguments": command})
        agent.add(ev.ModelRequested(turn, agent.text(secrets.token_hex(60)), inserts, 900 * turn))
        agent.add(ev.ModelResponded(agent.text(reply), 900, model, calls=1, tokens_in=2000))
        agent.add(ev.ToolCalled("terminal", arguments))
        agent.add(ev.ToolReturned(output, size=400, ms=20, exit=0))
        inserts = ev.Insert(10, arguments, True), ev.Insert(20, output, True)
    workspace = agent.tree(Workspace({"notes.txt": Node("file", b"hello")}))
    agent.add(ev.WorkspaceCaptured(workspace))
    agent.add(ev.EpisodeEnded("finished", 1000))
    return workspace
