"""How each contender is started, and what it must leave behind. Each works in its own folder."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks import install
from benchmarks.endpoint import Endpoint
from benchmarks.process import ROOT, BenchmarkError, Timing, timed
from benchmarks.workloads import CONCURRENCY, PROMPT, Workload

OURS = "evalledger"
PEERS = {"inspect-ai": "run_inspect", "mini-swe-agent": "run_mini"}

TASK = """\
id = "echo"
prompt = "{prompt}"

[budget]
turns = {turns}
calls = {turns}
seconds = 3600

[[checks]]
id = "notes-kept"
points = 1
file = "notes.txt"
contains = "hello"
"""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    ledger_bytes: int = 0
    audit_seconds: float = 0.0


def run(name: str, workload: Workload, endpoint: Endpoint, folder: Path) -> Measurement:
    if name == OURS:
        return _run_ours(workload, endpoint, folder)
    return _run_peer(name, workload, endpoint, folder)


def _run_peer(name: str, workload: Workload, endpoint: Endpoint, folder: Path) -> Measurement:
    command = [str(install.PYTHON), "-m", f"benchmarks.peers.{PEERS[name]}", endpoint.base_url]
    command += [str(workload.episodes), str(CONCURRENCY), PROMPT]
    # None of the user's keys, proxies or settings, and no repository for Inspect to describe.
    env = {
        "PATH": os.defpath,
        "HOME": str(folder),
        "PYTHONPATH": str(ROOT),
        "GIT_CEILING_DIRECTORIES": str(folder.parent),
    }
    with endpoint.expecting(name, workload, tool="bash"):
        timing = timed(command, folder, env)
    logs = list(folder.glob("logs/*"))
    if not logs:
        raise BenchmarkError(f"{name} wrote no log on {workload}")
    for log in logs:
        log.unlink()  # so the next run cannot pass on this one's log
    return Measurement(timing.seconds, timing.peak_bytes)


def _run_ours(workload: Workload, endpoint: Endpoint, folder: Path) -> Measurement:
    task, home = folder / "task", folder / "home"
    (task / "files").mkdir(parents=True, exist_ok=True)
    (task / "files" / "notes.txt").write_text("hello\n")
    (task / "task.toml").write_text(TASK.format(prompt=PROMPT, turns=workload.turns + 10))
    # Defaults only: no LEDGER_ setting or key of the user's. The warm-up may cache bytecode.
    dropped = ("LEDGER_", "COMPAT_", "PYTHONDONTWRITEBYTECODE")
    env = {key: value for key, value in os.environ.items() if not key.startswith(dropped)}
    env |= {"LEDGER_HOME": str(home), "LEDGER_STATE": str(folder / "state")}

    def ledger(*arguments: str) -> Timing:
        return timed([sys.executable, "-m", "evalledger.api.cli", *arguments], folder, env)

    with endpoint.expecting(OURS, workload, tool="terminal"):
        timing = ledger(
            *("run", str(task), "--model", "compat/bench", "--base-url", endpoint.base_url),
            *("-k", str(workload.episodes), "--concurrency", str(CONCURRENCY), "--json"),
        )
    size = sum(path.stat().st_size for path in home.rglob("*") if path.is_file())
    result = json.loads(timing.stdout)
    passed = sum(episode["passed"] is True for episode in result["episodes"])
    if passed != workload.episodes:
        raise BenchmarkError(f"{OURS} passed {passed} of {workload.episodes} episodes")
    audit = ledger("audit", result["run_id"])
    return Measurement(timing.seconds, timing.peak_bytes, size, audit.seconds)
