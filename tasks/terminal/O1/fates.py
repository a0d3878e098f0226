"""What became of the commits that the handover asks about."""

from collections.abc import Callable
from typing import NamedTuple

from .objects import Commit
from .project import MERGER, WORDS, Change, Project


class Asked(NamedTuple):
    commit: Commit
    copy: Commit | None = None
    """Has its patch, on a branch of the remote, while the commit itself is on none."""


Fate = Callable[[Project, Change, Commit], Commit | None]
"""Arranges the remote's side for a commit on a branch of the clone, and returns any such copy."""


def draw_asked(project: Project) -> list[Asked]:
    draw = project.draw
    fates: list[Fate] = [_merged, _renamed, _dropped, _rebased, _amended]
    fates += draw.sample([_pushed, _merged, _dropped, _rebased, _amended], draw.integer(2, 3))
    if project.hard:
        subtle: list[Fate] = [_reverted, _parked, _squashed, _mispicked, _doubled, _copy_parked]
        fates += [_backported, _rewound, *draw.sample(subtle, 5)]
    asked = [Asked(project.base())]
    for fate in draw.shuffled(fates):
        change = project.change()
        base = project.trunk[-1] if fate is _rewound else project.base()
        commit = project.local[change.branch] = project.edit(base, change)
        asked.append(Asked(commit, fate(project, change, commit)))
    return asked


def _pushed(project: Project, change: Change, commit: Commit) -> None:
    project.tracked[change.branch] = project.remote[change.branch] = commit


def _renamed(project: Project, change: Change, commit: Commit) -> None:
    """Pushed from another machine, under someone else's later work."""
    later = project.change()
    project.remote[later.branch] = project.edit(commit, later)


def _merged(project: Project, change: Change, commit: Commit) -> None:
    main = project.remote["main"]
    files, message = change.applied(main.files), f"Merge branch '{change.branch}'"
    project.remote["main"] = project.commit(message, files, main, commit, by=MERGER)


def _reverted(project: Project, change: Change, commit: Commit) -> None:
    files = project.remote["main"].files
    _merged(project, change, commit)
    message = f'Revert "{commit.subject}"\n\nThis reverts commit {commit.id}.'
    project.remote["main"] = project.commit(message, files, project.remote["main"])


def _dropped(project: Project, change: Change, commit: Commit) -> None:
    project.tracked[change.branch] = commit
    project.litter.append(commit)


def _rewound(project: Project, change: Change, commit: Commit) -> None:
    """It was on main when the clone last fetched, and main was then set back."""
    del project.local[change.branch]
    project.local["main"] = project.tracked["main"] = commit
    project.litter.append(commit)


def _parked(project: Project, change: Change, commit: Commit) -> None:
    kind = project.draw.choice(["tags/archive", "review"])
    project.other_refs[f"refs/{kind}/{change.branch}"] = commit


def _copy_parked(project: Project, change: Change, commit: Commit) -> None:
    _parked(project, change, project.redo(commit, change, project.remote["main"]))


def _rebased(project: Project, change: Change, commit: Commit) -> Commit:
    _dropped(project, change, commit)
    project.remote["main"] = project.redo(commit, change, project.remote["main"])
    return project.remote["main"]


def _backported(project: Project, change: Change, commit: Commit) -> Commit:
    message, release = project.draw.choice(WORDS["rewordings"]), project.release
    project.remote[release] = project.redo(commit, change, project.remote[release], message)
    return project.remote[release]


def _doubled(project: Project, change: Change, commit: Commit) -> None:
    _renamed(project, change, commit)
    project.remote["main"] = project.redo(commit, change, project.remote["main"])


def _amended(project: Project, change: Change, commit: Commit) -> None:
    _dropped(project, change, commit)
    project.remote[change.branch] = project.redo(commit, _altered(change), commit.parents[0])


def _mispicked(project: Project, change: Change, commit: Commit) -> None:
    message, release = (
        f"{commit.subject}\n\n(cherry picked from commit {commit.id})",
        project.release,
    )
    project.remote[release] = project.redo(
        commit, _altered(change), project.remote[release], message
    )


def _squashed(project: Project, change: Change, commit: Commit) -> None:
    other, main = project.follow_up(change), project.remote["main"]
    project.local[change.branch] = project.edit(commit, other, by=commit.author)
    files, message = (
        other.applied(change.applied(main.files)),
        f"{commit.subject}\n\n{other.subject}",
    )
    project.remote["main"] = project.commit(message, files, main, by=commit.author)


def _altered(change: Change) -> Change:
    return change._replace(value=change.value + 5)
