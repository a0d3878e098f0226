"""Lays out a matrix, and a load test."""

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
    Mark,
    Note,
    Page,
    Square,
    Table,
)

_SATURATED = 0.8


def matrix_page(matrix: Document) -> Page:
    rows, gated = matrix["configurations"], matrix["has_policy"]
    k = max((last["k"] for row in rows if (last := say.first_and_last(row["run"])[1])), default="k")
    header = "configuration", "measured", "pass rate", f"pass^{k}", "valid calls", "reply p50"
    blocks: list[Block] = [
        Note(f"Smallest first: by {matrix['size_by']}. {say.ABOUT_INTERVALS}"),
        Grid(f"pass^{k}", dict(map(_square, rows))),
        Table((*header, "against the best", *["policy"] * gated), list(map(_configuration, rows))),
        Lines("pass^k", "k", {row["label"]: say.curve_points(row["run"]) for row in rows}),
        Heading("Failures"),
        Bars("Failed trials, by primary class", {r["label"]: say.classes(r["run"]) for r in rows}),
        Table(("configuration", "run", "classes", "unmet"), list(map(_trouble, rows))),
        *(Mark(f"{row['label']}: {row['problem']}", None) for row in rows if row["problem"]),
        *(_smallest(matrix) if gated else ()),
    ]
    named = "model", "quantisation", "runtime", "effort", "tool_mode", "decision", "problem"
    records = [
        {
            **{n: row[n] for n in named},
            **say.record(row["run"]),
            "smallest": row["label"] == matrix["smallest"],
        }
        for row in rows
    ]
    return Page(f"Matrix on {matrix['suite']}", blocks, records)


def _square(row: Document) -> tuple[tuple[str, str], Square]:
    down = " ".join(filter(None, (row["model"], row["quantisation"])))
    prompted = "prompted" if row["tool_mode"] == "prompted" else None
    across = ", ".join(filter(None, (row["runtime"], row["effort"], prompted)))
    last = say.first_and_last(row["run"])[1]
    note = say.mark(row["decision"]) if row["decision"] else say.coverage(row["run"])
    return (down, across), Square(last["value"] if last else None, note)


def _configuration(row: Document) -> list[Cell]:
    run, (first, last) = row["run"], say.first_and_last(row["run"])
    valid = run["reliability"]["valid_call_rate"] if last else None
    against = say.mark(row["against_best"]["verdict"]) if row["against_best"] else "-"
    return [
        row["label"],
        say.coverage(run),
        say.figure(first),
        say.with_interval(last),
        say.figure(valid),
        _ms(run and run["usage"]["ms"], "p50"),
        "best" if row["best"] else against,
        *([say.mark(row["decision"])] if row["decision"] else []),
    ]


def _trouble(row: Document) -> list[Cell]:
    unmet = ", ".join(rule["rule"] for rule in row["rules"] if rule["answer"] != "pass")
    run = row["run"]
    return [row["label"], run["run_id"][:8] if run else "-", say.counted(say.classes(run)), unmet]


def _smallest(matrix: Document) -> Iterator[Block]:
    if undecided := matrix["undecided"]:
        smaller = ", and smaller" * bool(matrix["smallest"])
        yield Mark(f"Undecided{smaller}: {'; '.join(undecided)}.", None)
    if matrix["smallest"]:
        yield Mark(f"The smallest that meets the policy: {matrix['smallest']}.", True)
    else:
        yield Mark("No configuration is shown to meet the policy.", False)


def _ms(spread: Document | None, name: str) -> str:
    return f"{spread[name]:,} ms" if spread else "-"


def load_page(test: Document) -> Page:
    reference, levels = test["reference"], test["levels"]
    ends = [(level["concurrency"], *say.first_and_last(level["run"])) for level in levels]
    k = (say.first_and_last(reference)[1] or {}).get("k", "k")
    series = {
        "pass rate": [say.point(at, first) for at, first, _ in ends if first],
        f"pass^{k}": [say.point(at, last) for at, _, last in ends if last],
    }
    rates = {
        name: [
            say.point(e["concurrency"], e[name]["rate"])
            for e in levels
            if e[name] and e[name]["rate"]
        ]
        for name in ("drift", "duplicates")
    }
    reliability = "run", "measured", "pass rate", f"pass^{k}", "against the reference", "failures"
    speed = "reached", "p50", "p95", "p99", "first token", "replies/s", "tokens/s", "errors"
    blocks: list[Block] = [
        Note(
            f"The reference is run {reference['run_id']}, at concurrency 1. {say.ABOUT_INTERVALS}"
        ),
        Heading("Reliability"),
        Lines("Reliability", "concurrency", series),
        Table(("concurrency", *reliability), list(map(_reliability, levels))),
        Bars(
            "Failed trials, by primary class",
            {str(e["concurrency"]): say.classes(e["run"]) for e in levels},
        ),
        Heading("Replies"),
        Table(("concurrency", *speed), list(map(_speed, levels))),
        *_saturation(levels),
        Heading("Drift and duplicates"),
        Lines("Drift and duplicates", "concurrency", rates),
        Table(
            ("concurrency", "drift", "more than at 1", "duplicates"), list(map(_oddities, levels))
        ),
        Note("Drift: requests of the reference that got another answer, at temperature 0."),
        Note("Duplicates: trials that lost a side effect's result, and then caused it twice."),
        *([Mark(f"Stopped at {test['stopped']}", False)] if test["stopped"] else []),
    ]
    title = f"Load test of {say.model_of(reference)} on {reference['suite']}"
    return Page(title, blocks, list(map(_load_record, levels)))


def _reliability(level: Document) -> list[Cell]:
    run, (first, last) = level["run"], say.first_and_last(level["run"])
    verdict = say.mark(level["against_reference"]["verdict"])
    figures = say.coverage(run), say.figure(first), say.with_interval(last)
    return [
        str(level["concurrency"]),
        run["run_id"][:8],
        *figures,
        verdict,
        say.counted(say.classes(run)),
    ]


def _speed(level: Document) -> list[Cell]:
    usage, rates = level["run"]["usage"], level["per_second"]
    return [
        str(level["concurrency"]),
        str(level["most_in_flight"]),
        *(_ms(usage["ms"], name) for name in ("p50", "p95", "p99")),
        _ms(usage["first_token_ms"], "p50"),
        *(
            "-" if rates[name] is None else f"{rates[name]:,.2f}"
            for name in ("replies", "tokens_out")
        ),
        Mark(str(level["errors"]), False) if level["errors"] else "0",
    ]


def _saturation(levels: list[Document]) -> Iterator[Mark]:
    if busy := [str(level["concurrency"]) for level in levels if level["harness_cpu"] > _SATURATED]:
        at = ", ".join(busy)
        yield Mark(f"At {at}, the harness kept a core busy: the server may be faster still.", None)


def _oddities(level: Document) -> list[Cell]:
    def told(tally: Document | None) -> str:
        if not (tally and tally["rate"]):
            return "not measured"
        return f"{tally['found']} of {tally['of']} ({say.between(tally['rate']['interval'])})"

    drift = level["drift"]
    more = (
        ""
        if not drift or level["concurrency"] == 1
        else Mark("yes", False)
        if drift["beyond_noise"]
        else "no"
    )
    return [str(level["concurrency"]), told(drift), more, told(level["duplicates"])]


def _load_record(level: Document) -> Document:
    latency = level["run"]["usage"]["ms"] or {}
    return {
        **{name: level[name] for name in ("concurrency", "most_in_flight", "errors")},
        **say.record(level["run"]),
        **{f"reply_{name}_ms": latency.get(name) for name in ("p50", "p95", "p99")},
        **{f"{name}_per_second": rate for name, rate in level["per_second"].items()},
        **{
            f"{name}_{count}": (level[name] or {}).get(count)
            for name in ("drift", "duplicates")
            for count in ("found", "of")
        },
    }
