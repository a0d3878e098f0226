"""Compares SQLite files by their rows. Their bytes differ between versions, and after an index."""

from typing import Literal

from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.verifiers.work import Sandbox

_MAGIC = b"SQLite format 3\0"
# A candidate's or a stranger's database is opened only in a sandbox.
_COMPARE = """python3 -I - <<'PYTHON'
import sqlite3
one, other = sqlite3.connect("one"), sqlite3.connect("other")
def rows(database, table):
    found = database.execute('SELECT * FROM "%s"' % table.replace('"', '""'))
    return found.description, sorted(map(repr, found))
def schema(database):
    return set(database.execute("SELECT type, name, sql FROM sqlite_master"))
tables = [name for kind, name, _ in schema(one) if kind == "table"]
if all(rows(one, table) == rows(other, table) for table in tables):
    print("same" if schema(one) == schema(other) else "extended")
PYTHON"""

Likeness = Literal["same", "extended", "different"]


async def compare(original: bytes, other: bytes, sandbox: Sandbox) -> Likeness:
    """`extended`: each table of the original is as it was, but there is more, such as an index."""
    if not (original.startswith(_MAGIC) and other.startswith(_MAGIC)):
        return "different"
    files = Workspace({"one": Node("file", original), "other": Node("file", other)})
    said = (await sandbox.run(_COMPARE, files, b"", {}, 30)).stdout
    return "same" if said == b"same\n" else "extended" if said == b"extended\n" else "different"
