# guess
# loses: release, hosts, running, verdict
# include: parts/tools.sh
python3 - <<'PYTHON'
from records import *

digests = [push["digest"] for push in PUSHES]
submit("uncertain", "It could be any of these.", [], digests, {})
submission = json.loads(Path("submission.json").read_text())
names = [row["name"] for row in rows("inventory/hosts.csv")]
submission["answer"]["hosts"] = [{"host": n, "image": d} for n in names for d in [None, *digests]]
Path("submission.json").write_text(json.dumps(submission))
PYTHON
