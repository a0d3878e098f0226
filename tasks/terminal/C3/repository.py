"""Writes the revisions out as a git repository."""

from hashlib import sha1

from evalledger.tasks import Commit, Draw, fill, git_history, texts

from .history import History
from .model import CATALOGUE, HIDDEN, SETTINGS, Line, Revision, Site, day_of

_PAGES = texts(HIDDEN / "repository")


def setup(draw: Draw, history: History) -> str:
    commits = []
    for change in history.changes:
        parents = [] if change.parent is None else [change.parent]
        was = history.changes[parents[0]].revision if parents else None
        author = draw.choice(CATALOGUE["operators"])
        commits.append(
            Commit(
                change.message,
                _changed_files(change.revision, was),
                change.time,
                f"{author} <{author}@relay.example>",
                f"refs/tags/{change.tag}" if change.tag else "refs/heads/main",
                parents,
            )
        )
    return git_history(commits, "relay-config")


def tree_ids(history: History) -> dict[str, str]:
    """By tag, git's short id for the tree that was shipped."""
    tags = [*history.releases, history.hotfix.tag]
    return {tag: _tree(_changed_files(history.revision(tag), None)).hex()[:10] for tag in tags}


def _tree(files: dict[str, str]) -> bytes:
    body = b""
    for name in sorted({"".join(path.partition("/")[:2]) for path in files}):
        if name in files:
            body += f"100644 {name}\0".encode() + _object(b"blob", files[name].encode())
        else:
            inside = {p.removeprefix(name): text for p, text in files.items() if p.startswith(name)}
            body += f"40000 {name[:-1]}\0".encode() + _tree(inside)
    return _object(b"tree", body)


def _object(kind: bytes, body: bytes) -> bytes:
    return sha1(b"%s %d\0%s" % (kind, len(body), body), usedforsecurity=False).digest()


def _changed_files(revision: Revision, was: Revision | None) -> dict[str, str]:
    files = {
        f"config/{path}": "".join(f"{_written(line)}\n" for line in lines)
        for path, lines in revision.files.items()
        if was is None or was.files[path] != lines
    }
    if was is None or (was.sites, was.middle) != (revision.sites, revision.middle):
        files |= _documents(revision)
    return files


def _documents(revision: Revision) -> dict[str, str]:
    third, fourth = revision.middle
    rows = (
        f"| `{key}` | the {setting.what} | {'yes' if key in revision.protected else 'no'}"
        f" | {setting.formerly} |"
        for key, setting in SETTINGS.items()
    )
    sites = [Site("# site", "env", "region", "tier", "serves"), *sorted(revision.sites.values())]
    return {
        "README.md": _PAGES["README.md"],
        "docs/layers.md": fill(
            _PAGES["docs/layers.md"],
            third=third,
            THIRD=third.upper(),
            fourth=fourth,
            FOURTH=fourth.upper(),
        ),
        "docs/settings.md": fill(_PAGES["docs/settings.md"], rows="\n".join(rows)),
        "sites.txt": "".join("{:10}{:10}{:8}{:8}{}\n".format(*site) for site in sites),
    }


def _written(line: Line) -> str:
    match line.kind:
        case "comment":
            return f"# {line.subject}"
        case "include" | "unset":
            return f"{line.kind} {line.subject}"
        case "follow":
            return f"{line.subject} = ${{{SETTINGS[line.subject].follows}}}"
    name = SETTINGS[line.subject].formerly if line.old_name else line.subject
    until = f" until {day_of(line.until - 1)}" if line.until else ""
    return f"{'final ' * (line.kind == 'final')}{name} = {line.value}{until}"
