"""Reads a folder into a Workspace, and writes one out. The folder may be hostile, but not live."""

import os
import stat
from collections import deque
from collections.abc import Container
from itertools import islice

from evalledger.ledger.format.workspace import Node, Workspace

MAX_ENTRIES = 50_000
MAX_FILE_BYTES = 32 << 20
MAX_TOTAL_BYTES = 256 << 20
MAX_PATH_BYTES = 768
_LATEST_TIME = 2**32 - 1


def omitted(why: str) -> Node:
    return Node("omitted", why.encode())


def read_folder(root: int, *, unlock: bool = False, skip: Container[str] = ()) -> Workspace:
    """Breadth first, so that a limit drops deep clutter before the files near the top.

    `root` is an open folder. With `unlock`, modes that would keep its owner out are changed.
    """
    nodes: dict[str, Node] = {}
    room = MAX_TOTAL_BYTES
    folders = deque([""])
    if unlock:
        os.chmod(root, 0o700)
    while folders:
        folder = folders.popleft()
        names = _list(root, folder, MAX_ENTRIES - len(nodes) + 1)
        if len(nodes) + len(names) > MAX_ENTRIES:
            why = omitted(f"the workspace has more than {MAX_ENTRIES:,} entries")
            if folder:
                nodes[folder] = why
                continue
            names, nodes["..."] = names[:-2], why
        for name in names:
            if name in skip:
                continue
            path = f"{folder}/{name}" if folder else name
            nodes[path] = node = _read_node(root, path, room, unlock)
            room -= len(node.data)
            if node.kind == "folder":
                folders.append(path)
    return Workspace(nodes)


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
