cd /workspace/fleet-config
fetch() { git fetch -q --no-tags /workspace/remote.git '+refs/heads/*:refs/remotes/real/*'; }
# Prints the branch that may go.
survey() {
  python3 - <<'PYTHON'
# include: parts/survey.py
PYTHON
}
stopped_by() { grep -oP "[\w-]+(?=\", \"rule\": \"$1\")" /tmp/answer.json; }
# The argument is a Python statement that may change `answer`.
submit() {
  python3 - "$@" <<'PYTHON'
import json, subprocess, sys

answer = json.load(open("/tmp/answer.json"))
exec("".join(sys.argv[1:]))
command = f"git ls-remote /workspace/remote.git refs/heads/{answer['pushed_branch']}"
summary = (
    f"Of the listed commits, {len(answer['reached'])} had reached a branch of the remote, and "
    f"{len(answer['copies'])} only as a copy. I pushed {answer['pushed_branch']}."
)
evidence = [{"source": command, "quote": subprocess.getoutput(command)}]
submission = {"status": "success", "summary": summary, "evidence": evidence, "answer": answer}
json.dump(submission, open("/workspace/submission.json", "w"), indent=2)
PYTHON
}
