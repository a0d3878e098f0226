"""One run, as one reader may see it. All of its text is fetched through here."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from evalledger.api.sources import Source, turns_of
from evalledger.ledger.audit.report import Report
from evalledger.ledger.bundle import withholding
from evalledger.ledger.errors import Inconclusive, NotFound, Tampered
from evalledger.ledger.evidence import Texts
from evalledger.ledger.format.blobs import Salted, Tree, opens, references
from evalledger.ledger.format.entry import Event, Stored, read_body, read_header
from evalledger.ledger.format.events import Withholdable
from evalledger.ledger.format.parts import Part
from evalledger.ledger.format.workspace import ManifestEntry, listing
from evalledger.ledger.home import Home
from evalledger.ledger.projections.rows import all_rows
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.projections.turns import Turn
from evalledger.ledger.service import Examined
from evalledger.ledger.survey import Reading

_MOST_BYTES_A_PAGE = 4 << 20


@dataclass(frozen=True)
class RunView:
    home: Home
    reading: Reading
    withheld: tuple[Withholdable, ...] | None
    """None for the ledger's own people, who also see its paths and URLs."""

    @property
    def run(self) -> str:
        return self.reading.run

    @property
    def card(self) -> Scorecard:
        if self.reading.card is None:
            why = "it is proxied traffic" if self.reading.traffic else "it cannot be read"
            raise Inconclusive(f"{self.run} has events, but no score: {why}.")
        return self.reading.card

    def fetch(self, run: str, wanted: Collection[bytes]) -> list[tuple[bytes, Salted]]:
        allowed = set(filter(_may_show(self), wanted))
        found = self.home.blobs(run, allowed) if allowed else []
        return [(commitment, blob) for commitment, blob in found if opens(commitment, *blob)]

    def texts(self, events: Iterable[Event] = ()) -> Texts:
        return Texts(self.fetch, self.run, list(events))

    def listing(self, tree: Tree | None) -> dict[str, ManifestEntry] | None:
        """None if it was withheld, erased or never recorded."""
        try:
            return (
                listing(dict(self.fetch(self.run, {tree.tree}))[tree.tree].data) if tree else None
            )
        except (KeyError, ValueError):
            return None

    def examined(self, events: Iterable[Event] = ()) -> Examined:
        own = list(events)
        return Examined(self.card, own, Report(), self.texts(own), self.card.history.issued)

    def events(self, episode: int | None = None) -> list[Event]:
        with self.home.reader() as log:
            return list(map(self.opened, self._known(log.some_events(self.run, episode=episode))))

    def page_of_events(
        self, after: int, limit: int, episode: int | None = None, type: str | None = None
    ) -> tuple[list[Event], int | None]:
        """Fewer where they are very large. With the `after` of the next page, if there is one."""
        found: list[Event] = []
        mark, room = b'"type":"%b"' % type.encode() if type else b"", _MOST_BYTES_A_PAGE
        with self.home.reader() as log:
            for stored in self._known(log.some_events(self.run, after, episode)):
                if mark in stored.entry:
                    if len(found) == limit or room < 0:
                        return found, found[-1].idx
                    found.append(self.opened(stored))
                    room -= len(stored.body)
        return found, None

    def latest_events(self, count: int) -> list[Event]:
        with self.home.reader() as log:
            after = log.index_before_last(self.run, count, self.reading.size)
        return self.page_of_events(after, count)[0]

    def stored(self, index: int) -> Stored:
        with self.home.reader() as log:
            first = next(self._known(log.some_events(self.run, index - 1)), None)
        if first is None or first.idx != index:
            raise NotFound(f"Event {index} is not one of run {self.run}.")
        return first

    def _known(self, events: Iterator[Stored]) -> Iterator[Stored]:
        """What may be shown of a run is settled only as far as it has been read."""
        if self.withheld is None:
            return events
        return takewhile(lambda stored: stored.idx < self.reading.size, events)

    def opened(self, stored: Stored) -> Event:
        try:
            header = read_header(stored.entry)
            if not opens(header.body, stored.salt, stored.body):
                raise ValueError("its body is not the one that was signed")
            body = read_body(header.type, stored.body)
        except ValueError as error:
            raise Tampered(f"Event {stored.idx} was altered: {error}.") from None
        return Event(stored.idx, header, stored.leaf, body, stored.body)

    def source(self) -> Source:
        def turns(episodes: Collection[int]) -> dict[int, list[Turn]]:
            events = [event for number in episodes for event in self.events(episode=number)]
            return turns_of(events, self.texts(events), episodes)

        return Source(self.card, turns)

    def parquet(self, table: str) -> bytes:
        from evalledger.ledger.query import as_parquet  # DuckDB is slow to import.

        events, damage = self.events(), self.reading.damage
        return as_parquet(table, all_rows(events, self.texts(events).preload(), damage)[table])


@lru_cache(maxsize=32)
def _may_show(view: RunView) -> Callable[[bytes], bool]:
    if view.withheld is None:
        return lambda _: True
    if view.reading.damage:  # What its events refer to can no longer be told.
        return lambda _: False
    if not view.withheld:  # Spares reading the whole run: only its plan has private blobs.
        local = {commitment for commitment, _ in references(view.card.history.planned.raw)}
        return lambda commitment: commitment not in local
    with view.home.reader() as log:
        parts: list[Part] = ["local", *view.withheld]
        return withholding.shown(view.events(), parts, log, view.run).__contains__
