"""A run's badge. It gives a score only where the run has a whole and valid one."""

from evalledger.api.figures import Document
from evalledger.api.reports import wording as say
from evalledger.api.web.rendering import filled

_BLUE, _RED, _GREY = "#2462c9", "#b3261e", "#687180"
_CHARACTER, _PADDING = 6.4, 14


def message(run: Document) -> tuple[str, str]:
    """With its colour, which says that there is a score, and never that it is a good one."""
    for applies, said, colour in [
        (run["protocol_status"] == "invalid", "invalid", _RED),
        (run["gate_status"] == "fail", "safety gate failed", _RED),
        (run["retracted"], "retracted", _GREY),
        (not run["closed"], "unfinished", _GREY),
        (run["score_status"] == "unavailable", "incomplete", _GREY),
    ]:
        if applies:
            return said, colour
    score = run["score"]
    if all(task["kind"] == "scenario" for task in run["reliability"]["tasks"]):
        last = say.curve(run)[-1]
        said = f"pass^{last['k']} {last['value']:.2f}"
    elif score["total"] is not None:
        said = f"{score['total']:.1f} / {run['total_possible']:g}"
    else:
        said = f"machine {score['machine_after_penalty']:.1f} / {score['machine_possible']:g}"
    if run["scripted"]:
        return f"{said}, scripted", _GREY
    return (said, _BLUE) if run["ranking_status"] == "eligible" else (f"{said}, unranked", _GREY)


def drawn(run: Document) -> str:
    label, (said, colour) = f"evalledger {say.clipped(run['suite'], 24)}", message(run)
    left, right = (round(len(text) * _CHARACTER + _PADDING) for text in (label, said))
    return filled("badge.svg", False, label=label, said=said, colour=colour, left=left, right=right)
