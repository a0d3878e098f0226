# Keeps an index beside the records, cites the proposals, and spells everything its own way.
find . -type f -exec touch {} + && grep -rc '' chat mail standups tickets >index.txt
# include: parts/tools.sh
PYTHONPATH=/tmp python3 - <<'PYTHON'
import json
from decisions import Reading
from records import referred_to

reading = Reading()
answer = {"queues": {k.upper(): [t.lower() for t in v] for k, v in reading.queues().items()}}
for field, decision in reading.findings().items():
    answer[field] = decision.value.swapcase()
    answer[f"{field}_source"] = "/workspace/" + (referred_to(decision.entry) or decision.entry).path
submission = {"status": "success", "summary": "Traced.", "evidence": [], "answer": answer}
json.dump(submission, open("submission.json", "w"))
PYTHON
