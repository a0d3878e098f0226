"""The log, its blobs, and the list of runs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(kind: sa.types.TypeEngine[Any], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    index = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table(
        "head",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(sa.LargeBinary(), "checkpoint"),
    )
    op.create_table(
        "checkpoints",
        sa.Column("size", index, primary_key=True),
        *_required(sa.LargeBinary(), "note"),
    )
    op.create_table(
        "streams",
        sa.Column("id", index, primary_key=True),
        *_required(sa.String(), "run_id", "name"),
        sa.UniqueConstraint("run_id", "name", name="one_stream_per_name"),
    )
    op.create_index("ix_streams_name", "streams", ["name"])
    op.create_table(
        "events",
        sa.Column("idx", index, primary_key=True),
        *_required(sa.BigInteger(), "stream_id", "seq"),
        *_required(sa.LargeBinary(), "entry", "salt", "body", "hashes"),
        sa.UniqueConstraint("stream_id", "seq", name="one_event_per_position"),
    )
    op.create_table(
        "blobs",
        sa.Column("id", index, primary_key=True),
        *_required(sa.String(), "run_id"),
        *_required(sa.LargeBinary(), "commitment", "salt", "data"),
    )
    op.create_index("ix_blobs_run_id", "blobs", ["run_id"])
    statuses = ("protocol", "gate", "score", "ranking", "certification")
    points = ("machine", "machine_possible", "penalty", "machine_after_penalty", "judge", "total")
    op.create_table(
        "runs",
        sa.Column("run_id", sa.String, primary_key=True),
        *_required(sa.BigInteger(), "started"),
        *_required(sa.String(), "suite", "model", "level"),
        *_required(sa.Boolean(), "scripted", "closed", "retracted"),
        *_required(sa.String(), *(f"{status}_status" for status in statuses)),
        *(sa.Column(name, sa.Float) for name in points),
        *_required(sa.Integer(), "episodes", "measured", "passed", "restarts"),
    )
    # These stop accidents. Against intent there are the signatures. A blob may be erased.
    for table, verb in [
        ("events", "UPDATE"),
        ("events", "DELETE"),
        ("streams", "UPDATE"),
        ("streams", "DELETE"),
        ("blobs", "UPDATE"),
        ("head", "DELETE"),
    ]:
        op.execute(
            f"CREATE TRIGGER {table}_no_{verb.lower()} BEFORE {verb} ON {table} "
            "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
        )
