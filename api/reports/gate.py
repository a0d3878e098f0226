"""Lays out a gate's decision."""

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.reports.page import (
    Block,
    Case,
    Mark,
    Note,
    Page,
    Table,
)
from evalledger.api.reports.run import about

_PASSED = {"pass": True, "fail": False, "inconclusive": None}


def gate_page(decided: Document) -> Page:
    run, rules, decision = decided["run"], decided["rules"], decided["decision"]
    said = {"pass": "passes", "fail": "fails", "inconclusive": "is inconclusive"}[decision]
    is_empty = decided["policy"].keys() <= {"k", "confidence"}
    rows = [[r["rule"], say.mark(r["answer"]), r["found"], r["required"]] for r in rules]
    blocks: list[Block] = [
        *([about(run)] if run else []),
        Table(("rule", "answer", "found", "required"), rows),
        *([Note(f"The baseline is run {decided['baseline']}.")] if decided["baseline"] else []),
        *([Note(f"Failures: {say.counted(say.classes(run), 20)}.")] if say.classes(run) else []),
        *([Mark("The policy has no rule of its own.", None)] if is_empty else []),
        Mark(f"The gate {said}.", _PASSED[decision]),
    ]
    cases = [
        Case(
            "gate",
            r["rule"],
            _PASSED[r["answer"]],
            "; ".join(filter(None, (r["found"], r["required"]))),
        )
        for r in rules
    ]
    title = f"{say.model_of(run)} on {run['suite']}" if run else f"run {decided['run_id']}"
    return Page(
        f"Gate: {title}", blocks, [{"run_id": decided["run_id"], **r} for r in rules], cases
    )
