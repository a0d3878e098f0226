"""What is left to do in an open run, read from its events."""

from collections.abc import Iterator
from functools import partial

from evalledger.ledger.audit.effects import prefetched, read_effects
from evalledger.ledger.decision import Ruling
from evalledger.ledger.evidence import FetchBlobs
from evalledger.ledger.format.blobs import Blob
from evalledger.ledger.projections.history import Attempt, History
from evalledger.ledger.projections.score import Outcome, outcomes
from evalledger.runner.episode import Frozen
from evalledger.runner.judging import Hearing
from evalledger.runner.run import Job
from evalledger.verifiers.packet import Facts


def jobs(history: History, fetch: FetchBlobs) -> Iterator[Job]:
    for episode in history.episodes:
        attempts = history.attempts[episode.number]
        if not attempts or not attempts[-1].ended:
            yield Job(episode, len(attempts) + 1)
        elif attempts[-1].awaits_checks:
            yield Job(episode, len(attempts), partial(_frozen, fetch, history.run, attempts[-1]))


def _frozen(fetch: FetchBlobs, run: str, attempt: Attempt) -> Frozen:
    assert attempt.ended is not None
    captured = attempt.captured.workspace if attempt.captured else None
    return Frozen(attempt.ended.end, read_effects(fetch, run, attempt), captured)


def hearings(history: History, fetch: FetchBlobs) -> list[Hearing]:
    due = [
        o for o in outcomes(history) if o.measured and o.episode.task.judge_points and not o.judging
    ]
    fetch = prefetched(fetch, history.run, [outcome.attempts[-1] for outcome in due])
    return [
        Hearing(
            outcome.episode, len(outcome.judgings) + 1, partial(_facts, fetch, history.run, outcome)
        )
        for outcome in due
    ]


def _facts(fetch: FetchBlobs, run: str, outcome: Outcome) -> Facts:
    def text(blob: Blob) -> str:
        return dict(fetch(run, {blob.blob}))[blob.blob].data.decode(errors="replace")

    attempt = outcome.attempts[-1]
    return Facts(
        read_effects(fetch, run, attempt),
        {
            name: Ruling(check.passed, text(check.evidence))
            for name, check in attempt.checks.items()
        },
        [text(blob) for blob in dict.fromkeys(v.evidence for v in outcome.violations)],
    )
