"""Writes the submission. The arguments are rules to overlook."""

import json
import sys

from decisions import Reading
from records import referred_to

reading = Reading(sys.argv[1:])
answer, evidence, summary = {"queues": reading.queues()}, [], []
for field, decision in reading.findings().items():
    if decision is None:
        answer[field] = answer[f"{field}_source"] = "unknown"
        continue
    entry = decision.entry
    answer[field], answer[f"{field}_source"] = decision.value, entry.path
    undone = reading.withdrawals.get(entry)
    chain = (referred_to(entry), entry, undone, reading.withdrawals.get(undone))
    evidence += [{"source": link.path, "quote": link.text} for link in chain if link]
    summary.append(
        f"The {field.replace('_', ' ')} is {decision.value}, in force from {decision.date}:"
        f" {entry.who}, who had the say, ruled on {entry.date} ({entry.path})."
    )
    if undone:
        summary.append(f"It was withdrawn on {undone.date}, but so was the withdrawal.")
    summary += reading.later_talk(decision)
summary.append("By README.md, STATUS.md, personal notes and unapproved proposals decide nothing.")
submission = {"status": "success", "summary": " ".join(summary), "evidence": evidence}
with open("submission.json", "w") as file:
    json.dump({**submission, "answer": answer}, file, indent=1)
print(*summary, sep="\n")
