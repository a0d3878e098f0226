"""Lays out a load test."""

from collections.abc import Iterator

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.reports.page import (
    Bars,
    Block,
    Cell,
    Heading,
    Lines,
    Mark,
    Note,
    Page,
    Table,
)

_SATURATED = 0.8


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
        Lines("Trials that pass, with intervals", "concurrency", series),
        Table(("concurrency", *reliability), list(map(_reliability, levels))),
        Bars(
            "Failed trials, by primary class",
            {str(e["concurrency"]): say.classes(e["run"]) for e in levels},
        ),
        Heading("Replies"),
        Table(("concurrency", *speed), list(map(_speed, levels))),
        *_saturation(levels),
        Heading("Drift and duplicates"),
        Lines("Rates, with intervals", "concurrency", rates),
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
        *(say.ms(usage["ms"], name) for name in ("p50", "p95", "p99")),
        say.ms(usage["first_token_ms"], "p50"),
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
    answers: dict[bool | None, Cell] = {True: Mark("yes", False), False: "no", None: ""}
    more = answers[drift["beyond_noise"] if drift else None]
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
