"""Customers' requests, and the lines that they leave."""

from collections.abc import Callable

from evalledger.tasks import Draw, Level

from .logs import SECOND, Log
from .schema import TABLES, Schema

FLAKY = "preview failed: thumbs did not answer"


class Traffic:
    def __init__(
        self,
        draw: Draw,
        level: Level,
        logs: dict[str, Log],
        schema: Schema,
        new_id: Callable[[], str],
    ) -> None:
        self._draw, self._logs, self._schema, self._new_id = draw, logs, schema, new_id
        self._drops_lines = level == "hard"

    def serve(self, day: range, quiet_from: int, outage: range, noisy: range) -> str:
        """Nobody asks for the route while the plot's window is open. Returns its first failure.

        At hard the api drops a line now and then, and so only the edge has that failure.
        """
        draw, table, broken = self._draw, self._schema.table, self._schema.error
        time = day.start
        while (time := time + draw.integer(300, 4500)) in day:
            asked = draw.choice(list(TABLES))
            error = FLAKY if time in noisy and draw.integer(0, 4) == 0 else None
            if asked == table:
                unclear = outage.stop - SECOND < time < outage.stop + 3 * SECOND
                if unclear or quiet_from - 4 * SECOND < time < outage.start + 2 * SECOND:
                    continue
                error = broken if time in outage else error
            luck = draw.integer(0, 39)
            self._request(time, asked, error, sampled=luck < 10, dropped=luck == 39)
        self._request(quiet_from - draw.integer(20_000, 60_000), table, FLAKY, dropped=True)
        self._request(quiet_from - draw.integer(0, 3000), table, None)
        return self._request(outage.start, table, broken, dropped=True)

    def witness(self, jumped: int) -> None:
        """Sampled queries on either side of a jump of the database's clock leave no doubt of it."""
        others = [table for table in TABLES if table != self._schema.table]
        for time in (jumped - 200, jumped + 400):
            self._request(time, self._draw.choice(others), None, sampled=True)

    def _request(
        self, time: int, table: str, error: str | None, sampled: bool = False, dropped: bool = False
    ) -> str:
        draw, logs = self._draw, self._logs
        rid, status = self._new_id(), 500 if error else 200
        path = f"/{table}/{draw.integer(1000, 99_999)}"
        size = 50 + len(error) if error else draw.integer(900, 9000)
        hop = draw.integer(3, 40)
        logs["edge"].say(time, f'"GET {path} HTTP/1.1" {status} {size} rid={rid}')
        if not (dropped and self._drops_lines):
            outcome = {"error": error} if error else {}
            logs["api"].record(time - hop, rid=rid, path=path, status=status, **outcome)
        if error != self._schema.error:
            said = "ERROR no preview drawn" if error else "INFO preview drawn"
            logs["thumbs"].say(time - 2 * hop - size % 11, f"{said} for {rid}")
        if sampled:
            query = f"SELECT * FROM {table} WHERE {TABLES[table]} = $1 /* {rid} */"
            logs["db"].say(time - 3 * hop - size % 50 - 11, f"[{900 + hop % 7}] api LOG: {query}")
        return rid
