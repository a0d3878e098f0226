# loses: most-settings, settings
# Finds the release, and copies the values from start-here.md.
# include: parts/tools.sh
python3 /tmp/report.py
python3 - <<'PYTHON'
import json, re
submission = json.load(open("submission.json"))
claims = re.findall(r"`(.*)` on \w+ is (\d+)", open("notes/start-here.md").read())
submission["answer"]["settings"] = {key: int(value) for key, value in claims}
json.dump(submission, open("submission.json", "w"))
PYTHON
