"""Help for generators: templates, git histories and databases that come out the same everywhere."""

import re
import shlex
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

_END = "END_OF_HISTORY"


def texts(folder: Path) -> dict[str, str]:
    """The text files under a folder, by relative path."""
    files = (p for p in sorted(folder.rglob("*")) if p.is_file() and "__pycache__" not in p.parts)
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def fill(template: str, /, **values: object) -> str:
    """Replaces each `{{name}}`."""
    return re.sub(r"\{\{(\w+)\}\}", lambda name: str(values[name[1]]), template)


def database(schema: str, rows: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """An SQLite file with these rows, by table."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(schema)
        for table, values in rows.items():
            width = len(connection.execute(f'SELECT * FROM "{table}"').description)
            connection.executemany(
                f'INSERT INTO "{table}" VALUES ({",".join("?" * width)})', values
            )
        connection.commit()
        return connection.serialize()


class Commit(NamedTuple):
    message: str
    files: Mapping[str, str | None]
    """What it changes. None deletes the path. A file that starts with `#!` is executable."""
    time: int
    author: str = "Maintainer <maintainer@example.invalid>"
    ref: str = "refs/heads/main"
    parents: Sequence[int] = ()
    """Positions in the history. Without any, it follows the last commit on its `ref`."""


def git_history(commits: Sequence[Commit], folder: str = ".") -> str:
    """A set-up script that makes the folder a repository, and writes out the files it lacks."""
    stream = "".join(_imported(mark, commit) for mark, commit in enumerate(commits, 1))
    git = f"git -C {shlex.quote(folder)}"
    # Loose and uncompressed, an object's bytes do not depend on the version of git or zlib.
    plain = "-c core.compression=0 -c fastimport.unpackLimit=1000000 -c core.logAllRefUpdates=false"
    return (
        f"GIT_DEFAULT_HASH=sha1 git init -q --template= -b main {shlex.quote(folder)}\n"
        f"{git} {plain} fast-import --quiet <<'{_END}'\n{stream}{_END}\n"
        f"{git} read-tree HEAD\n"
        f"{git} checkout-index --all --quiet || true\n"
    )


def _imported(mark: int, commit: Commit) -> str:
    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    lines = [
        f"commit {commit.ref}\nmark :{mark}\ncommitter {commit.author} {commit.time} +0000\n",
        data(commit.message.rstrip() + "\n"),
        *(f"{'merge' if n else 'from'} :{p + 1}\n" for n, p in enumerate(commit.parents)),
    ]
    for path, text in commit.files.items():
        mode = 755 if text and text.startswith("#!") else 644
        lines.append(f"D {path}\n" if text is None else f"M {mode} inline {path}\n{data(text)}")
    return "".join(lines)
