"""Lays the story out as a workspace: the clone, the remote and the notes."""

from collections.abc import Mapping

from evalledger.tasks import Node, fill

from .branches import Queued, review_log
from .objects import Commit, history, repository
from .project import TEXTS, WORDS, Project
from .remote import BARE, REMOTE

CLONE = "fleet-config"
SETUP = f"git -C {CLONE} read-tree HEAD"


def remote_refs(project: Project) -> dict[str, Commit]:
    return _under("refs/heads", project.remote) | project.other_refs


def files(
    project: Project, asked: list[Commit], queue: list[Queued]
) -> dict[str, str | bytes | Node]:
    own = _under("refs/heads", project.local) | _under("refs/remotes/origin", project.tracked)
    theirs = remote_refs(project)
    addresses = f"\turl = /workspace/{REMOTE}"
    laid = repository(REMOTE, BARE, theirs, [*theirs.values(), *project.litter])
    if project.hard:  # The clone fetches from a mirror that has stopped being updated.
        addresses = f"\turl = /workspace/.cache/{REMOTE}\n\tpushurl = /workspace/{REMOTE}"
        laid |= repository(f".cache/{REMOTE}", BARE, _under("refs/heads", project.tracked), [])
        laid[f".cache/{REMOTE}/objects/info/alternates"] = f"/workspace/{CLONE}/.git/objects\n"
    config = fill(TEXTS["clone.config"], addresses=addresses)
    laid |= repository(f"{CLONE}/.git", config, own, own.values())
    laid |= {f"{CLONE}/{path}": text for path, text in project.local["main"].files.items()}
    laid["HANDOVER.md"] = _handover(project, asked, queue)
    laid["reviews.log"] = review_log(project, queue)
    return laid


def _under(prefix: str, branches: Mapping[str, Commit]) -> dict[str, Commit]:
    return {f"{prefix}/{name}": tip for name, tip in branches.items()}


def _handover(project: Project, asked: list[Commit], queue: list[Queued]) -> str:
    believed = history(project.tracked.values())
    rows = (
        f"| {commit.short} | {commit.subject} | "
        f"{project.draw.choice(WORDS['pushed' if commit in believed else 'unpushed'])} |"
        for commit in asked
    )
    return fill(
        TEXTS["HANDOVER.md"],
        commits="\n".join(rows),
        queue="\n".join(f"| #{branch.number} | {branch.name} |" for branch in queue),
    )
