"""Prometheus metrics, and a log line for each request. Neither holds anything that a client wrote."""

import logging
import os
import time

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOG = logging.getLogger("howdah.serve")
SHARED_METRICS = "PROMETHEUS_MULTIPROC_DIR"
BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        self.requests = Counter("howdah_requests", "Requests answered", ["route", "status"], registry=own)
        self.seconds = Histogram("howdah_request_seconds", "Time to answer", ["route"], buckets=BUCKETS, registry=own)
        self.texts = Counter("howdah_texts", "Texts sent to /predict", registry=own)
        self.unknown = Counter("howdah_unknown_texts", "Those that got no label", registry=own)

    def page(self) -> bytes:
        if SHARED_METRICS not in os.environ:
            return generate_latest(self.registry)
        MultiProcessCollector(of_all_workers := CollectorRegistry())  # type: ignore[no-untyped-call]
        return generate_latest(of_all_workers)


class Monitor:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, status = time.perf_counter(), 500

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, noting)
        finally:
            if scope["type"] == "http":
                route, seconds = getattr(scope.get("route"), "path", "other"), time.perf_counter() - start
                self.metrics.requests.labels(route, status).inc()
                self.metrics.seconds.labels(route).observe(seconds)
                LOG.info("%s %d %.1f ms", route, status, 1000 * seconds)
