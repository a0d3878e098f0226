"""Times audits, proofs and queries as a ledger grows, each against a reference in the same run.

Exits 1 if a required figure is missed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import install, machine, report, synthetic
from benchmarks.process import ROOT, TOOLS, BenchmarkError, Timing, timed
from evalledger.ledger.crypto import merkle
from evalledger.ledger.crypto.note import open_checkpoint
from evalledger.ledger.home import Home

SMALL, PROOF_SIZE, PROOFS = 10_000, 100_000, 2000
GROUP_BY = "select type, count(*) from events group by 1"


def ledger(home: Home, *arguments: str) -> Timing:
    command = [sys.executable, "-m", "evalledger.api.cli", *arguments]
    return timed(command, ROOT, {**os.environ, "LEDGER_HOME": str(home.path)})


def usual_seconds(home: Home, *arguments: str) -> float:
    ledger(home, *arguments)  # The first query brings its tables up to date.
    return median(ledger(home, *arguments).seconds for _ in range(5))


def proofs_a_second(home: Home, warm: bool) -> float:
    with home.reader() as log:
        _, size, root = open_checkpoint(log.checkpoint(), home.keys.trust().logs)
        prove: Callable[[int], list[bytes]] = partial(
            merkle.prove_inclusion, size=size, read=log.hashes
        )
        if warm:
            prove = merkle.Prover(size, log.hashes).inclusion
            for index in range(0, size, 100):  # The same warm-up as pymerkle's.
                prove(index)
        indexes, started = random.Random(1).choices(range(size), k=PROOFS), time.perf_counter()
        proofs = [prove(index) for index in indexes]
        seconds = time.perf_counter() - started
        leaves = log.hashes([merkle.Subtree(index, 0) for index in indexes])
    for index, leaf, proof in zip(indexes, leaves, proofs, strict=True):
        if not merkle.check_inclusion(leaf, index, size, proof, root):
            raise BenchmarkError(f"the proof of entry {index} does not hold")
    return PROOFS / seconds


def pymerkle_proofs_a_second(scratch: Path) -> float:
    install.install_peers()
    arguments = map(str, (scratch / "pymerkle.db", PROOF_SIZE, PROOFS))
    command = [install.PYTHON, "-m", "benchmarks.peers.run_pymerkle", *arguments]
    return float(subprocess.check_output(command, cwd=ROOT))


def measure(home: Home, events: int) -> list[dict[str, str]]:
    commands = {"audit of one run": ("audit", "latest"), "GROUP BY": ("query", GROUP_BY)}
    synthetic.grow(home, SMALL)
    ledger(home, "query", GROUP_BY)
    small = {what: usual_seconds(home, *arguments) for what, arguments in commands.items()}

    synthetic.grow(home, PROOF_SIZE)
    peer = pymerkle_proofs_a_second(home.path.parent)
    cold, warm = (proofs_a_second(home, warm) for warm in (False, True))
    rows = [report.faster("inclusion proofs, against pymerkle, both warm", warm, peer, 20, 100)]

    synthetic.grow(home, events)
    home.query_cache.unlink()
    before, audit = machine.verifications_a_second(), ledger(home, "audit", "--all", "--json")
    audited = json.loads(audit.stdout)["events"]
    reference = (before + machine.verifications_a_second()) / 2
    what = f"audit of {audited:,} events, against Ed25519 verifications"
    rows.append(report.faster(what, audited / audit.seconds, reference, 3, 8))

    loading = ledger(home, "query", GROUP_BY)
    for what, arguments in commands.items():
        large = usual_seconds(home, *arguments)
        rows.append(report.flat(f"{what}, against {SMALL:,} events", large, small[what]))
    with_tables = ledger(home, "audit", "--all")
    print(report.table(rows))
    print(f"\n- Stored: {home.database.path.stat().st_size / audited:,.0f} bytes an event")
    print(f"- Inclusion proofs with nothing cached: {cold:,.0f}/s")
    print(f"- The first query, which loads every event: {loading.seconds:.1f} s")
    print(f"- The whole audit, comparing the query tables too: {with_tables.seconds:.1f} s")
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ledger", description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000, help="default: 1,000,000")
    events = parser.parse_args().events
    TOOLS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=TOOLS) as scratch:
        os.environ["LEDGER_STATE"] = f"{scratch}/state"
        with closing(Home(Path(scratch, "home"))) as home:
            rows = measure(home, events)
        print(machine.describe(Path(scratch), [p for p in install.pins() if "pymerkle" in p]))
    return report.exit_status(rows)


if __name__ == "__main__":
    sys.exit(main())
