"""Writes runs event by event with a ledger's real keys, honestly or not."""

import secrets

from msgspec.structs import replace

from evalledger.api import running
from evalledger.api.cli.progress import Lines
from evalledger.ledger import own_audit, service
from evalledger.ledger.crypto.merkle import leaf_hash
from evalledger.ledger.format import blobs, canonical, entry, streams
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import plan as p
from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.ledger.keeper import Here
from evalledger.runner.models.choice import choose
from evalledger.runner.plan import Request
from evalledger.tasks.suite import load_suite

TASK = p.PlannedTask(
    "T",
    bytes(32),
    p.Budget(5, 5, 5000),
    (p.PlannedCheck("a", 500), p.PlannedCheck("b", 2000)),
    "terminal",
)


class Forge:
    def __init__(self, home, **changes):
        self.home, self.run, self.streams = home, secrets.token_hex(8), {}
        self.planner = self.stream(streams.plan(1))
        honest = p.Plan(
            suite=p.Suite("suite", True, self.planner.text("suite")),
            tasks=(TASK,),
            seeds=(p.Seed("s1"),),
            trials=1,
            level="standard",
            model=p.Model("compat", "m", "{}"),
            engine=p.Engine("evalledger", "0", "native", confined=True, traffic_seen=True),
            concurrency=1,
            verifier=bytes(32),
            rules=p.RULES,
            sandbox=p.SandboxProfile("bwrap", 1, 1, 1),
        )
        self.plan = replace(honest, **changes)
        self.planner.add(ev.RunPlanned(self.plan), tag=self.plan.tag())
        self.commit(self.planner)

    def stream(self, name):
        self.streams[name] = self.home.stream(self.run, name)
        return self.streams[name]

    def commit(self, stream, *events):
        for event in events:
            stream.add(event)
        self.home.writer.append(*stream.take())

    def start(self, number=1, attempt=1, model="m"):
        episode = self.plan.episodes()[number - 1]
        stream = self.stream(streams.agent(number, attempt))
        text = stream.text("text")
        started = ev.EpisodeStarted(episode.task.id, episode.seed, episode.trial, text, text)
        self.commit(stream, started, ev.ModelRequested(1, text), ev.ModelResponded(text, 1, model))
        return stream

    def end(self, stream, end="finished"):
        tree = stream.tree(Workspace({"file": Node("file", b"work")}))
        self.commit(stream, ev.WorkspaceCaptured(tree), ev.EpisodeEnded(end, 1))
        return tree

    def check(self, tree, number=1, attempt=1, **verdicts):
        stream = self.stream(streams.checks(number, attempt))
        recorded = [ev.CheckRecorded(c, v, stream.text("why")) for c, v in verdicts.items()]
        self.commit(stream, ev.VerificationStarted(tree), *recorded)
        return stream

    def episode(self, number=1, attempt=1, end="finished", model="m", a=True, b=True):
        tree = self.end(self.start(number, attempt, model), end)
        if end not in ev.UNMEASURED_ENDS:
            self.check(tree, number, attempt, a=a, b=b)
        return self

    def judge(self, number, points, model="judge", judging=1):
        stream = self.stream(streams.judge(number, judging))
        text = stream.text("reasons")
        self.commit(stream, ev.JudgeRequested(text), ev.JudgeResponded(text, points, text, model))

    def close(self, leaving_out=()):
        names = sorted(set(self.streams) - set(leaving_out))
        self.commit(self.planner, ev.RunClosed(tuple(self.streams[name].head() for name in names)))
        return self

    def finish(self):
        self.close()
        return service.issue_receipts(self.home, service.examine(self.home, self.run)).card

    def audit(self):
        return own_audit.audit(self.home, self.run)


def append(home, run, stream, type_name, body, signer, after=None):
    """Signs whatever it is given, as no stream or writer of ours would."""
    raw, salt = body if isinstance(body, bytes) else canonical.encode(body), bytes(16)
    header = entry.Header(
        v=1,
        log=entry.log_id(home.keys.trust().origin),
        run=run,
        stream=stream,
        seq=after.seq + 1 if after else 0,
        prev=leaf_hash(after.entry) if after else None,
        type=type_name,
        key=signer.verifier.id,
        time=0,
        body=blobs.commit(salt, raw),
    )
    writer = home.unguarded_writer()
    writer._admit = lambda *_: None
    writer.append([entry.Record(header, entry.sign(header, signer), salt, raw)], {})


def run_in_process(home, suite, agent="noop"):
    """A real run, in which a test can change how evalledger behaves."""
    only = ["K2"] if suite == "terminal" else []
    request = Request(load_suite(str(suite), only), choose(f"scripted/{agent}"))
    return running.start(Here(home), request, Lines()).examined.card
