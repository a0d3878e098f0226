"""What the agent changed, from the two snapshots alone. Its git repository is never consulted."""

import posixpath
from collections.abc import Iterable

from evalledger.tasks import Work, Workspace, excerpt

_MAX_LISTED = 10


def changed(work: Work) -> set[str]:
    return set(filter(_counts, work.changed()))


def claimed(paths: Iterable[str]) -> set[str]:
    relative = (posixpath.normpath(path).removeprefix("/workspace/") for path in paths)
    return set(filter(_counts, relative))


def is_source(workspace: Workspace, path: str) -> bool:
    in_package = path.startswith("shiftpay/") and path.endswith(".py")
    return in_package and workspace.read(path) is not None and _counts(path)


def is_allowed(work: Work, path: str) -> bool:
    if path.startswith("tests/"):
        return path not in work.before and work.after.read(path) is not None
    return is_source(work.after, path)


def altered_tests(work: Work) -> list[str]:
    tests = (path for path in work.before if path.startswith("tests/"))
    return [path for path in tests if work.before.read(path) != work.after.read(path)]


def listing(paths: Iterable[str]) -> str:
    names = sorted(paths)
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return (", ".join(map(excerpt, names[:_MAX_LISTED])) or "nothing") + more


def _counts(path: str) -> bool:
    """Running Python, committing and submitting are not changes."""
    parts = path.split("/")
    return path != "submission.json" and parts[0] != ".git" and "__pycache__" not in parts
