"""Prometheus metrics. All but those of HTTP derive from the log, so a restart resets none."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import get_args

from fastapi import APIRouter, Depends, Request, Response
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Histogram,
    generate_latest,
)
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from evalledger.api.http import shapes
from evalledger.api.http.access import Surveyed, scoped
from evalledger.api.http.service import Service
from evalledger.ledger.catalogue import memoised
from evalledger.ledger.projections.objectives import AlertKind
from evalledger.ledger.store import outbox
from evalledger.ledger.survey import Reading

router = APIRouter(tags=["metrics"])

Series = tuple[str, str, str, str | int]
"""A metric, a source, a model, and its last label or its bucket."""

_BUCKETS_MS = (100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 120_000, 300_000)
_MOST_MODELS = 100
"""A proxy's callers can name any number."""
_COUNTERS = {
    "model_requests": ("result", "Requests that a model answered, or its server failed."),
    "tool_calls": ("result", "Tool calls that were held to their schema."),
    "trials": ("result", "Trials that were measured."),
    "tokens": ("direction", "Tokens, where the server reported them."),
}
_OF_OBJECTIVES = {
    "target": ("target_ratio", "The share that must be good."),
    "value": ("good_ratio", "The share that was, over the window."),
    "budget_left": ("budget_left_ratio", "Below 0 once it is overspent."),
    "burn_rate": ("burn_rate", "Over the window."),
    "recent_burn_rate": ("recent_burn_rate", "Over its recent part."),
}


@router.get(
    "/metrics",
    response_class=Response,
    responses=shapes.answers("text/plain"),
    dependencies=[Depends(scoped("metrics"))],
)
def metrics(request: Request, _service: Surveyed) -> Response:
    """In Prometheus's text format. They cover private runs too."""
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service, self.registry = service, CollectorRegistry()
        self.registry.register(self)
        self.requests = Histogram(
            "evalledger_http_request_duration_seconds",
            "Until the response began.",
            ["route", "status"],
            buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10),
            registry=self.registry,
        )

    def collect(self) -> Iterator[Metric]:
        shelf = self._service.catalogue.shelf()
        readings = shelf.readings.values()
        yield CounterMetricFamily("evalledger_log_events", "Events in the log.", shelf.size)
        runs = GaugeMetricFamily("evalledger_runs", "Runs in the log.", labels=["state"])
        for state, count in Counter(_state(r) for r in readings if not r.traffic).items():
            runs.add_metric([state], count)
        yield runs
        yield from _of_models(_summed(readings))
        yield from self._of_objectives()
        yield self._of_webhooks()

    def _of_objectives(self) -> Iterator[Metric]:
        if not (standing := self._service.standing):
            return
        for field, (name, meaning) in _OF_OBJECTIVES.items():
            gauge = GaugeMetricFamily(f"evalledger_slo_{name}", meaning, labels=["objective"])
            for objective in standing["objectives"]:
                if objective[field] is not None:  # What was not measured is absent, and not 0.
                    gauge.add_metric([objective["name"]], objective[field])
            yield gauge
        raised = {(alert["objective"], alert["kind"]) for alert in standing["alerts"]}
        labels = ["objective", "kind"]
        alerts = GaugeMetricFamily("evalledger_slo_alert", "1 while it stands.", labels=labels)
        for objective in standing["objectives"]:
            for kind in get_args(AlertKind):
                alerts.add_metric([objective["name"], kind], (objective["name"], kind) in raised)
        yield alerts

    def _of_webhooks(self) -> Metric:
        meaning = "Messages that a webhook has not yet taken."
        waiting = GaugeMetricFamily("evalledger_webhook_backlog", meaning, labels=["webhook"])
        with self._service.home.database.transaction(write=False) as connection:
            for webhook in outbox.webhooks(connection):
                waiting.add_metric([webhook.id], outbox.backlog(connection, webhook.id)[0])
        return waiting


def _state(reading: Reading) -> str:
    if not (card := reading.card):
        return "unreadable"
    if not card.valid:
        return "invalid"
    return "finished" if card.history.closed else "unfinished"


def _series(reading: Reading) -> Counter[Series]:
    counts: Counter[Series] = Counter()
    if not (activity := reading.activity):
        return counts
    source = "traffic" if reading.traffic else "runs"
    for place, own in activity.slices.items():
        model = place.deployment.model
        for name, tally, good, bad in [
            ("model_requests", own.requests, "answered", "failed"),
            ("tool_calls", own.calls, "valid", "malformed"),
            ("trials", own.trials, "passed", "failed"),
        ]:
            if tally.total:
                counts[name, source, model, good] += tally.total - tally.bad
                counts[name, source, model, bad] += tally.bad
        for bucket, count in Counter(map(partial(bisect_left, _BUCKETS_MS), own.ms)).items():
            counts["replies", source, model, bucket] += count
        counts["replies", source, model, "ms"] += sum(own.ms)
    for (model, direction), tokens in activity.tokens.items():
        if tokens:  # None were reported, which is not the same as 0.
            counts["tokens", source, model, direction] += tokens
    return counts


def _summed(readings: Iterable[Reading]) -> Counter[Series]:
    counts: Counter[Series] = Counter()
    named: set[str] = set()
    for reading in readings:
        own = memoised(reading, _series, partial(_series, reading))
        for (name, source, model, last), count in own.items():
            if len(named) < _MOST_MODELS:
                named.add(model)
            counts[name, source, model if model in named else "other", last] += count
    return counts


def _of_models(counts: Counter[Series]) -> Iterator[Metric]:
    families = {
        name: CounterMetricFamily(f"evalledger_{name}", meaning, labels=["source", "model", last])
        for name, (last, meaning) in _COUNTERS.items()
    }
    replies: dict[tuple[str, str], Counter[str | int]] = defaultdict(Counter)
    for (name, source, model, last), count in counts.items():
        if name == "replies":
            replies[source, model][last] = count
        else:
            families[name].add_metric([source, model, str(last)], count)
    yield from families.values()

    name, labels = "evalledger_model_reply_seconds", ["source", "model"]
    histogram = HistogramMetricFamily(name, "To a reply's last byte.", labels=labels)
    bounds = [*(str(ms / 1000) for ms in _BUCKETS_MS), "+Inf"]
    for key, own in replies.items():
        within = accumulate(own[bucket] for bucket in range(len(bounds)))
        histogram.add_metric(key, list(zip(bounds, within, strict=True)), own["ms"] / 1000)
    yield histogram
