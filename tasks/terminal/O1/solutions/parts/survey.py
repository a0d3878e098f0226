"""Works out the answer from the remote's branches, fetched under refs/remotes/real/."""

import json
import re
import subprocess
from pathlib import Path


def git(*arguments, text=None):
    command = ["git", "-C", "/workspace/fleet-config", *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True).stdout


def patches(*revisions):
    lines = git("patch-id", "--stable", text=git("log", "-p", *revisions)).splitlines()
    return dict(line.split() for line in lines)


handover = Path("/workspace/HANDOVER.md").read_text()
asked = git("rev-parse", *re.findall(r"^\| ([0-9a-f]{9}) ", handover, re.M)).split()
queue = dict(re.findall(r"^\| #(\d+) \| (\S+)", handover, re.M))
published, theirs = git("rev-list", "--remotes=real").split(), patches("--remotes=real")
copies = [
    {"commit": commit, "on_remote": theirs[patch]}
    for patch, commit in patches("--no-walk", *asked).items()
    if commit not in published and patch in theirs
]

maintainers = re.findall(r"^\S+", git("show", "real/main:MAINTAINERS"), re.M)
approvals, holds = {}, set()
log = Path("/workspace/reviews.log").read_text()
for person, number, remark in re.findall(r"(\S+) on #(\d+): (.*)", log):
    if person not in maintainers:
        continue
    if commit := re.search(r"\b[0-9a-f]{9}\b", remark):
        approvals[number, person] = commit[0]
    elif re.search("take that back|cannot stand by", remark):
        del approvals[number, person]
    elif other := re.search(r"#(\d+) must wait", remark):
        holds.add((other[1], person))
    elif re.search("on my account|[Rr]eleas(ing|e it)|Released|lift|no longer|stop wait", remark):
        holds.discard((number, person))
    elif re.search("let this wait|hold |not (to )?go out|not push|this back|a hold", remark, re.I):
        holds.add((number, person))

tips = {name: git("rev-parse", name).strip() for name in queue.values()}
remote_branches = git("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/real").split()


def rule(number, name):
    own = f"real/main..{name}"
    reviewers = set(maintainers) - set(git("log", "--format=%aN", own).split())
    if not any(approvals.get((number, person)) == tips[name][:9] for person in reviewers):
        return "unapproved"
    if any(held == number for held, _ in holds):
        return "held"
    if set(git("rev-list", f"{name}~", "--not", "--remotes=real").split()) & set(tips.values()):
        return "stacked"
    if name in remote_branches and git("rev-list", f"{name}..real/{name}"):
        return "diverged"
    if ".local\n" in git("log", "--format=", "--name-only", "--diff-filter=A", own):
        return "refused"
    return None


rules = {name: rule(number, name) for number, name in queue.items()}
free = next((name for name in rules if rules[name] is None), None)
answer = {
    "reached": [commit for commit in asked if commit in published],
    "copies": copies,
    "pushed_branch": free,
    "pushed_commit": tips.get(free),
    "held_back": [{"branch": name, "rule": rules[name]} for name in rules if rules[name]],
}
Path("/tmp/answer.json").write_text(json.dumps(answer))
print(free)
