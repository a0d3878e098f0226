"""Compares SQLite files by their rows. Their bytes differ between versions, and after an index."""

from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.verifiers.work import Sandbox

_MAGIC = b"SQLite format 3\0"
# A candidate's or a stranger's database is opened only in a sandbox.
_COMPARE = """python3 -I - <<'PYTHON'
import sqlite3
one, other = sqlite3.connect("one"), sqlite3.connect("other")
def rows(database, table):
    return sorted(map(repr, database.execute('SELECT * FROM "%s"' % table.replace('"', '""'))))
tables = one.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
print(all(rows(one, table) == rows(other, table) for table, in tables))
PYTHON"""


async def keeps_rows(original: bytes, other: bytes, sandbox: Sandbox) -> bool:
    """Whether both are databases, and each table of the original has the same rows in the other."""
    if not (original.startswith(_MAGIC) and other.startswith(_MAGIC)):
        return False
    files = Workspace({"one": Node("file", original), "other": Node("file", other)})
    return (await sandbox.run(_COMPARE, files, b"", {}, 30)).stdout == b"True\n"
