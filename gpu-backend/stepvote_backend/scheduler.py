"""Continuous batching: shares one engine between concurrent calls."""

import logging
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread

from stepvote_backend.errors import CallError
from stepvote_backend.scorer import PreparedCall, Scorer
from stepvote_backend.wire import Call, Reply, parse

# Enough for 16 large requests at once, as the Worker makes 6 calls for each.
MAX_ACTIVE_CALLS = 96

_log = logging.getLogger(__name__)


@dataclass
class _ActiveCall:
    prepared: PreparedCall
    deadline: float
    future: Future[Reply]
    virtual_finish: int = 0
    """Fair queueing's virtual finish time, in tokens. The lowest is served first."""


class Scheduler:
    """Runs the engine on a thread of its own. Calls join and leave between forward passes."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._arrivals: SimpleQueue[_ActiveCall] = SimpleQueue()
        self._active: list[_ActiveCall] = []
        self._tokens_served = 0
        Thread(target=self._run, name="engine", daemon=True).start()

    def submit(self, body: bytes | str, arrived: float, future: Future[Reply]) -> None:
        """Tokenises a call and queues it. `arrived` is its `time.monotonic()` on arrival.

        `future` fails only with `CallError`. Cancelling it drops the call's remaining work.
        """
        try:
            call = parse(Call, body)
            deadline = arrived + call.timeout_ms / 1000
            _check_deadline(deadline)
            self._arrivals.put(_ActiveCall(self._scorer.prepare(call), deadline, future))
        except Exception as error:
            _fail(future, error)

    def _run(self) -> None:
        while True:
            self._admit()
            self._active = [call for call in self._active if self._keep_or_expire(call)]
            self._run_batch()

    def _admit(self) -> None:
        while not (self._active and self._arrivals.empty()):
            call = self._arrivals.get()
            # Fair queueing: a small call overtakes a large one, but not for ever.
            call.virtual_finish = self._tokens_served + call.prepared.job.distinct_tokens
            self._active.append(call)
        self._active.sort(key=lambda call: call.virtual_finish)

    def _keep_or_expire(self, call: _ActiveCall) -> bool:
        try:
            _check_deadline(call.deadline)
        except CallError as error:
            _fail(call.future, error)
        return not call.future.done()

    def _run_batch(self) -> None:
        jobs = [call.prepared.job for call in self._active]
        # If the pass fails, only the jobs that changed were in it, and only their calls fail.
        before = [(job.computed_tokens, len(job.pending)) for job in jobs]
        try:
            self._tokens_served += self._scorer.engine.run_batch(jobs)
        except Exception as error:
            for call, job, state in zip(self._active, jobs, before, strict=True):
                if (job.computed_tokens, len(job.pending)) != state:
                    _fail(call.future, error)
        for call in self._active:
            if not call.prepared.job.pending and not call.future.done():
                self._finish(call)
        self._active = [call for call in self._active if not call.future.done()]

    def _finish(self, call: _ActiveCall) -> None:
        try:
            reply = self._scorer.reply(call.prepared)
        except Exception as error:
            _fail(call.future, error)
        else:
            with suppress(InvalidStateError):
                call.future.set_result(reply)


def _check_deadline(deadline: float) -> None:
    if time.monotonic() >= deadline:
        raise CallError("deadline", "the call's time ran out before it was scored")


def _fail(future: Future[Reply], error: Exception) -> None:
    if not isinstance(error, CallError):
        _log.error("A call failed.", exc_info=error)
        error = CallError("internal", "scoring failed; the back end's log has the cause")
    # The caller may have cancelled it a moment ago.
    with suppress(InvalidStateError):
        future.set_exception(error)
