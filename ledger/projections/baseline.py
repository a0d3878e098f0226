"""The gate's rule on regression: it passes only if the data rule out a larger loss."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from evalledger.ledger.format.events import Answer
from evalledger.ledger.format.plan import MICRO
from evalledger.ledger.format.policy import Policy
from evalledger.ledger.projections.comparison import Comparison, Measure, compare, passed, unpaired
from evalledger.ledger.projections.gate import ROUNDING, Ruling
from evalledger.ledger.projections.score import Outcome
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.ledger.statistics.intervals import CONFIDENCE


def _share_of_points(outcome: Outcome) -> float:
    return outcome.final(judged=False) / (outcome.episode.task.possible(judged=False) or 1)


def against_baseline(card: Scorecard, baseline: Scorecard, policy: Policy) -> Iterator[Ruling]:
    limit, comparison = (policy.max_regression or 0) / MICRO, compare(baseline, card)
    required = f"a loss of at most {limit:g}"
    if why := _incomparable(card, baseline, comparison):
        yield Ruling("max_regression", "inconclusive", why, required)
        return
    measures: dict[str, Measure] = {"pass rate": passed}
    if any(task.kind == "terminal" for task in baseline.history.plan.tasks):
        measures["share of points"] = _share_of_points  # A failing task still has points to lose.
    confidence = max(CONFIDENCE, (policy.confidence or 0) / MICRO)
    shared = comparison.by_task()
    every_trial = [outcome for outcome in card.outcomes if outcome.episode.task.id in shared]
    for name, measure in measures.items():
        low, high = comparison.interval(confidence, measure)
        change = comparison.change(measure)
        found = (
            f"{name} {'unknown' if change is None else f'{change:+.3f}'} on "
            f"{len(comparison.measured)} paired trials "
            f"({confidence * 100:g}% interval {low:+.3f} to {high:+.3f})"
        )
        answer: Answer = "fail" if high < -limit else "inconclusive"
        if low >= -limit - ROUNDING:
            overall = _mean(every_trial, measure) - _mean(baseline.outcomes, measure)
            if overall >= -limit - ROUNDING:
                answer = "pass"
            else:
                found += f", but {overall:+.3f} with the trials that have no pair"
        elif answer == "inconclusive":
            found += "; more trials in both runs would narrow it"
        yield Ruling("max_regression", answer, found, required)


def _incomparable(card: Scorecard, baseline: Scorecard, comparison: Comparison) -> str | None:
    if not baseline.valid or baseline.history.retraction or not baseline.history.closed:
        return "the baseline is invalid, retracted or unfinished"
    if baseline.history.run == card.history.run:
        return "this run is the baseline, and cannot differ from it"
    if dropped := unpaired(baseline, comparison):
        tasks = ", ".join([*dropped[:5], "…"] if dropped[5:] else dropped)
        return f"the baseline has {tasks}, not here in that version, level and seed"
    return None


def _mean(outcomes: Sequence[Outcome], measure: Measure) -> float:
    return fmean([measure(outcome) for outcome in outcomes if outcome.measured] or [0])
