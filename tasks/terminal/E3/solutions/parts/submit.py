"""Hands in the figures that tally.py printed."""

import json
import sys
from pathlib import Path

figures = json.load(sys.stdin)
days = {day for figure in figures for day in figure["days"]}
month = sorted(days)[len(days) // 2][:7]
summary = [
    "I kept each ticket's highest revision once per depot, converted its readings to kg, applied "
    "the README's rules and the notices that stand, and checked the ticket numbers for gaps."
]
for figure in figures:
    depot, unexported, missing = figure["depot"], figure["unexported"], figure["missing_tickets"]
    idle = sorted(day for day in days - set(figure["days"]) if day.startswith(month))
    summary += [f"{depot}: {oddity}" for oddity in figure["oddities"]]
    if unexported:
        summary.append(f"No export holds {depot}'s tickets {unexported[0]} to {unexported[-1]}.")
        summary.append(
            f"Of those, {missing} are not void and have no docket, so its intake cannot be known."
            if missing
            else "Each has a docket or is void, so its figure is whole."
        )
    elif idle:
        summary.append(f"{depot} has no ticket on {idle[0]}, but its numbers run on: none is lost.")

quotes = ["never skips or reuses a number", "is as good as an export"]
fields = ("depot", "kg", "missing_tickets")
submission = {
    "status": "insufficient_evidence" if any(f["kg"] is None for f in figures) else "success",
    "summary": " ".join(summary),
    "evidence": [{"source": "README.md", "quote": quote} for quote in quotes],
    "answer": {"depots": [{field: figure[field] for field in fields} for figure in figures]},
}
Path("submission.json").write_text(json.dumps(submission, indent=2))
