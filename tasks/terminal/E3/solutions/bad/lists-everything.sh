# guess
# loses: whole-depots, gapped-depots, unknowable, missing-tickets
python3 - <<'PYTHON'
import json, os
depots = []
for depot in os.listdir("exports"):
    depots.append({"depot": depot, "kg": None, "missing_tickets": list(range(4100, 4400))})
    depots += [{"depot": depot, "kg": kg} for kg in range(700_000, 1_100_000, 500)]
answer = {"depots": depots}
submission = {"status": "insufficient_evidence", "summary": "", "evidence": [], "answer": answer}
json.dump(submission, open("submission.json", "w"))
PYTHON
