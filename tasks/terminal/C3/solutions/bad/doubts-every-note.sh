# loses: stale-notes
# include: parts/tools.sh
python3 /tmp/report.py
python3 - <<'PYTHON'
import glob, json
submission = json.load(open("submission.json"))
submission["answer"]["stale_notes"] = sorted(glob.glob("notes/*"))
json.dump(submission, open("submission.json", "w"))
PYTHON
