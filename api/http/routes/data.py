"""Published runs as Parquet. The reader's own DuckDB runs the SQL, and we run none."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from evalledger.api.http import shapes
from evalledger.api.http.access import RunName, Surveyed
from evalledger.api.http.service import Service
from evalledger.api.http.sight import Sight, sight_of
from evalledger.ledger.durable import write_atomically
from evalledger.ledger.projections.rows import Row, episode_row, run_row

router = APIRouter(prefix="/data", tags=["data"])

RunTable = Literal["events", "runs", "episodes", "checks", "model_calls", "tool_calls"]
WholeTable = Literal["runs", "episodes"]
PARQUET = "application/vnd.apache.parquet"


@router.get("/{table}.parquet", response_class=Response, responses=shapes.answers(PARQUET))
@router.head("/{table}.parquet", include_in_schema=False)
async def published_table(table: WholeTable, service: Surveyed) -> Response:
    """A table of `ledger query`, over all published runs."""
    sight = await run_in_threadpool(sight_of, service, False)
    return await _file(service, "all", sight.size, table, partial(_whole, sight, table))


@router.get("/{run}/{table}.parquet", response_class=Response, responses=shapes.answers(PARQUET))
@router.head("/{run}/{table}.parquet", include_in_schema=False)
async def run_table(run: RunName, table: RunTable, service: Surveyed) -> Response:
    """A table of one published run, less the text that is withheld."""
    view = await run_in_threadpool(lambda: sight_of(service, False).view(run))
    return await _file(service, view.run, view.reading.size, table, partial(view.parquet, table))


def _whole(sight: Sight, table: WholeTable) -> bytes:
    from evalledger.ledger.query import as_parquet  # DuckDB is slow to import.

    rows: list[Row] = []
    for card in sight.cards:
        rows += (
            [run_row(card)] if table == "runs" else (episode_row(card, o) for o in card.outcomes)
        )
    return as_parquet(table, rows)


async def _file(
    service: Service, of: str, size: int, table: str, make: Callable[[], bytes]
) -> Response:
    """Kept on disk, since DuckDB reads a file in several requests, by ranges."""
    path = service.home.served / f"{of}-{table}.{size}"

    def write() -> None:
        if path.exists():
            return
        # A redaction takes this lock too, so it deletes what was made before it.
        with service.home.lock("served"):
            path.parent.mkdir(mode=0o700, exist_ok=True)
            write_atomically(path, make())
            # The one before stays, for a reader who is half way through it.
            made = sorted(path.parent.glob(f"{path.stem}.*"), key=lambda p: int(p.suffix[1:]))
            for older in set(made[:-2]) - {path}:
                older.unlink()

    if not path.exists():
        await service.in_turn(write)
    return FileResponse(path, media_type=PARQUET, filename=f"{path.stem}.parquet")
