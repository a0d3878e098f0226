"""Turns measurements into Markdown tables and verdicts."""

from dataclasses import dataclass
from statistics import median

from benchmarks.contenders import OURS, PEERS, Measurement
from benchmarks.workloads import MEMORY_LIMIT, TARGETS, Workload

ABSENT = "-"


@dataclass(frozen=True)
class Result:
    """One workload. A verdict is None where there is no target, or too little was run."""

    workload: Workload
    runs: dict[str, list[Measurement]]

    def seconds(self, name: str) -> float:
        return median(run.seconds for run in self.runs[name])

    def peak_bytes(self, name: str) -> int:
        return max(run.peak_bytes for run in self.runs[name])

    @property
    def ratio(self) -> float | None:
        if self.runs.keys() != {OURS, *PEERS}:
            return None
        return min(self.seconds(peer) for peer in PEERS) / self.seconds(OURS)

    @property
    def bytes_per_turn(self) -> float:
        # After the first run the ledger holds only that run and the one-turn warm-up.
        return self.runs[OURS][0].ledger_bytes / self.workload.calls

    @property
    def fast_enough(self) -> bool | None:
        target = TARGETS.get(self.workload)
        return None if target is None or self.ratio is None else self.ratio >= target.required

    @property
    def lean_enough(self) -> bool | None:
        return self.peak_bytes(OURS) <= MEMORY_LIMIT if OURS in self.runs else None

    @property
    def small_enough(self) -> bool | None:
        target = TARGETS.get(self.workload)
        if target is None or target.bytes_per_turn is None or OURS not in self.runs:
            return None
        return self.bytes_per_turn <= target.bytes_per_turn

    @property
    def missed(self) -> bool:
        return False in (self.fast_enough, self.lean_enough, self.small_enough)


def render(results: list[Result]) -> str:
    sections = {"Wall seconds (median)": _speed, "Peak memory (MB)": _memory}
    if OURS in results[0].runs:
        sections["Ledger"] = _ledger
    return "\n\n".join(
        f"### {title}\n\n"
        + table([{"episodes x turns": str(r.workload), **row(r)} for r in results])
        for title, row in sections.items()
    )


def _speed(result: Result) -> dict[str, str]:
    target = TARGETS.get(result.workload)
    return {
        "runs": str(min(len(runs) for runs in result.runs.values())),
        **{name: f"{result.seconds(name):.2f}" for name in result.runs},
        "ratio to faster peer": f"{result.ratio:.2f}x" if result.ratio else ABSENT,
        "required": f"{target.required}x" if target else ABSENT,
        "aim": f"{target.aim}x" if target else ABSENT,
        "met": verdict(result.fast_enough),
    }


def _memory(result: Result) -> dict[str, str]:
    return {
        **{name: f"{result.peak_bytes(name) / 1e6:.0f}" for name in result.runs},
        "our limit": f"{MEMORY_LIMIT / 1e6:.0f}",
        "met": verdict(result.lean_enough),
    }


def _ledger(result: Result) -> dict[str, str]:
    target = TARGETS.get(result.workload)
    return {
        "audit seconds": f"{median(run.audit_seconds for run in result.runs[OURS]):.2f}",
        "bytes per turn": f"{result.bytes_per_turn:.0f}",
        "limit": str(target.bytes_per_turn) if target and target.bytes_per_turn else ABSENT,
        "met": verdict(result.small_enough),
    }


def faster(what: str, ours: float, reference: float, required: float, aim: float) -> dict[str, str]:
    ratio, target = ours / reference, f"{required}x (aim {aim}x)"
    figures = f"{ours:,.0f}/s", f"{reference:,.0f}/s", f"{ratio:.2f}x", target
    return _row(what, figures, ratio >= required)


def middle_round(rounds: list[tuple[float, float]]) -> tuple[float, float]:
    """The one with the median ratio, since a shared machine's speed drifts between rounds."""
    return sorted(rounds, key=lambda pair: pair[0] / pair[1])[(len(rounds) - 1) // 2]


def flat(what: str, large: float, small: float) -> dict[str, str]:
    figures = (
        f"{large * 1000:,.1f} ms",
        f"{small * 1000:,.1f} ms",
        f"{large / small:.1f}x",
        "at most 2x",
    )
    return _row(what, figures, large <= 2 * small)


def _row(what: str, figures: tuple[str, ...], met: bool) -> dict[str, str]:
    titles = "measure", "evalledger", "reference", "ratio", "required", "met"
    return dict(zip(titles, (what, *figures, verdict(met)), strict=True))


def exit_status(rows: list[dict[str, str]]) -> int:
    return int(any(row["met"] != verdict(True) for row in rows))


def verdict(met: bool | None) -> str:
    return {True: "yes", False: "NO", None: ABSENT}[met]


def table(rows: list[dict[str, str]]) -> str:
    rule = ["-" * len(title) for title in rows[0]]
    lines = [list(rows[0]), rule, *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
