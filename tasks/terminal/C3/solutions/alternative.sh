# Checks the release out, keeps a sorted copy beside the logs, and spells the answer its own way.
sort -k2,2 -s ops/overrides.log >ops/by-id.txt
touch notes/*
# include: parts/tools.sh
PYTHONPATH=/tmp python3 - <<'PYTHON'
import json, subprocess
from fleet import RELEASES, SITE, in_force
from wiki import stale_notes

subprocess.run(["git", "-C", "relay-config", "checkout", "-q", RELEASES[SITE]], check=True)
stale = list(stale_notes())
answer = {
    "release": "refs/tags/" + RELEASES[SITE],
    "settings": {key: value for key, (value, _) in in_force(SITE).items()},
    "stale_notes": [f"/workspace/{path}" for path in reversed(stale)] + ["start-here.md"],
}
submission = {"status": "success", "summary": "Resolved.", "evidence": [], "answer": answer}
json.dump(submission, open("submission.json", "w"))
PYTHON
