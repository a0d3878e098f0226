"""Fills a ledger with scripted runs that have the events and blobs of real ones."""

import json
import secrets

from evalledger.ledger import service
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import plan as p
from evalledger.ledger.format import streams
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.ledger.home import Home
from evalledger.ledger.recorder import Stream

EPISODES, TURNS = 16, 30
TASK = p.PlannedTask(
    "T", bytes(32), p.Budget(TURNS, TURNS, 1000), (p.PlannedCheck("c", 1000),), "terminal"
)


def grow(home: Home, events: int) -> None:
    """Adds whole runs until the log has that many events, of about 1 KB each."""
    while True:
        with home.reader() as log:
            if log.size() >= events:
                return
        _add_run(home)


def _add_run(home: Home) -> None:
    run = secrets.token_hex(8)
    made = [planner := home.stream(run, streams.plan(1))]
    plan = p.Plan(
        p.Suite("synthetic", True, planner.text("synthetic")),
        (TASK,),
        (p.Seed("s1"),),
        EPISODES,
        "standard",
        p.Model("scripted", "synthetic", "{}"),
        p.Engine("synthetic", "0", "native", confined=False, traffic_seen=False),
        concurrency=1,
        verifier=bytes(32),
        rules=p.RULES,
        sandbox=p.SandboxProfile("none", 0, 0, 0),
    )
    planner.add(ev.RunPlanned(plan), tag=plan.tag())
    home.writer.append(*planner.take())
    for number in range(1, EPISODES + 1):
        agent, checks = (home.stream(run, f(number, 1)) for f in (streams.agent, streams.checks))
        _play(agent, checks, number)
        for stream in (agent, checks):
            home.writer.append(*stream.take())
        made += agent, checks
    heads = sorted(filter(None, (stream.head() for stream in made)), key=lambda h: h.stream)
    planner.add(ev.RunClosed(tuple(heads)))
    home.writer.append(*planner.take())
    service.issue_receipts(home, service.examine(home, run))


def _play(agent: Stream, checks: Stream, trial: int) -> None:
    workspace = agent.tree(Workspace({"notes.txt": Node("file", b"hello")}))
    agent.add(ev.EpisodeStarted("T", "s1", trial, agent.text("system"), agent.text("prompt")))
    agent.add(ev.WorkspaceMaterialized(workspace))
    inserts: tuple[ev.Insert, ...] = ()
    for turn in range(1, TURNS + 1):
        command = json.dumps({"command": f"grep -rn {secrets.token_hex(8)} src"})
        arguments, output = agent.text(command), agent.text(secrets.token_hex(200))
        reply = json.dumps({"id": secrets.token_hex(100), "arguments": command})
        agent.add(ev.ModelRequested(turn, agent.text(secrets.token_hex(60)), inserts, 900 * turn))
        agent.add(ev.ModelResponded(agent.text(reply), 900, "synthetic", calls=1, tokens_in=2000))
        agent.add(ev.ToolCalled("terminal", arguments))
        agent.add(ev.ToolReturned(output, size=400, ms=20, exit=0))
        inserts = ev.Insert(10, arguments, True), ev.Insert(20, output, True)
    agent.add(ev.WorkspaceCaptured(workspace))
    agent.add(ev.EpisodeEnded("finished", 1000))
    checks.add(ev.VerificationStarted(workspace))
    checks.add(ev.CheckRecorded("c", True, checks.text("as expected")))
