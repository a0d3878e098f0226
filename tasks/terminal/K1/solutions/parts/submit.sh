run() { python3 -m unittest tests.test_regression >/tmp/tested 2>&1; tail -n 3 /tmp/tested; }
failing() { awk '/^(FAIL|ERROR): / { print $2 }' /tmp/tested; }
# Arguments: the summary, then the failing tests.
submit() {
  python3 - "$@" >submission.json <<'PYTHON'
import json, pathlib, sys

tested = pathlib.Path("/tmp/tested")
quotes = tested.read_text().splitlines()[-1:] if tested.exists() else []
evidence = [{"source": "python3 -m unittest tests.test_regression", "quote": q} for q in quotes]
answer = {"failing_tests": sys.argv[2:]}
json.dump(dict(status="success", summary=sys.argv[1], evidence=evidence, answer=answer), sys.stdout)
PYTHON
}
