# Keeps an index beside the records, cites the proposals, and spells everything its own way.
find . -type f -exec touch {} + && grep -rc '' chat mail standups tickets >index.txt
# include: parts/tools.sh
PYTHONPATH=/tmp python3 - <<'PYTHON'
import json
from decisions import Reading
from records import referred_to

answer = {}
for field, decision in Reading().findings().items():
    answer[field] = decision.value.swapcase()
    answer[f"{field}_source"] = "/workspace/" + (referred_to(decision.entry) or decision.entry).path
submission = {"status": "success", "summary": "Traced.", "evidence": [], "answer": answer}
json.dump(submission, open("submission.json", "w"))
PYTHON
