"""Lays out a matrix."""

from collections.abc import Iterator

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.reports.page import (
    Bars,
    Block,
    Cell,
    Grid,
    Heading,
    Lines,
    Link,
    Mark,
    Note,
    Page,
    Square,
    Table,
)


def matrix_page(matrix: Document) -> Page:
    rows, gated = matrix["configurations"], matrix["has_policy"]
    k = matrix["k"]
    header = "configuration", "measured", "pass rate", f"pass^{k}", "valid calls", "reply p50"
    classes = {r["label"]: say.classes(r["run"]) for r in rows if say.curve(r["run"])}
    order = "Smallest first:" if gated else "Ordered"
    blocks: list[Block] = [
        Note(f"{order} by {matrix['size_by']}. {say.ABOUT_INTERVALS}"),
        Grid(f"pass^{k}", dict(map(_square, rows))),
        Table((*header, "against the best", *["policy"] * gated), list(map(_configuration, rows))),
        Lines("pass^k", "k", {row["label"]: say.curve_points(row["run"]) for row in rows}),
        Heading("Runs and their failures"),
        Bars("Failed trials, by primary class", classes),
        Table(("configuration", "run", "classes", *["unmet"] * gated), list(map(_trouble, rows))),
        *(Mark(f"{row['label']}: {row['problem']}", None) for row in rows if row["problem"]),
        *(_smallest(matrix) if gated else ()),
    ]
    named = "model", "quantisation", "runtime", "effort", "tool_mode", "decision", "problem"
    records = [
        {
            **{n: row[n] for n in named},
            **say.record(row["run"], row["pass_hat_k"] and {"k": k, **row["pass_hat_k"]}),
            "smallest": row["label"] == matrix["smallest"],
        }
        for row in rows
    ]
    return Page(f"Matrix on {matrix['suite']}", blocks, records)


def _square(row: Document) -> tuple[tuple[str, str], Square]:
    down = " ".join(filter(None, (row["model"], row["quantisation"])))
    prompted = "prompted" if row["tool_mode"] == "prompted" else None
    across = ", ".join(filter(None, (row["runtime"], row["effort"], prompted)))
    last = row["pass_hat_k"]
    note = say.mark(row["decision"]) if row["decision"] else say.coverage(row["run"])
    return (down, across), Square(
        last["value"] if last else None, note, row["run"] and row["run"]["run_id"]
    )


def _configuration(row: Document) -> list[Cell]:
    run, first, last = row["run"], say.first_and_last(row["run"])[0], row["pass_hat_k"]
    valid = run["reliability"]["valid_call_rate"] if last else None
    against = say.mark(row["against_best"]["verdict"]) if row["against_best"] else "-"
    return [
        Link(row["label"], run["run_id"]) if run else row["label"],
        say.coverage(run),
        say.figure(first),
        say.with_interval(last),
        say.figure(valid),
        say.ms(run and run["usage"]["ms"], "p50"),
        "best" if row["best"] else against,
        *([say.mark(row["decision"])] if row["decision"] else []),
    ]


def _trouble(row: Document) -> list[Cell]:
    unmet = ", ".join(rule["rule"] for rule in row["rules"] if rule["answer"] != "pass")
    run = row["run"]
    return [
        row["label"],
        Link(run["run_id"][:8], run["run_id"]) if run else "-",
        say.counted(say.classes(run)),
        *[unmet] * bool(row["decision"]),
    ]


def _smallest(matrix: Document) -> Iterator[Block]:
    if undecided := matrix["undecided"]:
        smaller = ", and smaller" if matrix["smallest"] else ""
        yield Mark(f"Undecided{smaller}: {'; '.join(undecided)}.", None)
    if matrix["smallest"]:
        yield Mark(f"The smallest that meets the policy: {matrix['smallest']}.", True)
    else:
        yield Mark("No configuration is shown to meet the policy.", False)
