"""Prometheus metrics, and a log line for each request. Neither holds anything that a client wrote."""

import collections
import os
import time
from bisect import bisect_right
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from howdah.documents.labels import as_text
from howdah.serve.log import LOG

SHARED_METRICS = "PROMETHEUS_MULTIPROC_DIR"
BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
BAND_STARTS = (0, 0.5, 0.8, 0.95)  # of the probability. They are few, since each label has a series for each.


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        self.requests = Counter("howdah_requests", "Requests answered", ["route", "status"], registry=own)
        self.seconds = Histogram("howdah_request_seconds", "Time to answer", ["route"], buckets=BUCKETS, registry=own)
        self.texts = Counter("howdah_texts", "Texts sent to /predict", registry=own)
        self.unknown = Counter("howdah_unknown_texts", "Those that got no label", registry=own)
        self.answers = Counter("howdah_answers", "Those that got one", ["label", "probability_from"], registry=own)

    def count_answers(self, rows: list[dict[str, Any]]) -> None:
        answered = [row for row in rows if row["label"] is not None]
        self.texts.inc(len(rows))
        self.unknown.inc(len(rows) - len(answered))
        kinds = collections.Counter(
            (row["label"], bisect_right(BAND_STARTS, row["probability"]) - 1) for row in answered
        )
        for (label, band), count in kinds.items():
            self.answers.labels(as_text(label), BAND_STARTS[band]).inc(count)

    def page(self) -> bytes:
        if SHARED_METRICS not in os.environ:
            return generate_latest(self.registry)
        MultiProcessCollector(of_all_workers := CollectorRegistry())  # type: ignore[no-untyped-call]
        return generate_latest(of_all_workers)


class Monitor:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()
        status = 500

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, noting)
        finally:
            if scope["type"] == "http":
                route = getattr(scope.get("route"), "path", "other")
                seconds = time.perf_counter() - start
                self.metrics.requests.labels(route, status).inc()
                self.metrics.seconds.labels(route).observe(seconds)
                LOG.info("%s %d %.1f ms", route, status, 1000 * seconds)
