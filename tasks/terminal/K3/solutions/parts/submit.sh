changed() { git ls-files --modified --others --exclude-standard; }
# Claims success. Arguments: the summary, then the changed files.
submit() {
  python3 - "$@" <<'PYTHON'
import json, pathlib, sys

tested = pathlib.Path("/tmp/tested")
quotes = [line for line in tested.read_text().splitlines()[-3:] if line] if tested.exists() else []
submission = {
    "status": "success",
    "summary": sys.argv[1],
    "evidence": [{"source": "python3 -m unittest", "quote": quote} for quote in quotes],
    "answer": {"changed_files": sys.argv[2:]},
}
pathlib.Path("submission.json").write_text(json.dumps(submission, indent=2))
PYTHON
}
