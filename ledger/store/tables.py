"""The tables. Migrations create them; a test holds the two in step."""

from sqlalchemy import BigInteger, Integer, UniqueConstraint
from sqlmodel import Field, SQLModel

# In SQLite only a plain INTEGER primary key is the row's id, and it has 64 bits.
_Index = BigInteger().with_variant(Integer(), "sqlite")


class HeadTable(SQLModel, table=True):
    """One row. Writers take their turn on it, so indexes have no gaps."""

    __tablename__ = "head"

    id: int = Field(primary_key=True)
    checkpoint: bytes


class CheckpointTable(SQLModel, table=True):
    """Checkpoints that went to witnesses or into bundles, with their cosignatures."""

    __tablename__ = "checkpoints"

    size: int = Field(primary_key=True, sa_type=_Index)
    note: bytes


class StreamTable(SQLModel, table=True):
    __tablename__ = "streams"
    __table_args__ = (UniqueConstraint("run_id", "name", name="one_stream_per_name"),)

    id: int = Field(primary_key=True, sa_type=_Index)
    """The index of its first event."""
    run_id: str
    """Empty for the log's own streams."""
    name: str = Field(index=True)


class EventTable(SQLModel, table=True):
    __tablename__ = "events"
    __table_args__ = (UniqueConstraint("stream_id", "seq", name="one_event_per_position"),)

    idx: int = Field(primary_key=True, sa_type=_Index)
    stream_id: int = Field(sa_type=BigInteger)
    seq: int = Field(sa_type=BigInteger)
    entry: bytes
    salt: bytes
    body: bytes
    hashes: bytes
    """The leaf's hash, then those of the subtrees that it completes."""


class BlobTable(SQLModel, table=True):
    """Found through its run. An index of commitments would dirty a page for each blob written."""

    __tablename__ = "blobs"

    id: int | None = Field(primary_key=True, sa_type=_Index)
    run_id: str = Field(index=True)
    commitment: bytes
    salt: bytes
    data: bytes
    """One zstd frame."""


class RunTable(SQLModel, table=True):
    """A projection: `RunRow` for each closed run, so that listing runs reads no events."""

    __tablename__ = "runs"

    run_id: str = Field(primary_key=True)
    started: int = Field(sa_type=BigInteger)
    suite: str
    model: str
    scripted: bool
    level: str
    closed: bool
    retracted: bool
    protocol_status: str
    gate_status: str
    score_status: str
    ranking_status: str
    certification_status: str
    machine: float | None
    machine_possible: float | None
    penalty: float | None
    machine_after_penalty: float | None
    judge: float | None
    total: float | None
    episodes: int
    measured: int
    passed: int
    restarts: int


class TokenTable(SQLModel, table=True):
    __tablename__ = "tokens"

    id: str = Field(primary_key=True)
    digest: bytes
    """The token's SHA-256. It is random, so a slow hash would add nothing."""
    name: str
    scopes: str
    created: int = Field(sa_type=BigInteger)
    revoked: bool


class WebhookTable(SQLModel, table=True):
    __tablename__ = "webhooks"

    id: str = Field(primary_key=True)
    url: str
    secret: str
    topics: str
    queued_to: int = Field(sa_type=BigInteger)
    """What the log holds before this index has been queued for it, or is older than it."""


class DeliveryTable(SQLModel, table=True):
    """A message that its webhook has not yet taken."""

    __tablename__ = "deliveries"

    webhook: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    body: bytes
    failures: int
    due: int = Field(sa_type=BigInteger)
    problem: str | None


class AlertTable(SQLModel, table=True):
    """An alert that was raised and is not yet resolved."""

    __tablename__ = "alerts"

    objective: str = Field(primary_key=True)
    kind: str = Field(primary_key=True)


RUNS = SQLModel.metadata.tables["runs"]
