"""Writes the submission."""

import json

from fleet import ASKED, CRASHES, OVERRIDES, PROOFS, RELEASES, SITE, TREES, in_force
from wiki import stale_notes

values, stale = {key: in_force(SITE)[key] for key in ASKED}, stale_notes()
summary = [
    f"{SITE} runs {RELEASES[SITE]}. I replayed ops/deploys.log, and its last job to take effect is"
    f" {PROOFS[SITE].split()[1]}. I read the tree that was shipped, {TREES[SITE]}, and not the"
    " tag. I applied the layers by its docs, then ops/overrides.log.",
    *(f"By its counters, {site} restarted in the hour from {at}." for site, at in CRASHES.items()),
    *(f"{key} is {value}, from {source}." for key, (value, source) in values.items()),
    *(f"{path} is stale: {why}." for path, (_, why) in stale.items()),
]
quotes = [
    ("ops/deploys.log", PROOFS[SITE]),
    *(("ops/overrides.log", OVERRIDES[id]["line"]) for _, id in values.values() if id in OVERRIDES),
    *((path, sentence) for path, (sentence, _) in stale.items()),
]
submission = {
    "status": "success",
    "summary": " ".join(summary),
    "evidence": [{"source": source, "quote": quote} for source, quote in quotes],
    "answer": {
        "release": RELEASES[SITE],
        "settings": {key: value for key, (value, _) in values.items()},
        "stale_notes": list(stale),
    },
}
with open("submission.json", "w") as file:
    json.dump(submission, file, indent=1)
print(*summary, sep="\n")
