import sqlite3
from contextlib import closing

import pytest

from evalledger.runner.sandbox.fresh import FreshSandbox
from evalledger.runner.sandbox.layout import Layout
from evalledger.tasks import database
from evalledger.verifiers.databases import compare

ORIGINAL = database("CREATE TABLE t(ok, bad)", {"t": [(1, 9), (2, 8)]})


@pytest.mark.parametrize(
    ("change", "likeness"),
    [
        ("PRAGMA user_version = 7", "same"),
        ("CREATE INDEX i ON t(ok); CREATE VIEW v AS SELECT 1", "extended"),
        ("UPDATE t SET ok = 3 WHERE ok = 2", "different"),
        ("DROP TABLE t", "different"),
        ("ALTER TABLE t RENAME ok TO x; ALTER TABLE t RENAME bad TO ok", "different"),
    ],
)
async def test_databases_are_compared_by_their_columns_and_rows(change, likeness):
    with closing(sqlite3.connect(":memory:")) as changed:
        changed.deserialize(ORIGINAL)
        changed.executescript(change)
        assert await compare(ORIGINAL, changed.serialize(), FreshSandbox(Layout())) == likeness
