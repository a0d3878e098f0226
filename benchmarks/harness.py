"""Times evalledger beside Inspect AI and mini-swe-agent, against a server that answers at once.

Exits 1 if a required figure is missed, and 70 if something could not be measured.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import contenders, install, machine, report
from benchmarks.contenders import OURS, PEERS, Measurement
from benchmarks.endpoint import Endpoint, serve
from benchmarks.process import TOOLS, BenchmarkError
from benchmarks.workloads import SMALLEST, TARGETS, Workload

SHORT_CALLS = 100  # below this a run is mostly start-up, which is noisy and cheap to repeat
SHORT_REPEATS, LONG_REPEATS = 5, 3


def measure(
    workload: Workload, names: list[str], repeats: int, endpoint: Endpoint, scratch: Path
) -> report.Result:
    folders = {name: Path(tempfile.mkdtemp(dir=scratch)) for name in names}
    for name in names:  # the warm-up fills the caches and creates the ledger
        contenders.run(name, SMALLEST, endpoint, folders[name])
    runs: dict[str, list[Measurement]] = {name: [] for name in names}
    for _ in range(repeats):
        for name in names:  # in turns, so that a busy spell does not fall on one contender
            runs[name].append(contenders.run(name, workload, endpoint, folders[name]))
            print(f"{workload} {name}: {runs[name][-1].seconds:.2f} s", file=sys.stderr)
    return report.Result(workload, runs)


def first_use_seconds(repeats: int, endpoint: Endpoint, scratch: Path) -> float:
    folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in range(repeats)]
    return median(contenders.run(OURS, SMALLEST, endpoint, folder).seconds for folder in folders)


def compare(workloads: list[Workload], names: list[str], repeats: int | None, scratch: Path) -> int:
    if machine.filesystem(scratch) in ("tmpfs", "ramfs"):
        raise BenchmarkError(f"{scratch.parent} is in memory: give --dir a folder on a real disk")
    with_peers = names != [OURS]
    if with_peers:
        install.install_peers()
    with serve() as endpoint:
        results = []
        for workload in workloads:
            usual = SHORT_REPEATS if workload.calls < SHORT_CALLS else LONG_REPEATS
            results.append(measure(workload, names, repeats or usual, endpoint, scratch))
        print(report.render(results), end="\n\n", flush=True)
        if OURS in names and SMALLEST in workloads:
            seconds = first_use_seconds(repeats or SHORT_REPEATS, endpoint, scratch)
            print(f"- {SMALLEST} on a brand-new LEDGER_HOME: {seconds:.2f} s")
    pins = [pin for pin in install.pins() if "pymerkle" not in pin]
    print(machine.describe(scratch, pins if with_peers else []))
    return 1 if any(result.missed for result in results) else 0


def main() -> int:
    everyone = [*PEERS, OURS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.harness", description=__doc__)
    parser.add_argument(
        "--workload",
        action="append",
        metavar="ExT",
        help=f"episodes x turns; repeatable (default: {', '.join(map(str, TARGETS))})",
    )
    parser.add_argument(
        "--only", action="append", choices=everyone, help="repeatable; a ratio needs all three"
    )
    parser.add_argument(
        "--repeat",
        type=int,
        metavar="N",
        help=f"timed runs (default: {LONG_REPEATS}; {SHORT_REPEATS} below {SHORT_CALLS} turns)",
    )
    parser.add_argument(
        "--dir", type=Path, default=TOOLS, help="where to put ledgers and logs (default: .tools)"
    )
    options = parser.parse_args()
    if options.repeat is not None and options.repeat < 1:
        parser.error("--repeat must be at least 1")
    try:
        workloads = [Workload.parse(text) for text in options.workload or []] or list(TARGETS)
    except ValueError as error:
        parser.error(str(error))
    names = [name for name in everyone if name in (options.only or everyone)]
    try:
        options.dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="bench-", dir=options.dir.resolve()) as scratch:
            return compare(workloads, names, options.repeat, Path(scratch))
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 70


if __name__ == "__main__":
    sys.exit(main())
