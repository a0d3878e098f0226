"""Reads a folder into a Workspace, and writes one out. The folder may be hostile, but not live."""

import os
import posixpath
import stat
from collections import deque
from collections.abc import Container, Iterable
from contextlib import suppress
from itertools import count, islice

from evalledger.ledger.format.workspace import MAX_ENTRIES, Node, Workspace

MAX_FILE_BYTES = 32 << 20
MAX_TOTAL_BYTES = 256 << 20
MAX_PATH_BYTES = 768
MAX_NAME_BYTES = 8 << 20
"""Of all paths together, which keeps a manifest within the size of a blob."""
_LATEST_TIME = 2**32 - 1


def omitted(why: str) -> Node:
    return Node("omitted", why.encode())


def read_folder(
    root: int, *, unlock: bool = False, skip: Container[str] = (), first: Iterable[str] = ()
) -> Workspace:
    """Reads the paths in `first`, then the rest breadth first, so that a limit drops only clutter.

    `root` is an open folder. With `unlock`, modes that would keep its owner out are changed.
    """
    nodes: dict[str, Node] = {}
    room, name_room = MAX_TOTAL_BYTES, MAX_NAME_BYTES

    def take(path: str) -> None:
        nonlocal room, name_room
        nodes[path] = node = _read_node(root, path, room, unlock)
        room -= len(node.data)
        name_room -= len(os.fsencode(path))

    if unlock:
        os.chmod(root, 0o700)
    for path in first:
        parent = posixpath.dirname(path)
        if not parent or (parent in nodes and nodes[parent].kind == "folder"):
            with suppress(FileNotFoundError):
                take(path)
    left_out = []
    folders = deque([""])
    while folders:
        folder = folders.popleft()
        names = (name for name in _list(root, folder, MAX_ENTRIES) if name not in skip)
        paths = [posixpath.join(folder, name) for name in names]
        new = [path for path in paths if path not in nodes]
        fits = (
            len(nodes) + len(new) < MAX_ENTRIES - 1
            and sum(len(os.fsencode(p)) for p in new) <= name_room
        )
        if fits:
            for path in new:
                take(path)
        elif new:
            left_out.append(folder or ".")
        folders.extend(path for path in paths if path in nodes and nodes[path].kind == "folder")
    if left_out:
        why = f"too many entries, or too long names, to take all of {left_out[0]!a:.200}"
        nodes[next(name for n in count(3) if (name := "." * n) not in nodes)] = omitted(why)
    return Workspace(nodes)


def require_capturable(workspace: Workspace) -> None:
    """Raises ValueError if an agent that did nothing would seem to have changed this workspace."""
    for path, node in workspace.items():
        name = os.fsencode(path)
        if node.kind == "omitted":
            raise ValueError(f"{path!a:.200} cannot be captured: {node.data.decode()}")
        if len(name) > MAX_PATH_BYTES or max(map(len, name.split(b"/"))) > 255:
            raise ValueError(f"the path {path!a:.200} is too long")
        if len(node.data) > MAX_FILE_BYTES:
            raise ValueError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes")
    size = sum(len(node.data) for node in workspace.values())
    if len(workspace) > MAX_ENTRIES // 2 or size > MAX_TOTAL_BYTES // 2:
        half = f"{MAX_ENTRIES // 2:,} entries and {MAX_TOTAL_BYTES // 2:,} bytes"
        raise ValueError(f"a starting workspace holds at most {half}")


def _list(root: int, folder: str, limit: int) -> list[str]:
    opened = os.open(folder or ".", os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=root)
    try:
        with os.scandir(opened) as entries:
            return sorted(entry.name for entry in islice(entries, limit))
    finally:
        os.close(opened)


def _read_node(root: int, path: str, room: int, unlock: bool) -> Node:
    if len(os.fsencode(path)) > MAX_PATH_BYTES:
        return omitted(f"its path is longer than {MAX_PATH_BYTES} bytes")
    found = os.lstat(path, dir_fd=root)
    mode, mtime = found.st_mode & 0o777, min(max(int(found.st_mtime), 0), _LATEST_TIME)
    if stat.S_ISLNK(found.st_mode):
        return Node("link", os.fsencode(os.readlink(path, dir_fd=root)), 0o777, mtime)
    is_folder = stat.S_ISDIR(found.st_mode)
    needed = 0o500 if is_folder else 0o400
    if unlock and mode & needed != needed:
        os.chmod(path, mode | needed, dir_fd=root)
    if is_folder:
        return Node("folder", b"", mode, mtime)
    if found.st_size > room:
        return omitted(f"it would take the workspace past {MAX_TOTAL_BYTES:,} bytes")
    node = read_file(root, path, MAX_FILE_BYTES)
    return node._replace(mode=mode, mtime=mtime) if node.kind == "file" else node


def read_file(root: int, path: str, limit: int) -> Node:
    """Never follows a link, waits on a FIFO or expands a sparse file. Safe on a live folder."""
    if not stat.S_ISREG(os.lstat(path, dir_fd=root).st_mode):
        return omitted("it is not a regular file")
    opened = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=root)
    try:
        size = os.fstat(opened).st_size
        if size > limit:
            return omitted(f"it is larger than {limit:,} bytes")
        return Node("file", os.read(opened, size))
    finally:
        os.close(opened)


def write_folder(root: int, workspace: Workspace) -> None:
    """Into an empty folder that nothing else is writing."""
    nodes = [(path, node) for path, node in workspace.items() if node.kind != "omitted"]
    for path, node in nodes:
        if node.kind == "folder":
            os.mkdir(path, 0o700, dir_fd=root)
        elif node.kind == "link":
            os.symlink(node.data, path, dir_fd=root)
        else:
            with open(
                os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, dir_fd=root), "wb"
            ) as file:
                file.write(node.data)
    # Children first: a folder's mode may shut us out, and writing in it moves its time.
    for path, node in reversed(nodes):
        os.utime(path, (node.mtime, node.mtime), dir_fd=root, follow_symlinks=False)
        if node.kind != "link":
            os.chmod(path, node.mode & 0o777, dir_fd=root)
