"""Lays out a diff, and a history."""

from collections.abc import Iterator

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.reports.page import Bars, Block, Cell, Heading, Lines, Mark, Note, Page, Table

_SIDES = "before", "after"
_VERDICTS = {
    "worse": "It is worse, by more than noise",
    "better": "It is better, by more than noise",
    "tie": "A tie: the difference is within noise",
    "inconclusive": "Inconclusive: too many trials are missing",
}


def diff_page(diff: Document) -> Page:
    runs = {side: diff[side] for side in _SIDES}
    lines = [[side, run["run_id"], say.model_of(run), *_figures(run)] for side, run in runs.items()]
    changes = [[c["what"], *(say.setting(c[side]) for side in _SIDES)] for c in diff["set_up"]]
    blocks: list[Block] = [
        Table(("", "run", "model", "measured", "pass rate", "pass^k"), lines),
        Lines("pass^k", "k", {side: say.curve_points(run) for side, run in runs.items()}),
        Heading("Set-up"),
        Table(("changed", *_SIDES), changes) if changes else Note("Nothing recorded has changed."),
        *_classes(diff["classes"]),
        *_tasks("Regressed", diff["regressed"]),
        *_tasks("Improved", diff["improved"]),
        *(
            Note(f"Only {side}, or in another version, level or seed: {', '.join(tasks)}.")
            for side in _SIDES
            if (tasks := diff[f"only_{side}"])
        ),
        Heading("Verdict"),
        *_verdict(diff),
    ]
    records = list(map(_record, [*diff["regressed"], *diff["improved"]]))
    return Page(f"From {diff['before']['model']} to {diff['after']['model']}", blocks, records)


def _figures(run: Document) -> list[Cell]:
    first, last = say.first_and_last(run)
    return [
        say.coverage(run),
        say.figure(first),
        f"{say.figure(last)} (k={last['k']})" if last else "-",
    ]


def _classes(classes: Document) -> Iterator[Block]:
    if names := classes["after"] | classes["before"]:
        yield Heading("Failure classes, in the paired trials")
        yield Bars("Failed trials, by primary class", classes)
        rows = [[name, *(str(classes[side].get(name, 0)) for side in _SIDES)] for name in names]
        yield Table(("class", *_SIDES), rows)


def _tasks(title: str, tasks: list[Document]) -> Iterator[Block]:
    def line(task: Document) -> list[Cell]:
        passed = "{before} to {after}".format(**task["passed"]) + f" of {task['measured']}"
        classes = task["classes"]["after" if title == "Regressed" else "before"]
        beyond = Mark("yes", title != "Regressed") if task["beyond_noise"] else "no"
        return [task["task"], passed, say.counted(classes), beyond]

    def parted(task: Document) -> Iterator[list[Cell]]:
        example = task["example"]
        for side in _SIDES:
            own, step = example[side], example["step"]
            unknown = "(no further call)" if step else "(none differs, or withheld)"
            call = own["call"] or unknown
            place = [task["task"], str(step or "-")] if side == "before" else ["", ""]
            yield [*place, side, str(own["episode"]), say.clipped(call, 100)]

    if tasks:
        yield Heading(title)
        yield Table(("task", "passed", "failures", "beyond noise"), list(map(line, tasks)))
    if tasks and title == "Regressed":
        yield Heading("Where two trials first part")
        yield Table(
            ("task", "step", "", "episode", "call"), [row for t in tasks for row in parted(t)]
        )


def _verdict(diff: Document) -> Iterator[Block]:
    if not diff["measured"]:
        yield Mark("Inconclusive: the runs share no measured trial.", None)
        return
    interval = say.between(diff["interval"], "+")
    yield Note(
        f"{diff['measured']} of {diff['pairs']} paired trials measured: {diff['lost']} lost, "
        f"{diff['won']} won. Pass rate {diff['change']:+.3f} ({interval})."
    )
    yield Note(say.ABOUT_INTERVALS)
    yield Mark(
        f"{_VERDICTS[diff['verdict']]} (p = {diff['p']:.2g}).", say.mark(diff["verdict"]).good
    )


def _record(task: Document) -> Document:
    example = task["example"]
    return {
        **{name: task[name] for name in ("task", "measured", "lost", "won", "beyond_noise")},
        **{f"passed_{side}": task["passed"][side] for side in _SIDES},
        **{f"classes_{side}": say.counted(task["classes"][side], 100) for side in _SIDES},
        **{name: example[name] for name in ("seed", "trial", "step")},
        **{f"call_{side}": example[side]["call"] for side in _SIDES},
    }


def history_page(history: Document) -> Page:
    blocks: list[Block] = []
    records = []
    for own in history["configurations"]:
        runs = own["runs"]
        firsts = enumerate((say.first_and_last(run)[0] for run in runs), 1)
        points = [say.point(place, first) for place, first in firsts if first]
        header = "run", "started", "measured", "pass rate", "pass^k", "since the last", "changed"
        about = f"level {own['level']}, {own['tool_mode']} tools, {say.setting(own['parameters'])}"
        blocks += [
            Heading(f"{say.model_of(runs[0])} on {own['suite']}"),
            Note("; ".join(filter(None, (own["label"], about)))),
            *([Lines("Pass rate", "run", {"": points})] if len(points) > 1 else []),
            Table(header, list(map(_history_line, runs))),
        ]
        head = {name: own[name] for name in ("model", "suite", "level", "tool_mode", "label")}
        records += [
            {
                **head,
                "started": run["started"],
                **say.record(run),
                "verdict": (run["since"] or {}).get("verdict"),
            }
            for run in runs
        ]
    return Page("History", blocks or [Note("There is no such run.")], records)


def _history_line(run: Document) -> list[Cell]:
    since = run["since"]
    changed = (
        f"{change['what']} {' to '.join(say.clipped(say.setting(change[s]), 13) for s in _SIDES)}"
        for change in (since["set_up"] if since else ())
    )
    verdict = say.mark(since["verdict"]) if since else ""
    name = run["run_id"][:8] + " (retracted)" * bool(run["retracted"])
    return [name, run["started"], *_figures(run), verdict, "; ".join(changed)]
