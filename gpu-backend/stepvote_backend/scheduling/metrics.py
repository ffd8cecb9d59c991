"""What an autoscaler needs to know of one scheduler, as Prometheus metrics. None names a caller."""

import time
from concurrent.futures import Future
from typing import cast

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from stepvote_backend.engine.engine import Job
from stepvote_backend.errors import CallError
from stepvote_backend.wire import Reply

# From a cached call to the Worker's default deadline.
_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self._in_flight = Gauge(
            "stepvote_calls_in_flight", "Calls that are waiting or being scored.", registry=registry
        )
        self._seconds = Histogram(
            "stepvote_call_seconds",
            "Time from a call's arrival to its reply or its error.",
            ["outcome"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._computed = Counter(
            "stepvote_computed_tokens", "Tokens that passed through the model.", registry=registry
        )
        self._cached = Counter(
            "stepvote_cached_tokens",
            "Tokens of scored calls that the model did not have to compute.",
            registry=registry,
        )

    def follow(self, call: Future[Reply], arrived: float) -> None:
        """Counts the call as in flight until it is done, and then times it."""

        def record(_: object) -> None:
            self._in_flight.dec()
            self._seconds.labels(_outcome_of(call)).observe(time.monotonic() - arrived)

        self._in_flight.inc()
        call.add_done_callback(record)

    def count_pass(self, tokens: int) -> None:
        self._computed.inc(tokens)

    def count_scored(self, job: Job) -> None:
        # A prefix that was evicted midway is computed twice.
        self._cached.inc(max(0, job.distinct_tokens - job.computed_tokens))


def _outcome_of(call: Future[Reply]) -> str:
    if call.cancelled():
        return "cancelled"
    error = cast(CallError | None, call.exception())
    return error.reason if error else "scored"
