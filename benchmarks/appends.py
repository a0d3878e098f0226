"""Times signed, durable appends of 1 KB events beside eventsourcing, which signs nothing.

Exits 1 if a required figure is missed, and 70 if something could not be measured.
"""

import argparse
import asyncio
import gc
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, closing
from itertools import count
from pathlib import Path

from benchmarks import install, machine, report
from benchmarks.process import ROOT, TOOLS, BenchmarkError
from evalledger.ledger.crypto.note import open_checkpoint
from evalledger.ledger.format import entry, streams
from evalledger.ledger.format.blobs import references
from evalledger.ledger.format.events import ToolReturned
from evalledger.ledger.home import Home
from evalledger.ledger.recorder import Recorder, Stream

EVENTS, PRODUCERS, EPISODE, BATCH = 122_880, 64, 120, 256
SINGLE_SAVES = 15_000  # About as long as the other measurements take.
RUN = "0" * 16

Workload = Callable[[Recorder, list[str]], Awaitable[None]]


def add(stream: Stream, output: str) -> None:
    stream.add(ToolReturned(stream.text(output), size=len(output), ms=1, exit=0))


async def producers(recorder: Recorder, outputs: list[str]) -> None:
    """Each plays episodes, and awaits the commit of every event."""
    episodes = count(1)

    async def produce(share: list[str]) -> None:
        for first in range(0, len(share), EPISODE):
            stream = recorder.stream(streams.agent(next(episodes), 1))
            for output in share[first : first + EPISODE]:
                add(stream, output)
                await recorder.commit(stream)

    await asyncio.gather(*(produce(outputs[number::PRODUCERS]) for number in range(PRODUCERS)))


async def bulk(recorder: Recorder, outputs: list[str]) -> None:
    """One stream, and a commit to a batch, as the peer has. One is signed as the last is stored."""
    stream, commits = recorder.stream(streams.agent(1, 1)), []
    for first in range(0, len(outputs), BATCH):
        for output in outputs[first : first + BATCH]:
            add(stream, output)
        commits.append(recorder.commit(stream))
        if commits[1:]:
            await commits.pop(0)
    await commits.pop()


async def bulk_in_step(recorder: Recorder, outputs: list[str]) -> None:
    """The same, but nothing is signed until the last batch is durable."""
    stream = recorder.stream(streams.agent(1, 1))
    for first in range(0, len(outputs), BATCH):
        for output in outputs[first : first + BATCH]:
            add(stream, output)
        await recorder.commit(stream)


def ours_a_second(workload: Workload, scratch: Path) -> float:
    outputs = [secrets.token_hex(512) for _ in range(EVENTS)]

    async def seconds(recorder: Recorder) -> float:
        started = time.perf_counter()
        async with aclosing(recorder):
            await workload(recorder, outputs)
            return time.perf_counter() - started

    with tempfile.TemporaryDirectory(dir=scratch) as folder, closing(Home(Path(folder))) as home:
        rate = EVENTS / asyncio.run(seconds(home.recorder(RUN)))
        check_stored(home, outputs)
    return rate


def check_stored(home: Home, outputs: list[str]) -> None:
    """Every output is in a signed event, and the signed checkpoint counts them all."""
    key = home.signer("runner").verifier
    with home.reader() as log:
        events, blobs = list(log.events(RUN)), dict(log.blobs(RUN))
        covered = open_checkpoint(log.checkpoint(), home.keys.trust().logs).size == log.size()
    signed = (event for event in events if entry.is_signed_by(event.entry, key))
    wanted = (commitment for event in signed for commitment, _ in references(event.body))
    stored = [blobs[commitment].data.decode() for commitment in wanted if commitment in blobs]
    if not covered or sorted(stored) != sorted(outputs):
        raise BenchmarkError("the ledger does not hold exactly the events that were committed")


def peer_a_second(events: int, at_a_time: int, scratch: Path) -> float:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        arguments = f"{folder}/events.db", str(events), str(at_a_time)
        command = [install.PYTHON, "-m", "benchmarks.peers.run_eventsourcing", *arguments]
        return float(subprocess.check_output(command, cwd=ROOT))


def measure(repeats: int, scratch: Path) -> list[dict[str, str]]:
    rounds = []
    for _ in range(repeats):  # In turns, so that a busy spell does not fall on one contender.
        rates = {
            "producers": ours_a_second(producers, scratch),
            "peer, singly": peer_a_second(SINGLE_SAVES, 1, scratch),
            "bulk": ours_a_second(bulk, scratch),
            "peer, in batches": peer_a_second(EVENTS, BATCH, scratch),
            "bulk, in step": ours_a_second(bulk_in_step, scratch),
        }
        print("; ".join(f"{name}: {rate:,.0f}/s" for name, rate in rates.items()), file=sys.stderr)
        rounds.append(rates)

    def usual(ours: str, peer: str) -> tuple[float, float]:
        return report.middle_round([(rates[ours], rates[peer]) for rates in rounds])

    together, singly = usual("producers", "peer, singly")
    batched, peer_batched = usual("bulk", "peer, in batches")
    in_step, peer_in_step = usual("bulk, in step", "peer, in batches")
    rows = [
        report.faster(f"{PRODUCERS} producers, against one at a time", together, singly, 5, 10),
        report.faster(f"bulk append, both in batches of {BATCH}", batched, peer_batched, 0.8, 2),
    ]
    print(report.table(rows))
    ratio = in_step / peer_in_step
    print(f"\n- Bulk, awaiting each batch before signing the next: {in_step:,.0f}/s, {ratio:.2f}x")
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.appends", description=__doc__)
    parser.add_argument("--repeat", type=int, default=5, metavar="N", help="default: 5")
    repeats = parser.parse_args().repeat
    if repeats < 1:
        parser.error("--repeat must be at least 1")
    gc.set_threshold(50_000)  # As `ledger` does.
    try:
        TOOLS.mkdir(exist_ok=True)
        install.install_peers()
        with tempfile.TemporaryDirectory(prefix="bench-", dir=TOOLS) as scratch:
            os.environ["LEDGER_STATE"] = f"{scratch}/state"
            rows = measure(repeats, Path(scratch))
            pins = [pin for pin in install.pins() if "eventsourcing" in pin]
            print(machine.describe(Path(scratch), pins))
    except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 70
    return report.exit_status(rows)


if __name__ == "__main__":
    sys.exit(main())
