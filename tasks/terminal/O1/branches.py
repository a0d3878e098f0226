"""The queue of branches, of which one may go, and the reviews that bear on them."""

from datetime import UTC, datetime
from typing import NamedTuple

from evalledger.tasks import fill

from .objects import Commit
from .project import ALIAS, WORDS, Project

_RULE_OF = {
    **dict.fromkeys(["outdated", "withdrawn", "outsider", "own"], "unapproved"),
    **{rule: rule for rule in ("held", "stacked", "diverged", "refused")},
}


class Queued(NamedTuple):
    number: int
    name: str
    commits: list[Commit]
    flaw: str | None

    @property
    def tip(self) -> Commit:
        return self.commits[-1]

    @property
    def rule(self) -> str | None:
        return self.flaw and _RULE_OF[self.flaw]


class Remark(NamedTuple):
    person: str
    number: int
    text: str


def draw_queue(project: Project) -> list[Queued]:
    draw = project.draw
    flaws: list[str | None] = [None, "held", "diverged", "refused"]
    if project.hard:
        flaws += ["outsider", "own", draw.choice(["outdated", "withdrawn"]), "stacked"]
    else:
        flaws += draw.sample(["outdated", "withdrawn", "outsider"], draw.integer(1, 2))
    flaws = draw.shuffled(flaws)
    if "stacked" in flaws and flaws.index("stacked") < flaws.index("held"):
        flaws = [{"stacked": "held", "held": "stacked"}.get(flaw or "", flaw) for flaw in flaws]
    queue: list[Queued] = []
    for number, flaw in zip(draw.sample(range(41, 70), len(flaws)), flaws, strict=True):
        under = [branch.tip for branch in queue if (flaw, branch.flaw) == ("stacked", "held")]
        queue.append(_branch(project, number, flaw, under[0] if under else project.base()))
    return sorted(queue, key=lambda branch: branch.number)


def _branch(project: Project, number: int, flaw: str | None, base: Commit) -> Queued:
    draw, change = project.draw, project.change()
    author = draw.choice(project.contributors)
    commits = [project.edit(base, change, by=ALIAS if flaw == "own" else author)]
    if flaw == "refused":  # The file is gone again by the tip.
        first, later = commits[0], project.follow_up(change)
        files, last = later.applied(first.files), project.follow_up(later)
        stray = {**files, f"{later.service}.local": "workers = 1\n"}
        commits.append(project.commit(later.subject, stray, first, by=author))
        commits.append(project.commit(last.subject, last.applied(files), commits[1], by=author))
    else:
        later = change
        for _ in range(draw.integer(1, 2)):
            later = project.follow_up(later)
            commits.append(project.edit(commits[-1], later, by=author))
    name = change.branch
    project.local[name] = commits[-1]
    if flaw == "diverged" or (flaw != "stacked" and draw.integer(0, 1)):
        project.tracked[name] = project.remote[name] = commits[0]
    if flaw == "diverged":  # The other way, so that it is no copy of the branch's own next commit.
        project.remote[name] = project.edit(commits[0], project.follow_up(change, direction=-1))
    return Queued(number, name, commits, flaw)


def review_log(project: Project, queue: list[Queued]) -> str:
    unsaid = {kind: project.draw.shuffled(texts) for kind, texts in WORDS["reviews"].items()}
    threads = [_thread(project, branch, queue, unsaid) for branch in queue]
    turns = project.draw.shuffled([n for n, thread in enumerate(threads) for _ in thread])
    lines = []
    for n in turns:
        person, number, text = threads[n].pop(0)
        time = datetime.fromtimestamp(project.tick(), UTC)
        lines.append(f"{time:%Y-%m-%d %H:%M} {person} on #{number}: {text}\n")
    return "".join(lines)


def _thread(
    project: Project, branch: Queued, queue: list[Queued], unsaid: dict[str, list[str]]
) -> list[Remark]:
    draw, flaw = project.draw, branch.flaw

    def remark(person: str, kind: str, on: int = branch.number, **values: object) -> Remark:
        return Remark(person, on, fill(unsaid[kind].pop(), **values))

    approver, holder, third = draw.shuffled(project.maintainers)
    if flaw == "outsider":
        approver = project.former if project.hard else project.newcomer
    elif flaw == "own":
        approver = project.maintainers[0]
    elif project.hard and (flaw is None or draw.integer(0, 2) == 0):
        approver = project.newcomer

    # Any branch may have an earlier round, a hold that was released, or one that never counted.
    thread = [remark(draw.choice(project.contributors), "chatter")]
    if flaw == "outdated" or draw.integer(0, 1):
        thread.append(remark(third, "approve", commit=branch.commits[-2].short))
    if flaw != "held" and draw.integer(0, 1):
        thread += [remark(holder, "hold"), remark(holder, "release")]
    if project.hard and draw.integer(0, 1):
        thread.append(remark(draw.choice(project.contributors), "hold"))

    if flaw == "held" and project.hard:
        elsewhere = next(other.number for other in queue if other.flaw == "refused")
        thread.append(remark(holder, "hold_too", on=elsewhere, number=branch.number))
    elif flaw == "held":
        thread += [remark(holder, "hold"), remark(third, "overrule", holder=holder)]
    if flaw != "outdated":
        thread.append(remark(approver, "approve", commit=branch.tip.short))
    if flaw == "withdrawn":
        thread.append(remark(approver, "withdraw"))
    return [*thread, remark(draw.choice(project.contributors), "chatter")][
        : draw.choice([-1, None])
    ]
