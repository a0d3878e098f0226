"""A load test: the same trials at rising concurrency, each level an ordinary run."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from evalledger.api import series, sources
from evalledger.api.diffs import verdict_document
from evalledger.api.documents import summary
from evalledger.api.figures import Document, figure_document
from evalledger.api.series import Watch
from evalledger.ledger.errors import BadInput
from evalledger.ledger.home import Home
from evalledger.ledger.projections import load
from evalledger.ledger.projections.comparison import compare
from evalledger.ledger.projections.reliability import share
from evalledger.ledger.service import Examined
from evalledger.ledger.statistics.distributions import fisher_p
from evalledger.ledger.statistics.intervals import CONFIDENCE
from evalledger.runner.plan import Request


def load_test(
    home: Home, request: Request, levels: Sequence[int], drops: bool, watch: Watch
) -> Document:
    """A level whose server fails is the last."""
    if (episodes := request.episodes) < max(levels):
        raise BadInput(
            f"{episodes} trials cannot reach a concurrency of {max(levels)}.", "Raise -k."
        )
    test = _Test(home, request, watch, drops and not request.suite.tasks)
    reference, _ = test.play("reference", 1)
    rows = list(test.levels(sorted({1, *levels}), reference))
    return {"reference": summary(reference.card), "levels": rows, "stopped": test.stopped}


class _Test:
    def __init__(self, home: Home, request: Request, watch: Watch, drops: bool) -> None:
        self._home, self._request, self._watch, self._drops = home, request, watch, drops
        self.stopped: str | None = None

    def play(self, name: str, concurrency: int, lossy: bool = False) -> tuple[Examined, float]:
        """Also gives the share of one core that the harness used."""
        level = "lossy" if lossy else self._request.level
        request = replace(
            self._request, concurrency=concurrency, level=level, label=f"load: {name}"
        )
        started, used = time.monotonic(), time.process_time()
        with self._watch(name) as observer:
            examined, problem = series.play(self._home, request, observer)
        if problem:
            self.stopped = f"{name}: {problem}"
        return examined, (time.process_time() - used) / (time.monotonic() - started)

    def levels(self, levels: Sequence[int], reference: Examined) -> Iterator[Document]:
        everything = range(1, len(reference.card.outcomes) + 1)
        first, alone = sources.from_examined(reference).turns(everything), None
        model = self._request.model
        greedy = model.runtime == "scripted" or re.search(r'"temperature":0[,}]', model.parameters)
        for concurrency in levels:
            if self.stopped:
                return
            examined, busy = self.play(name := f"concurrency {concurrency}", concurrency)
            drift = None
            if greedy and examined.card.valid and reference.card.valid:
                own = sources.from_examined(examined).turns(everything)
                drift = load.drift((turns, own.get(n, [])) for n, turns in first.items())
                alone = drift if concurrency == 1 else alone
            row = {
                "concurrency": concurrency,
                "run": summary(examined.card),
                "against_reference": verdict_document(compare(reference.card, examined.card)),
                **_throughput(examined),
                "harness_cpu": busy,
                "drift": _tally(drift, alone) if drift else None,
                "duplicates": None,
            }
            if self._drops and not self.stopped:
                card = self.play(f"{name}, results dropped", concurrency, lossy=True)[0].card
                found = load.duplicates(card.outcomes if card.valid else [])
                row["duplicates"] = {"run_id": card.history.run, **_tally(found)}
            yield row


def _throughput(examined: Examined) -> Document:
    usage, (seconds, most) = examined.card.history.usage, load.traffic(examined.events)
    counts = {
        "trials": examined.card.measured,
        "replies": len(usage.ms),
        "tokens_out": None if usage.unreported else usage.tokens_out,
    }
    return {
        "seconds": seconds,
        "most_in_flight": most,
        "per_second": {
            k: n / seconds if seconds and n is not None else None for k, n in counts.items()
        },
        "errors": examined.card.history.failures.total(),
    }


def _tally(tally: load.Tally, alone: load.Tally | None = None) -> Document:
    found, of = tally
    rate = figure_document(share(found, found, of, CONFIDENCE)) if of else None
    more = fisher_p(*tally, *alone) < 1 - CONFIDENCE if alone and alone is not tally else None
    return {**tally._asdict(), "rate": rate, "beyond_noise": more}
