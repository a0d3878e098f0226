"""How figures and verdicts are worded, in every report."""

import json
from collections.abc import Mapping

from evalledger.api.figures import Document
from evalledger.api.reports.page import Cell, Link, Mark, Point

ABOUT_INTERVALS = "Intervals are 95%, for these tasks on fresh trials, not for tasks in general."
LEVELS = {
    "intact": "signatures, chains, blobs and the tree hold under the trusted keys",
    "complete": "every planned episode is accounted for",
    "derived": "the receipts and the score follow from the events",
    "replayed": "your own copy of the checks reaches the same verdicts",
    "witnessed": "a quorum of your witnesses cosigned this history",
}
AUDITS = {
    "holds": ("The audit holds", True),
    "fails": ("The audit fails", False),
    "inconclusive": ("The audit is inconclusive", None),
    "self-consistent, untrusted": ("The evidence is self-consistent, untrusted", None),
}
_GOOD = {
    "pass": True,
    "valid": True,
    "better": True,
    "fail": False,
    "invalid": False,
    "worse": False,
}


def mark(word: str) -> Mark:
    return Mark(word, _GOOD.get(word))


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def figure(document: Document | None) -> str:
    """Where trials are missing, all that it could be."""
    if document is None:
        return "-"
    return between(document["range"]) if document["value"] is None else share(document["value"])


def between(ends: list[float] | None, sign: str = "") -> str:
    return f"{ends[0]:{sign}.3f} to {ends[1]:{sign}.3f}" if ends else "-"


def with_interval(document: Document | None) -> str:
    return f"{figure(document)} ({between(document['interval'])})" if document else "-"


def counted(counts: Mapping[str, int], most: int = 3) -> str:
    told = [f"{count} {name}" for name, count in counts.items()]
    return ", ".join([*told[:most], "…"] if told[most:] else told)


def setting(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "-" if value is None else clipped(text, 40)


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def model_of(run: Document) -> str:
    return (
        f"{run['model']} (a scripted agent, not a model)" if run["scripted"] else str(run["model"])
    )


def coverage(run: Document | None) -> str | Mark:
    if not (run and (own := run["reliability"])):
        return mark("invalid" if run else "no run")
    said = f"{own['measured']}/{own['planned']}"
    return said if own["measured"] == own["planned"] else Mark(said, None)


def curve(run: Document | None) -> list[Document]:
    return list(run["reliability"]["curve"]) if run and run["reliability"] else []


def first_and_last(run: Document | None) -> tuple[Document | None, Document | None]:
    points = curve(run)
    return (points[0], points[-1]) if points else (None, None)


def classes(run: Document | None) -> dict[str, int]:
    return dict(run["reliability"]["classes"]) if run and run["reliability"] else {}


def point(x: float, document: Document) -> Point:
    """With trials missing, it lies at the least that it could be."""
    return Point(x, document["range"][0], *document["interval"])


def curve_points(run: Document | None) -> list[Point]:
    return [point(each["k"], each) for each in curve(run)]


def record(run: Document | None, chosen: Document | None = None) -> Document:
    """A run's figures, as the columns of a CSV file. `chosen` is a pass^k other than its last."""
    own, (first, last) = (run and run["reliability"]) or {}, first_and_last(run)
    last = chosen or last
    figures = {
        "pass_rate": first,
        "pass_hat_k": last,
        "valid_call_rate": own.get("valid_call_rate"),
    }
    columns = {name: run and run[name] for name in ("run_id", "scripted", "protocol_status")}
    columns |= {
        "planned": own.get("planned"),
        "measured": own.get("measured"),
        "k": last and last["k"],
    }
    for name, found in figures.items():
        low, high = found["interval"] if found else (None, None)
        columns |= {name: found and found["value"], f"{name}_low": low, f"{name}_high": high}
    return columns | {"classes": counted(classes(run), most=100)}


def ms(spread: Document | None, name: str) -> str:
    return f"{spread[name]:,} ms" if spread else "-"


def headline(run: Document) -> list[Cell]:
    first, last = first_and_last(run)
    return [
        coverage(run),
        Link(figure(first), run["run_id"]) if first else "-",
        Link(f"{figure(last)} (k={last['k']})", run["run_id"]) if last else "-",
    ]


def claims(statement: object) -> str:
    """A stranger's statement can have any shape."""
    match statement:
        case {"predicate": {"model": model, "statuses": dict(statuses), "score": dict(score)}}:
            machine, possible = (_points(score.get(n)) for n in ("machine", "machine_possible"))
            states = (f"{name.removesuffix('_status')} {value}" for name, value in statuses.items())
            return f"{model} has a machine score of {machine} of {possible}; {', '.join(states)}"
    return f"{json.dumps(statement):.400}"


def _points(thousandths: object) -> str:
    if isinstance(thousandths, int) and abs(thousandths) < 2**53:
        return f"{thousandths / 1000:g}"
    return "-"
