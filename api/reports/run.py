"""Lays out a run."""

from collections.abc import Iterator
from functools import partial

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.reports.page import (
    Bars,
    Block,
    Case,
    Cell,
    Heading,
    Lines,
    Link,
    Mark,
    Note,
    Page,
    Table,
)

_MOST_POINTS = 12
_MOST_FAILURES = 200
_STATUSES = "protocol", "gate", "score", "ranking", "certification"
_COLUMNS = (
    *("episode", "task", "seed", "trial", "dimension", "end", "passed", "machine", "judge"),
    *("failure_class", "failure_step", "failure_event", "turns", "calls", "ms", "restarts"),
)


def run_page(run: Document) -> Page:
    rows: list[list[Cell]] = [[name, say.mark(value), why] for name, value, why in statuses(run)]
    blocks: list[Block] = [about(run), *_score(run), *reliability_blocks(run)]
    if run["reliability"]:
        blocks += [Heading("Tasks"), task_table(run), *_failed_trials(run)]
    blocks += [Heading("Statuses"), Table(("status", "value", "why"), rows)]
    head = {name: run[name] for name in ("run_id", "model", "scripted")}
    records = [head | {name: episode[name] for name in _COLUMNS} for episode in run["episodes"]]
    return Page(f"{say.model_of(run)} on {run['suite']}", blocks, records, list(_cases(run)))


def statuses(run: Document) -> Iterator[tuple[str, str, str]]:
    """Each one's name, its value and its reasons."""
    for name in _STATUSES:
        key, label = f"{name}_status", "safety gate" if name == "gate" else name
        yield label, run[key], "; ".join(run["reasons_by_status"].get(key, []))


def about(run: Document) -> Note:
    known = (run["identity"] or {}).get
    parts = [
        f"Run {run['run_id']}, started {run['started']}",
        f"level {run['level']}, seeds {', '.join(run['seeds'])}, k={run['trials']}",
        f"{run['tool_mode']} tools, concurrency {run['concurrency']}",
        known("quantisation"),
        known("runtime_version") and f"runtime {known('runtime_version')}",
        run["retracted"] and f"RETRACTED: {run['retracted']}",
    ]
    return Note("; ".join(filter(None, parts)) + ".")


def _score(run: Document) -> Iterator[Block]:
    score = run["score"]
    if score["machine"] is None:
        yield Mark("There is no score.", None)
    elif any(task["kind"] == "terminal" for task in run["reliability"]["tasks"]):
        names = "machine", "machine_possible", "penalty", "judge", "total"
        rows = [*run["dimensions"], {"dimension": "all", **score}]
        cells = (
            [r["dimension"], *("-" if r[n] is None else f"{r[n]:g}" for n in names)] for r in rows
        )
        yield Heading("Score")
        yield Table(("dimension", "machine", "of", "penalty", "judge", "total"), list(cells))


def reliability_blocks(run: Document) -> Iterator[Block]:
    if not (own := run["reliability"]):
        return
    yield Heading("Reliability")
    if len(points := own["curve"]) > 1:
        yield Lines("pass^k: the chance that k trials all pass", "k", {"": say.curve_points(run)})
    shown = points if len(points) <= _MOST_POINTS else [*points[: _MOST_POINTS - 1], points[-1]]
    trials = partial(Link, run=run["run_id"], within="/episodes")
    rows: list[list[Cell]] = [
        [str(p["k"]), trials(say.figure(p)), say.between(p["interval"]), say.share(p["pass_at_k"])]
        for p in shown
    ]
    yield Table(("k", "pass^k", "interval", "pass@k"), rows)
    yield Note(
        f"{own['measured']} of {own['planned']} trials measured, {own['passed']} passed. "
        f"Per step {say.share(own['per_step'])}; well-formed calls "
        f"{say.figure(own['valid_call_rate'])}."
    )
    if own["measured"] < own["planned"]:
        yield Mark("A range runs from every missing trial failing to every one passing.", None)
    yield Note(say.ABOUT_INTERVALS)
    if own["classes"]:
        yield Heading("Failure classes")
        yield Bars(
            "Failed trials, by primary class", {k: {k: n} for k, n in own["classes"].items()}
        )
        counts = ((name, own["classes"].get(name, 0), n) for name, n in own["any_class"].items())
        ordered = sorted(counts, key=lambda row: -row[1])
        rows = [
            [trials(name, within=f"/episodes?failure={name}"), *map(str, numbers)]
            for name, *numbers in ordered
        ]
        yield Table(("class", "primary in", "seen in"), rows)


def task_table(run: Document) -> Table:
    def line(task: Document) -> list[str | Mark]:
        missing = task["planned"] - task["measured"]
        good = False if task["passed"] < task["measured"] else None if missing else True
        passed = f"{task['passed']}/{task['measured']}"
        passed += f", {missing} not measured" if missing else ""
        failed = Link(first, run["run_id"], first) if (first := task["first_failure"]) else ""
        return [
            task["task"],
            task["dimension"] or "",
            Mark(passed, good),
            say.counted(task["classes"]),
            failed,
        ]

    header = "task", "group", "passed", "failures", "see episode"
    return Table(header, list(map(line, run["reliability"]["tasks"])))


def _failed_trials(run: Document) -> Iterator[Block]:
    failed = [episode for episode in run["episodes"] if episode["passed"] is False]
    names = "episode", "task", "seed", "trial", "failure_class", "failure_step", "failure_event"
    rows = [
        [*(str(e[n]) for n in names), say.clipped(_why(e), 200)] for e in failed[:_MOST_FAILURES]
    ]
    if rows:
        yield Heading("Failed trials")
        yield Table(("episode", "task", "seed", "trial", "class", "step", "event", "why"), rows)
    if len(failed) > len(rows):
        yield Note(f"And {len(failed) - len(rows)} more, which the CSV and JSON reports list.")


def _why(episode: Document) -> str:
    lost = (check for check in episode["checks"] if not check["passed"])
    told = [*(v["evidence"] for v in episode["violations"]), *(check["evidence"] for check in lost)]
    return str(episode["error"] or next(filter(None, told), ""))


def _cases(run: Document) -> Iterator[Case]:
    for name, passed in (
        ("protocol", run["protocol_status"] == "valid"),
        ("gate", run["gate_status"] == "pass"),
    ):
        why = "; ".join(run["reasons_by_status"][f"{name}_status"])
        yield Case("statuses", name, passed, why)
    for episode in run["episodes"]:
        step = f" at step {episode['failure_step']}" if episode["failure_step"] else ""
        message = f"{episode['failure_class']}{step}: {_why(episode)}".removesuffix(": ")
        name = f"seed {episode['seed']}, trial {episode['trial']}"
        yield Case(episode["task"], name, episode["passed"], message, (episode["ms"] or 0) / 1000)
