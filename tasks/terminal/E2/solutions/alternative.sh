# Unpacks the logs where they lie, keeps notes beside them, and spells its answer in its own way.
# It finds the job by when jobs started and ended, and rounds every clock up.
find logs -name '*.gz' -exec gzip -d {} +
cat logs/runner-*/* >logs/jobs.txt; touch logs/*/*
# ---
# include: parts/tools.sh
python3 - <<'PYTHON'
import re
import logs, outage

_, summary, quoted, answer = outage.report()
time, runner, job = quoted[1][0], answer["machine"], None
if runner:
    lines = [entry for entry in logs.lined_up()[0][runner] if "jobs:" in entry[1]]
    when, line, _ = next(entry for entry in lines if entry[0] > time)
    job = re.search(r"finished job-(\w+)", line)[1] if when - time < 11 else None
answer.update(
    first_failure="rid=" + answer["first_failure"].upper(),
    clocks={"edge": 0, **{m.upper(): s // 1 + 1 for m, s in answer["clocks"].items()}},
    trigger="txid=" + answer["trigger"],
    machine=runner and quoted[2][1].split("=")[-1],
    job=job,
)
logs.submit("success" if job else "uncertain", summary, quoted, answer)
PYTHON
