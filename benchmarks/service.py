"""Times `ledger serve`: ingest against Ed25519's own rate, and every page as the ledger grows.

Exits 1 if a required figure is missed.
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

from benchmarks import appends, machine, report, synthetic
from benchmarks.process import TOOLS, BenchmarkError
from benchmarks.synthetic import Shape
from evalledger.ledger import own_audit
from evalledger.ledger.admin import notes, producers
from evalledger.ledger.format import batch, streams
from evalledger.ledger.format.entry import log_id
from evalledger.ledger.home import Home
from evalledger.ledger.recorder import Stream
from evalledger.ledger.remote.credentials import Credentials, read_credentials
from evalledger.ledger.remote.link import Link
from evalledger.ledger.store import tokens

SMALL, ROUNDS, VIEWS = 10_000, 5, 31
SENDERS, BATCHES = 4, 30
USUAL = Shape(tasks=16, seeds=3, trials=1, turns=10, models=20)
LONG_EPISODE = Shape(trials=1, turns=2500)
OBJECTIVES = '[[objectives]]\nindicator = "completion"\ntarget = 0.5\n'


@contextmanager
def serving(home: Home) -> Iterator[tuple[str, int]]:
    """Its URL, and its process."""
    (objectives := home.path / "slo.toml").write_text(OBJECTIVES)
    options = "serve", "--port", "0", "--slo", str(objectives), "--json"
    command = [sys.executable, "-m", "evalledger.api.cli", *options]
    environment = {**os.environ, "LEDGER_HOME": str(home.path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as server:
        assert server.stdout is not None
        try:
            yield json.loads(server.stdout.readline())["url"], server.pid
        finally:
            server.terminate()


def signed_batches(own: Credentials, count: int) -> list[bytes]:
    """Of a new run, with the events that the appends are timed on."""
    run, log, signers = secrets.token_hex(8), log_id(own.trust.origin), own.signers()
    planner = Stream(log, run, streams.plan(1), signers["planner"], os.urandom(32))
    plan = synthetic.make_plan(planner, Shape(trials=count))
    bodies = list(batch.encoded(*planner.take()))
    for episode in plan.episodes():
        name = streams.agent(episode.number, 1)
        synthetic.begin(agent := Stream(log, run, name, signers["runner"], os.urandom(32)), episode)
        for _ in range(appends.BATCH - 1):
            appends.add(agent, secrets.token_hex(512))
        bodies += batch.encoded(*agent.take())
    return bodies


def ingested_a_second(url: str, own: Credentials, senders: int) -> float:
    def send(bodies: list[bytes]) -> int:
        with closing(Link(url, own.token)) as link:
            answers = (link.ask("POST", "/api/v1/producer/events", body) for body in bodies)
            return sum(json.loads(answer)["added"] for answer in answers)

    prepared = [signed_batches(own, SENDERS * BATCHES // senders) for _ in range(senders)]
    with ThreadPoolExecutor(senders) as pool:
        started = time.perf_counter()
        added = sum(pool.map(send, prepared))
        return added / (time.perf_counter() - started)


def measure_ingest(scratch: Path) -> list[dict[str, str]]:
    with closing(Home(scratch / "ingest")) as home:
        producers.add(home, "bench", scratch / "producer")
        own = read_credentials(scratch / "producer")
        with serving(home) as (url, _):
            rounds = [
                (
                    *(ingested_a_second(url, own, n) for n in (SENDERS, 1)),
                    machine.verifications_a_second(),
                )
                for _ in range(ROUNDS)
            ]
        audit = own_audit.audit(home, None)
    if audit.contradictions or audit.events < ROUNDS * 2 * SENDERS * BATCHES * appends.BATCH:
        raise BenchmarkError("the ledger does not hold what was sent")
    return [
        report.faster(
            f"ingest from {who}, against Ed25519 verifications",
            *report.middle_round([(r[place], r[-1]) for r in rounds]),
            0.6,
            1.3,
        )
        for place, who in enumerate((f"{SENDERS} producers", "1 producer"))
    ]


def fill(home: Home, events: int) -> dict[str, str]:
    """Returns the path of each page, with the runs in it taken from the middle of the log."""
    long, runs = synthetic.add_run(home, LONG_EPISODE), list[str]()
    notes.publish(home, long, with_hidden=True)
    start = synthetic.size(home)  # The small ledger has its events besides the long episode.
    while synthetic.size(home) < start + events:
        runs.append(synthetic.add_run(home, USUAL, len(runs)))
        notes.publish(home, runs[-1])
    run, other = runs[len(runs) // 2 :][:2]
    with home.reader() as log:
        event = [stored.idx for stored in log.events(run)][500]
    of_run = "", "/episodes", "/episodes/7", "/episodes/7/changes", "/events", "/history", "/matrix"
    return {
        **{path: path for path in ("/", "/runs", "/history", "/matrix", "/slo", "/log", "/verify")},
        **{f"/runs/RUN{rest}": f"/runs/{run}{rest}" for rest in (*of_run, "/badge.svg")},
        "/runs/RUN/events/IDX": f"/runs/{run}/events/{event}",
        "/leaderboard/RUN": f"/leaderboard/{run}",
        "/diff": f"/diff?before={run}&after={other}",
        "an episode of 10,000 events": f"/runs/{long}/episodes/1",
    }


def seconds(link: Link, path: str) -> float:
    started = time.perf_counter()
    link.ask("GET", path)
    return time.perf_counter() - started


class Site:
    def __init__(self, home: Home, events: int, stack: ExitStack) -> None:
        self.paths, token = fill(home, events), tokens.mint()
        with home.database.transaction(write=True) as connection:
            tokens.add(connection, token, "bench", ("read",))
        url, self._process = stack.enter_context(serving(home))
        self._public, self._reader = Link(url), Link(url, token)
        self.ready_seconds = seconds(self._public, "/api/v1/leaderboard")

    def view(self, name: str) -> float:
        return seconds(self._reader if name == "/slo" else self._public, self.paths[name])

    def megabytes(self) -> float:
        status = Path(f"/proc/{self._process}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def measure_pages(scratch: Path, events: int) -> list[dict[str, str]]:
    rows = []
    with ExitStack() as stack:
        large, small = (
            Site(stack.enter_context(closing(Home(scratch / name))), size, stack)
            for name, size in (("large", events), ("small", SMALL))
        )
        time.sleep(2)  # Until the objectives have been evaluated.
        for name in large.paths:
            first = [site.view(name) for site in (large, small)]
            views = [(large.view(name), small.view(name)) for _ in range(VIEWS)]
            row = report.flat(name, *map(median, zip(*views, strict=True)))
            rows.append(
                row | {"first views": " and ".join(f"{s * 1000:.0f}" for s in first) + " ms"}
            )
        print(f"\nPages at {events:,} events, against {SMALL:,}:\n\n{report.table(rows)}\n")
        for site, size in (large, events), (small, SMALL):
            ready = f"first page {site.ready_seconds:.1f} s after listening"
            print(f"- At {size:,} events: {ready}; peak memory {site.megabytes():.0f} MB")
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.service", description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000, help="0 times ingest alone")
    events = parser.parse_args().events
    TOOLS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=TOOLS) as name:
        os.environ["LEDGER_STATE"] = f"{name}/state"
        print(report.table(rows := measure_ingest(Path(name))), flush=True)
        rows += measure_pages(Path(name), events) if events else []
        print(machine.describe(Path(name), []))
    return report.exit_status(rows)


if __name__ == "__main__":
    sys.exit(main())
