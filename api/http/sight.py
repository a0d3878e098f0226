"""The runs that one audience may see, and the documents that compare them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

from evalledger.api.diffs import diff_document
from evalledger.api.documents import row_document, summary, timestamp
from evalledger.api.figures import Document
from evalledger.api.histories import configuration_of, runs_document
from evalledger.api.http.service import Service
from evalledger.api.leaderboards import board_document
from evalledger.api.matrix.recorded import recorded_matrix, trials_of
from evalledger.api.paging import paged
from evalledger.api.run_view import RunView
from evalledger.ledger.catalogue import Shelf, memoised
from evalledger.ledger.errors import BadInput, NotFound
from evalledger.ledger.format.plan import Plan
from evalledger.ledger.projections.leaderboard import Board, leaderboard
from evalledger.ledger.projections.rows import run_row
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.survey import Reading

RUNS_A_PAGE = 50
_MOST_DIAGNOSTICS = 10
_MOST_IN_A_HISTORY = 30


def sight_of(service: Service, everything: bool) -> "Sight":
    shelf = service.catalogue.shelf()
    return memoised(shelf, everything, lambda: Sight(service, shelf, everything))


class Sight:
    """It lasts as long as its shelf's memo, so what it derives is derived once."""

    def __init__(self, service: Service, shelf: Shelf, everything: bool) -> None:
        self.service, self.size, self.everything = service, shelf.size, everything
        self._readings = {
            run: r for run, r in shelf.readings.items() if everything or r.publication
        }
        self._private = [r for r in shelf.readings.values() if not (r.publication or r.traffic)]
        self.unpublished = len(self._private)
        self.cards = [reading.card for reading in self._readings.values() if reading.card]
        """Oldest first."""

    def view(self, name: str) -> RunView:
        catalogue = self.service.catalogue
        reading = catalogue.freshened(catalogue.shelf().readings[self.find(name)])
        if self.everything:
            return RunView(self.service.home, reading, None)
        if reading.publication is None:  # It was unpublished a moment ago.
            raise _no_run(name)
        return RunView(self.service.home, reading, reading.publication.withheld)

    def find(self, name: str) -> str:
        if name in self._readings:
            return name
        return resolve(name, [card.history.run for card in self.cards])

    def row(self, card: Scorecard) -> Document:
        return row_of(self._readings[card.history.run])

    def runs(self, page: int, model: str | None = None, suite: str | None = None) -> Document:
        chosen = [
            card
            for card in reversed(self.cards)
            if model in (None, card.history.plan.model.label)
            and suite in (None, card.history.plan.suite.name)
        ]
        shown, place = paged(chosen, page, RUNS_A_PAGE)
        return {"runs": list(map(self.row, shown)), "count": len(chosen), **place}

    @cached_property
    def leaderboard(self) -> Document:
        ranked = leaderboard(self.cards)
        # A plan's tag is in its public header, so these counts give nothing away.
        private = Counter(r.card.history.planned.header.tag for r in self._private if r.card)

        def with_unpublished(board: Board) -> Document:
            document = board_document(board)
            for row, told in zip(board.rows, document["rows"], strict=True):
                told["unpublished"] = sum(private[tag] for tag in set(map(Plan.tag, row.plans)))
            return document

        return {
            "boards": list(map(with_unpublished, ranked.boards[::-1])),
            "diagnostics": list(map(summary, ranked.diagnostics[::-1][:_MOST_DIAGNOSTICS])),
            "diagnostic_runs": len(ranked.diagnostics),
            "unpublished": self.unpublished,
            "unreadable": [run for run, r in self._readings.items() if not (r.card or r.traffic)],
            "damaged": [run for run, r in self._readings.items() if r.contradictions],
        }

    @cached_property
    def places(self) -> dict[str, tuple[Document, Document]]:
        """By run, the board and the row that it belongs to."""
        return {
            run: (board, row)
            for board in self.leaderboard["boards"]
            for row in board["rows"]
            for runs in (row["runs"], *row["left_out"].values())
            for run in runs
        }

    @cached_property
    def configurations(self) -> dict[object, list[Scorecard]]:
        return _grouped(self.cards, configuration_of)

    @cached_property
    def trial_sets(self) -> dict[object, list[Scorecard]]:
        closed = (
            card for card in self.cards if card.history.closed and not card.history.retraction
        )
        return _grouped(closed, trials_of)

    def history(self, name: str) -> Document:
        return _history(self, configuration_of(self.view(name).card.history.plan))

    def matrix(self, name: str) -> Document:
        trials = trials_of(self.view(name).card.history.plan)
        if trials not in self.trial_sets:
            raise NotFound("No run of these trials has finished.")
        return _matrix(self, trials)

    def diff(self, before: str, after: str) -> Document:
        return _diff(self.view(before), self.view(after))


def resolve(name: str, runs: Sequence[str]) -> str:
    found = runs[-1:] if name == "latest" else [run for run in runs if run.startswith(name)]
    if not found:
        raise _no_run(name)
    if len(found) > 1:
        raise BadInput(f"More than one run starts with {name!r}.", "Give more of its id.")
    return found[0]


def _no_run(name: str) -> NotFound:
    return NotFound(f"There is no run {name!r} for you to see.", "It may not be published.")


def summary_of(view: RunView) -> Document:
    return memoised(view.reading, summary, lambda: summary(view.card))


def row_of(reading: Reading) -> Document:
    def derive() -> Document:
        assert reading.card is not None
        row = run_row(reading.card)
        told = {"started": timestamp(row.started), "published": reading.publication is not None}
        return row_document(row) | told

    return memoised(reading, run_row, derive)


def _grouped(
    cards: Iterable[Scorecard], key: Callable[[Plan], object]
) -> dict[object, list[Scorecard]]:
    """The group with the newest run comes first."""
    groups = defaultdict(list)
    for card in cards:
        groups[key(card.history.plan)].append(card)
    return dict(sorted(groups.items(), key=lambda group: -group[1][-1].history.planned.idx))


@lru_cache(maxsize=64)
def _history(sight: Sight, configuration: object) -> Document:
    cards = sight.configurations[configuration]
    earlier = max(0, len(cards) - _MOST_IN_A_HISTORY)
    return {"configurations": [runs_document(cards[earlier:])], "earlier_runs": earlier}


@lru_cache(maxsize=64)
def _matrix(sight: Sight, trials: object) -> Document:
    return recorded_matrix(sight.trial_sets[trials])


@lru_cache(maxsize=64)
def _diff(before: RunView, after: RunView) -> Document:
    return diff_document(before.source(), after.source())
