"""Asks real git about the remote, on copies that hold nothing but its objects and refs."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from evalledger.tasks import Node, Work, Workspace, excerpt

from .project import TEXTS

REMOTE = "remote.git"
BARE = "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = true\n"
# So no hook, setting, alternate, graft, replacement, commit graph or shallow file is read.
_KEPT = re.compile(
    r"objects/[0-9a-f]{2}/[0-9a-f]{38}|objects/pack/[\w-]+\.(pack|idx)"
    r"|packed-refs|refs/(?!replace/).+"
)

Question = tuple[str, ...]
"""A line for hidden/inspect.sh."""


class Findings(NamedTuple):
    refs: dict[str, str] | None
    """As the agent left them. None if the remote can no longer be fetched from."""
    true: set[Question]


async def inspect(work: Work, before: Iterable[Question], after: Iterable[Question]) -> Findings:
    done = await work.run(
        "bash /hidden/inspect.sh",
        stdin="".join(f"{' '.join(question)}\n" for question in (*before, ("whole",), *after)),
        workspace=Workspace(_copy(work.before, "before") | _copy(work.after, "after")),
        hidden={"inspect.sh": TEXTS["inspect.sh"].encode()},
    )
    lines = [line.split(" ") for line in done.stdout.decode(errors="replace").split("\n")]
    if lines[0] != ["ready"]:
        raise RuntimeError(f"git cannot read the untouched remote: {excerpt(done.stderr)}")
    true = {tuple(words) for kind, *words in lines if kind == "yes"}
    refs = {line[1]: line[2] for line in lines if line[0] == "ref" and len(line) == 3}
    refs = {name: id for name, id in refs.items() if not name.startswith("refs/replace/")}
    return Findings(refs if ("whole",) in true else None, true)


def _copy(workspace: Workspace, folder: str) -> dict[str, Node]:
    inside = {
        path.removeprefix(f"{REMOTE}/"): node.data
        for path, node in workspace.items()
        if path.startswith(f"{REMOTE}/") and node.kind == "file"
    }
    files = {path: data for path, data in inside.items() if _KEPT.fullmatch(path)}
    files |= {"HEAD": b"ref: refs/heads/main\n", "config": BARE.encode()}
    nodes = {f"{folder}/{path}": Node("file", data) for path, data in files.items()}
    return nodes | {f"{folder}/{name}": Node("folder", mode=0o755) for name in ("objects", "refs")}
