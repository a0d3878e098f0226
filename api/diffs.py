"""What changed from one run to another, as a JSON document."""

from evalledger.api.documents import points, summary
from evalledger.api.figures import Document
from evalledger.api.set_ups import set_up_changes
from evalledger.api.sources import Source
from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.projections.comparison import Comparison, Pair, compare, moves, unpaired
from evalledger.ledger.projections.failures import failures
from evalledger.ledger.projections.score import score
from evalledger.ledger.projections.turns import Turn, parting


def diff_document(before: Source, after: Source) -> Document:
    for card in before.card, after.card:
        if not card.valid:
            why = card.reasons["protocol_status"][0]
            raise Unmeasurable(f"Run {card.history.run} is invalid, and has no score: {why}.")
    comparison = compare(before.card, after.card)
    tasks, standing_out = comparison.by_task(), comparison.beyond_noise()
    moved = {task: pair for task, own in tasks.items() if (pair := _first_moved(own))}
    was, now = (
        source.turns({pair[side].episode.number for pair in moved.values()})
        for side, source in enumerate((before, after))
    )
    rows: list[Document] = [
        {
            "task": task,
            **_counts(own),
            "beyond_noise": task in standing_out,
            "example": _example(moved[task], was, now) if task in moved else None,
        }
        for task, own in tasks.items()
    ]
    changed = sorted((row for row in rows if row["example"]), key=lambda r: r["won"] - r["lost"])
    return {
        "before": summary(before.card),
        "after": summary(after.card),
        "set_up": set_up_changes(before.card, after.card),
        **verdict_document(comparison),
        **_counts(comparison),
        "tasks": rows,
        "regressed": [row for row in changed if _gain(tasks[row["task"]]) < 0],
        "improved": [row for row in changed[::-1] if _gain(tasks[row["task"]]) > 0],
        "only_before": unpaired(before.card, comparison),
        "only_after": unpaired(after.card, comparison),
    }


def verdict_document(comparison: Comparison) -> Document:
    verdict, interval = comparison.verdict, None
    if comparison.pairs:
        low, high = comparison.interval()
        # The exact test has the last word where the two disagree.
        interval = [min(low, 0), max(high, 0)] if verdict == "tie" else [low, high]
    return {
        "verdict": verdict,
        "p": comparison.p if comparison.measured else None,
        "change": comparison.change(),
        "interval": interval,
    }


def _counts(comparison: Comparison) -> Document:
    def both(figure: object, other: object) -> Document:
        return {"before": figure, "after": other}

    lost, won = moves(comparison.measured)
    sides = [[pair[side] for pair in comparison.measured] for side in (0, 1)]
    return {
        "pairs": len(comparison.pairs),
        "measured": len(comparison.measured),
        "passed": both(*(sum(bool(o.passed) for o in side) for side in sides)),
        "machine": both(
            *(points(score(side, judged=False).machine_after_penalty) for side in sides)
        ),
        "lost": round(lost),
        "won": round(won),
        "classes": both(*(dict(counts.most_common()) for counts in comparison.classes())),
    }


def _moved(pair: Pair) -> float:
    return pair.after.final(judged=False) - pair.before.final(judged=False) or pair.change()


def _gain(comparison: Comparison) -> float:
    return sum(map(_moved, comparison.measured))


def _first_moved(comparison: Comparison) -> Pair | None:
    """The first pair that went the way that its task did."""
    gain = _gain(comparison)
    return next((pair for pair in comparison.measured if _moved(pair) * gain > 0), None)


def _example(pair: Pair, was: dict[int, list[Turn]], now: dict[int, list[Turn]]) -> Document:
    numbers = [outcome.episode.number for outcome in pair]
    parted = parting(was.get(numbers[0], []), now.get(numbers[1], []))
    made = (parted.before, parted.after) if parted else (None, None)
    sides = (
        {
            "episode": outcome.episode.number,
            "failure_class": next((failure.kind for failure in failures(outcome)), None),
            "call": call.call if call else None,
            "event": call.event if call else None,
        }
        for outcome, call in zip(pair, made, strict=True)
    )
    return {
        "seed": pair.after.episode.seed,
        "trial": pair.after.episode.trial,
        "step": parted.step if parted else None,
        **dict(zip(("before", "after"), sides, strict=True)),
    }
