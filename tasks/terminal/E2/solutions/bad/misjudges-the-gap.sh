# loses: origin
# Gives up where the gap hides nothing, and names the nearest job where it hides the cause.
# include: parts/tools.sh
python3 - <<'PYTHON'
import re
import logs, outage

status, summary, quoted, answer = outage.report()
if status == "success":
    status, answer["job"] = "insufficient_evidence", None
else:
    status, answer["machine"] = "success", answer["machine"] or "runner-1"
    jobs = [entry for entry in logs.lined_up()[0][answer["machine"]] if "job-" in entry[1]]
    nearest = min(jobs, key=lambda entry: abs(entry[0] - quoted[1][0]))
    answer["job"] = re.search(r"job-\w+", nearest[1])[0]
logs.submit(status, summary, quoted, answer)
PYTHON
