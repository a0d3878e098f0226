"""Times scenarios beside terminal tasks, and holds reported latencies to a bare client's.

Exits 1 if a required figure is missed.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import aiohttp

from benchmarks import contenders, machine, report
from benchmarks.endpoint import Endpoint, serve
from benchmarks.process import TOOLS, BenchmarkError, timed
from benchmarks.workloads import CONCURRENCY, PROMPT, Workload
from evalledger.api.figures import spread

TERMINAL, SCENARIOS = Workload(100, 20), Workload(1000, 10)
CROWD, CROWD_WORKLOAD = 256, Workload(512, 10)
DELAYS = 0, 0.1, 1
ADDED_MS = 10
"""The most that the harness may add to a reply's median time."""
REPEATS = 3

# Its one tool checks a schema and changes the state, and gives what the server's `echo` would.
SCENARIO = """
prompt: PROMPT
budget: {turns: 100, calls: 100, seconds: 3600}
values: {ticket: "{{ code('T-#####') }}"}
state: {log: []}
tools:
  - name: record
    parameters: {type: object, properties: {command: {type: string}}, required: [command]}
behaviour:
  record:
    - {insert: log, row: {ticket: "{{ ticket }}", command: "{{ args.command }}"}}
    - return: "{{ args.command.split()[1] }} step {{ len(state.log) }}"
rules: {required: [record], ignore: [log.command], end_state: {log: LOG}}
"""


def play(
    workload: Workload, concurrency: int, endpoint: Endpoint, folder: Path, delay: float = 0
) -> tuple[float, Any]:
    rows = json.dumps([{"ticket": "{{ ticket }}"}] * workload.turns)
    (path := folder / "bench.yaml").write_text(
        SCENARIO.replace("PROMPT", PROMPT).replace("LOG", rows)
    )
    command = [str(Path(sys.executable).with_name("ledger")), "run", str(path), "--json"]
    command += ["--model", "compat/bench", "--base-url", endpoint.base_url]
    command += ["-k", str(workload.episodes), "--concurrency", str(concurrency)]
    env = {"PATH": os.defpath, "HOME": str(folder), "LEDGER_HOME": str(folder / "scenarios")}
    with endpoint.expecting("a scenario", workload, "record", delay):
        timing = timed(command, folder, env)
    run = json.loads(timing.stdout)
    if run["reliability"]["passed"] != workload.episodes:
        raise BenchmarkError(f"only {run['reliability']['passed']} trials passed")
    return timing.seconds, run["usage"]["ms"]


async def bare_latency(endpoint: Endpoint, requests: int = 50) -> Any:
    """One request at a time, with no harness: what the server's replies really take."""
    times, body = [], {"model": "bench", "messages": []}
    async with aiohttp.ClientSession() as session:
        for _ in range(requests):
            started = time.monotonic()
            async with session.post(f"{endpoint.base_url}/chat/completions", json=body) as reply:
                await reply.read()
            times.append(round((time.monotonic() - started) * 1000))
    return spread(times)


def time_a_turn(endpoint: Endpoint, folder: Path) -> bool:
    terminal, scenarios = [], []
    for _ in range(1 + REPEATS):
        terminal.append(contenders.run(contenders.OURS, TERMINAL, endpoint, folder).seconds)
        scenarios.append(play(SCENARIOS, CONCURRENCY, endpoint, folder)[0])
    rows, each = [], []
    for kind, workload, seconds in (
        ("terminal", TERMINAL, terminal),
        ("scenario", SCENARIOS, scenarios),
    ):
        each.append((usual := median(seconds[1:])) / (workload.calls + workload.episodes) * 1000)
        rows.append(
            {"": f"{kind} {workload}", "seconds": f"{usual:.2f}", "ms a turn": f"{each[-1]:.2f}"}
        )
    print(
        report.table(rows), f"\nRatio {each[1] / each[0]:.2f}; required: at most 1.\n", flush=True
    )
    return each[1] <= each[0]


def time_replies(endpoint: Endpoint, folder: Path) -> bool:
    rows = []
    for delay in DELAYS:
        _, reported = play(CROWD_WORKLOAD, CROWD, endpoint, folder, delay)
        bare = asyncio.run(bare_latency(endpoint, 5 if delay else 50))["p50"]
        rows.append(
            {
                "server's delay": f"{delay:g} s",
                "bare client, ms": str(bare),
                **{f"{name} at {CROWD}": str(ms) for name, ms in reported.items()},
                f"within {ADDED_MS} ms": report.verdict(reported["p50"] - bare <= ADDED_MS),
            }
        )
    print(report.table(rows), end="\n\n")
    return all(row[f"within {ADDED_MS} ms"] == report.verdict(True) for row in rows)


def main() -> int:
    TOOLS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=TOOLS) as name, serve() as endpoint:
        met = [time_a_turn(endpoint, Path(name)), time_replies(endpoint, Path(name))]
        print(machine.describe(Path(name), []))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
