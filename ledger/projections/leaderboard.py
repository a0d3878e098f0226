"""Ranks model configurations, each over all of its attempts, against comparable runs alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import combinations
from statistics import fmean
from typing import Literal, NamedTuple, get_args

from evalledger.ledger.format import canonical
from evalledger.ledger.format.events import ModelIdentified
from evalledger.ledger.format.plan import Budget, Engine, Level, Model, Plan
from evalledger.ledger.projections.score import Outcome, Score, by_task, points_by_fixture, score
from evalledger.ledger.projections.scorecard import Scorecard, unrankable_set_up
from evalledger.ledger.statistics.intervals import CONFIDENCE, Interval, Sample, interval_of_sum
from evalledger.ledger.statistics.paired import paired_p

LeftOut = Literal["retracted", "invalid", "gate_failed", "abandoned", "incomplete", "unjudged"]
"""Why an attempt at a place on a board does not count toward the score."""


class Configuration(NamedTuple):
    model: str
    parameters: str
    weights: str | None
    quantisation: str | None

    def key(self) -> tuple[str, str]:
        """Another spelling of the name, or another name for the weights, is no fresh start."""
        return self.weights or self.model.casefold().removesuffix(":latest"), self.parameters


class Terms(NamedTuple):
    """Runs are compared only if all of this is the same."""

    suite: str
    digest: str
    """Of the tasks, their points, the verifiers and the rules."""
    level: Level
    budgets: tuple[Budget, ...]
    engine: Engine
    judge: Configuration | None


class Row(NamedTuple):
    configuration: Configuration
    plans: list[Plan]
    runs: list[str]
    left_out: dict[LeftOut, list[str]]
    outcomes: list[Outcome]
    """Of all its `runs` together."""
    score: Score
    points: int | None
    """What it is ranked by: the total, or with no judge the machine score, less penalties."""
    interval: Interval | None
    every_attempt: Score
    """Over each measured episode of each valid run, so leaving a poor run out hides nothing."""
    rank: int | None = None
    """One more than the number of rows that beat it by more than noise."""
    ties: tuple[int, ...] = ()
    """Positions in the board."""


class Board(NamedTuple):
    terms: Terms
    possible: int
    rows: list[Row]


class Leaderboard(NamedTuple):
    boards: list[Board]
    diagnostics: list[Scorecard]
    """Runs that were not set up to be ranked."""


def leaderboard(cards: Iterable[Scorecard]) -> Leaderboard:
    attempts: dict[Terms, dict[object, list[Scorecard]]] = {}
    diagnostics = []
    for card in cards:
        history = card.history
        if unrankable_set_up(history.plan):
            diagnostics.append(card)
        else:
            configuration = _configuration(history.plan.model, history.identities)
            attempts.setdefault(_terms(card), defaultdict(list))[configuration.key()].append(card)
    boards = [_board(terms, list(rows.values())) for terms, rows in attempts.items()]
    return Leaderboard(boards, diagnostics)


def _configuration(model: Model, identities: Sequence[ModelIdentified]) -> Configuration:
    first = identities[0] if identities else ModelIdentified("echoed")
    return Configuration(model.label, model.parameters, first.weights, first.quantisation)


def _terms(card: Scorecard) -> Terms:
    plan = card.history.plan
    tasks = sorted(plan.tasks, key=lambda task: task.id)
    made_of = [[task.id, task.digest, task.checks, task.judge_points] for task in tasks]
    digest = sha256(canonical.encode([made_of, plan.verifier, plan.rules, plan.sandbox]))
    judge = _configuration(plan.judge, card.history.judge_identities) if plan.judge else None
    budgets = tuple(task.budget for task in tasks)
    return Terms(plan.suite.name, digest.hexdigest(), plan.level, budgets, plan.engine, judge)


def _board(terms: Terms, attempts: Sequence[Sequence[Scorecard]]) -> Board:
    judged = terms.judge is not None
    rows = [_row(cards, judged) for cards in attempts]
    rows.sort(key=lambda row: 1 if row.points is None else -row.points)
    cells = [points_by_fixture(row.outcomes, judged) for row in rows if row.runs]
    beaten_by, ties = [0] * len(cells), [list[int]() for _ in cells]
    for better, worse in combinations(range(len(cells)), 2):
        shared = cells[better].keys() & cells[worse].keys()
        pairs = [(cells[better][cell], cells[worse][cell]) for cell in shared]
        leads = sum(fmean(one) - fmean(other) for one, other in pairs) > 0
        if leads and paired_p(pairs) < 1 - CONFIDENCE:
            beaten_by[worse] += 1
        else:
            ties[better].append(worse)
            ties[worse].append(better)
    for place, beaten in enumerate(beaten_by):
        rows[place] = rows[place]._replace(rank=beaten + 1, ties=tuple(ties[place]))
    tasks = attempts[0][0].history.plan.tasks
    return Board(terms, sum(task.possible(judged) for task in tasks), rows)


def _row(cards: Sequence[Scorecard], judged: bool) -> Row:
    runs, outcomes = [], []
    left_out: dict[LeftOut, list[str]] = {why: [] for why in get_args(LeftOut)}
    for card in cards:
        if why := _left_out(card):
            left_out[why].append(card.history.run)
        else:
            runs.append(card.history.run)
            outcomes += card.outcomes
    samples = [
        Sample([o.final(judged) for o in task], task[0].episode.task.possible(judged))
        for task in by_task(outcomes)
    ]
    pooled = score(outcomes, judged)
    points = pooled.total if judged else pooled.machine_after_penalty
    interval = interval_of_sum(samples) if samples else None
    everything = score([o for card in cards if card.valid for o in card.outcomes], judged=False)
    first, plans = cards[0].history, [card.history.plan for card in cards]
    configuration = _configuration(first.plan.model, first.identities)
    return Row(configuration, plans, runs, left_out, outcomes, pooled, points, interval, everything)


def _left_out(card: Scorecard) -> LeftOut | None:
    statuses = card.statuses
    reasons: dict[LeftOut, object] = {
        "invalid": not card.valid,
        "gate_failed": statuses.gate_status == "fail",  # Retracting it does not hide this.
        "retracted": card.history.retraction,
        "abandoned": not card.history.closed,
        "incomplete": card.measured < len(card.outcomes),
        "unjudged": statuses.ranking_status != "eligible",
    }
    return next((why for why, applies in reasons.items() if applies), None)
