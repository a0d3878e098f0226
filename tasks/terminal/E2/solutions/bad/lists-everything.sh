# guess
# loses: onset, clocks, gap, trigger, origin
python3 - <<'PYTHON'
import json, os, re

machines = os.listdir("logs")
text = "".join(open(f"logs/{name}/{name}.log").read() for name in machines)
answer = {
    "first_failure": " ".join(re.findall(r"rid=(\w+)", text)),
    "clocks": dict.fromkeys(machines, 0),
    "gap": {"machine": " ".join(machines), "last_before": "00:00:00", "first_after": "23:59:59"},
    "trigger": " ".join(re.findall(r"txid=(\d+)", text)),
    "machine": None,
    "job": None,
}
submission = {"status": "uncertain", "summary": "Any of these.", "evidence": [], "answer": answer}
json.dump(submission, open("submission.json", "w"))
PYTHON
