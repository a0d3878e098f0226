"""Shares the runs of a large ledger's audit between processes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from evalledger.ledger.audit.auditor import Auditor, ReadApart, RunRead
from evalledger.ledger.processes import cores, process_pool
from evalledger.ledger.store.database import Database
from evalledger.ledger.store.reader import LogAsOf, Moment
from evalledger.ledger.trust import Trust

WORTHWHILE_EVENTS = 50_000
_RUNS_AT_A_TIME = 16


class Share(NamedTuple):
    """What another process needs, to see the ledger as this one does."""

    database: Path
    query_tables: Path | None
    moment: Moment
    trust: Trust
    every_signature: bool


@contextmanager
def readers(share: Share) -> Iterator[ReadApart | None]:
    """None where starting processes would take longer than it saves."""
    if cores() == 1 or share.moment.size < WORTHWHILE_EVENTS:
        yield None
        return
    pool = process_pool()

    def read(runs: Sequence[str]) -> Iterable[RunRead]:
        batches = [runs[n : n + _RUNS_AT_A_TIME] for n in range(0, len(runs), _RUNS_AT_A_TIME)]
        return chain.from_iterable(pool.map(partial(_read, share), batches))

    try:
        yield read
    finally:
        pool.shutdown(cancel_futures=True)


def _read(share: Share, runs: Sequence[str]) -> list[RunRead]:
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database(share.database)))
        log = LogAsOf(stack.enter_context(database.transaction(write=False)), share.moment)
        tables = []
        if share.query_tables:
            from evalledger.ledger import query

            tables = [stack.enter_context(query.for_audit(share.query_tables, log))]
        auditor = Auditor(
            log, share.trust, [*filter(None, tables)], every_signature=share.every_signature
        )
        return auditor.read_apart(runs)
