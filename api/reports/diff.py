"""Lays out a diff."""

from collections.abc import Iterator

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.reports.page import (
    Bars,
    Block,
    Cell,
    Heading,
    Lines,
    Link,
    Mark,
    Note,
    Page,
    Table,
)

_SIDES = "before", "after"
_VERDICTS = {
    "worse": "It is worse, by more than noise",
    "better": "It is better, by more than noise",
    "tie": "A tie: the difference is within noise",
    "inconclusive": "Inconclusive: too many trials are missing",
}


def diff_page(diff: Document) -> Page:
    runs = {side: diff[side] for side in _SIDES}
    lines = [
        [side, Link(run["run_id"], run["run_id"]), say.model_of(run), *say.headline(run)]
        for side, run in runs.items()
    ]
    changes = [[c["what"], *(say.setting(c[side]) for side in _SIDES)] for c in diff["set_up"]]
    blocks: list[Block] = [
        Table(("", "run", "model", "measured", "pass rate", "pass^k"), lines),
        Lines("pass^k", "k", {side: say.curve_points(run) for side, run in runs.items()}),
        Heading("Set-up"),
        Table(("changed", *_SIDES), changes) if changes else Note("Nothing recorded has changed."),
        *_classes(diff["classes"]),
        *_tasks("Regressed", diff["regressed"], runs),
        *_tasks("Improved", diff["improved"], runs),
        *(
            Note(f"Only {side}, or in another version, level or seed: {', '.join(tasks)}.")
            for side in _SIDES
            if (tasks := diff[f"only_{side}"])
        ),
        Heading("Verdict"),
        *_verdict(diff),
    ]
    records = [{**_record(task), "verdict": diff["verdict"]} for task in diff["tasks"]]
    return Page(f"From {diff['before']['model']} to {diff['after']['model']}", blocks, records)


def _classes(classes: Document) -> Iterator[Block]:
    if names := classes["after"] | classes["before"]:
        yield Heading("Failure classes, in the paired trials")
        yield Bars("Failed trials, by primary class", classes)
        rows = [[name, *(str(classes[side].get(name, 0)) for side in _SIDES)] for name in names]
        yield Table(("class", *_SIDES), rows)


def _tasks(title: str, tasks: list[Document], runs: Document) -> Iterator[Block]:
    def line(task: Document) -> list[Cell]:
        passed = "{before} to {after}".format(**task["passed"]) + f" of {task['measured']}"
        classes = task["classes"]["after" if title == "Regressed" else "before"]
        beyond = Mark("yes", title != "Regressed") if task["beyond_noise"] else "no"
        name = Link(task["task"], runs["after"]["run_id"], task["example"]["after"]["episode"])
        return [name, passed, say.counted(classes), beyond]

    def parted(task: Document) -> Iterator[list[Cell]]:
        example = task["example"]
        for side in _SIDES:
            own, step = example[side], example["step"]
            unknown = "(no further call)" if step else "(none differs, or withheld)"
            call = own["call"] or unknown
            place = [task["task"], str(step or "-")] if side == "before" else ["", ""]
            episode = Link(own["episode"], runs[side]["run_id"], own["episode"], own["event"])
            yield [*place, side, episode, say.clipped(call, 100)]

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
    yield Note("The test is of the points: {before:g} to {after:g}.".format(**diff["machine"]))
    yield Note(say.ABOUT_INTERVALS)
    yield Mark(
        f"{_VERDICTS[diff['verdict']]} (p = {diff['p']:.2g}).", say.mark(diff["verdict"]).good
    )


def _record(task: Document) -> Document:
    example = task["example"] or {}
    return {
        **{name: task[name] for name in ("task", "measured", "lost", "won", "beyond_noise")},
        **{f"passed_{side}": task["passed"][side] for side in _SIDES},
        **{f"classes_{side}": say.counted(task["classes"][side], 100) for side in _SIDES},
        **{name: example.get(name) for name in ("seed", "trial", "step")},
        **{f"call_{side}": example.get(side, {}).get("call") for side in _SIDES},
    }
