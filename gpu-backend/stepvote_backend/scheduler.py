"""Shares one engine between concurrent calls."""

import logging
import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread

from stepvote_backend.errors import CallError
from stepvote_backend.scorer import Scorer, Task
from stepvote_backend.wire import Call, Reply, parse

# Sixteen large requests, at the six calls that the Worker makes for each.
MAX_ACTIVE_CALLS = 96

_log = logging.getLogger(__name__)


@dataclass
class _Active:
    task: Task
    deadline: float
    outcome: Future[Reply]
    turn: int = 0


class Scheduler:
    """Runs the engine on a thread of its own. Calls join and leave between forward passes."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._arrivals: SimpleQueue[_Active] = SimpleQueue()
        self._active: list[_Active] = []
        self._tokens_served = 0
        Thread(target=self._run, name="engine", daemon=True).start()

    def submit(self, body: bytes | str, arrived: float, outcome: Future[Reply]) -> None:
        """Tokenises a call that arrived at that `time.monotonic()`, and queues it.

        `outcome` fails only with `CallError`. Cancelling it drops the call's remaining work.
        """
        try:
            call = parse(Call, body)
            deadline = arrived + call.timeout_ms / 1000
            _check(deadline)
            self._arrivals.put(_Active(self._scorer.prepare(call), deadline, outcome))
        except Exception as error:
            _fail(outcome, error)

    def _run(self) -> None:
        while True:
            self._admit()
            self._active = [call for call in self._active if self._still_wanted(call)]
            self._advance()

    def _admit(self) -> None:
        while not (self._active and self._arrivals.empty()):
            call = self._arrivals.get()
            # Fair queueing: a small call overtakes a large one, but not for ever.
            call.turn = self._tokens_served + call.task.job.distinct_tokens
            self._active.append(call)
        self._active.sort(key=lambda call: call.turn)

    def _still_wanted(self, call: _Active) -> bool:
        try:
            _check(call.deadline)
        except CallError as error:
            _fail(call.outcome, error)
        return not call.outcome.done()

    def _advance(self) -> None:
        jobs = [call.task.job for call in self._active]
        before = [(job.computed_tokens, len(job.pending)) for job in jobs]
        try:
            self._tokens_served += self._scorer.engine.advance(jobs)
        except Exception as error:
            for call, job, state in zip(self._active, jobs, before, strict=True):
                if (job.computed_tokens, len(job.pending)) != state:
                    _fail(call.outcome, error)
        for call in self._active:
            if not call.task.job.pending and not call.outcome.done():
                self._finish(call)
        self._active = [call for call in self._active if not call.outcome.done()]

    def _finish(self, call: _Active) -> None:
        try:
            reply = self._scorer.reply(call.task)
        except Exception as error:
            _fail(call.outcome, error)
        else:
            with suppress(InvalidStateError):
                call.outcome.set_result(reply)


def _check(deadline: float) -> None:
    if time.monotonic() >= deadline:
        raise CallError("deadline", "the call's time ran out before it was scored")


def _fail(outcome: Future[Reply], error: Exception) -> None:
    if not isinstance(error, CallError):
        _log.error("A call failed.", exc_info=error)
        error = CallError("internal", "scoring failed; the back end's log has the cause")
    # The caller may have cancelled it a moment ago.
    with suppress(InvalidStateError):
        outcome.set_exception(error)
