"""Takes a call from its arrival to its reply, with continuous batching on one engine."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from threading import Thread

from stepvote_backend.engine.engine import Job, Pass
from stepvote_backend.errors import CallError
from stepvote_backend.scheduling.admission import Admission
from stepvote_backend.scheduling.caller_threads import CallerThreads
from stepvote_backend.scheduling.fair_queue import FairQueue
from stepvote_backend.scheduling.metrics import Metrics
from stepvote_backend.scorer import PreparedCall, Scorer
from stepvote_backend.wire import Call, Reply, parse

# Enough for 32 large requests at once, as the Worker keeps 6 calls in flight for each.
MAX_CALLS = 192

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Ticket:
    """Who waits for a call, and until when."""

    caller: str
    deadline: float
    future: Future[Reply]

    def check(self) -> None:
        """Raises if the reply is no longer wanted."""
        if self.future.done():
            raise CancelledError
        if time.monotonic() >= self.deadline:
            raise CallError("deadline", "the call's time ran out before it was scored")


class Scheduler:
    """Runs the engine on a thread of its own. Calls join and leave between forward passes."""

    def __init__(self, scorer: Scorer) -> None:
        self.metrics = Metrics()
        self._scorer = scorer
        self._admission = Admission(MAX_CALLS)
        self._caller_threads = CallerThreads()
        self._arrivals: SimpleQueue[tuple[_Ticket, PreparedCall]] = SimpleQueue()
        # Only the engine's thread touches these two.
        self._active: dict[Job, tuple[_Ticket, PreparedCall]] = {}
        self._queue = FairQueue()
        Thread(target=self._run, name="engine", daemon=True).start()

    def submit(self, body: bytes | str, arrived: float, future: Future[Reply]) -> None:
        """Parses a call and queues it, without waiting. `arrived` is its `time.monotonic()`.

        `future` fails only with `CallError`. Cancelling it drops the call's remaining work.
        """
        self.metrics.follow(future, arrived)
        with _failing(future):
            call = parse(Call, body)
            ticket = _Ticket(call.cache_scope or "", arrived + call.timeout_ms / 1000, future)
            ticket.check()
            if refused := self._admission.admit(ticket.caller, future):
                _fail(refused, CallError("queue_full", "Exceeds maximum queue size"))
            if refused is not future:
                self._hand_over(ticket, len(body), partial(self._prepare, ticket, call))

    def _hand_over(self, ticket: _Ticket, size: int, work: Callable[[], None]) -> None:
        """Has the caller's own thread do `work`, whose failure is the call's."""
        self._caller_threads.submit(ticket.caller, size, _failing(ticket.future)(work))

    def _prepare(self, ticket: _Ticket, call: Call) -> None:
        self._arrivals.put((ticket, self._scorer.prepare(call, ticket.check)))

    def _reply(self, ticket: _Ticket, prepared: PreparedCall) -> None:
        reply = self._scorer.reply(prepared)
        with suppress(InvalidStateError):
            ticket.future.set_result(reply)

    def _run(self) -> None:
        running = Pass()
        while True:
            self._take_arrivals()
            self._retire_calls()
            running = self._advance(running)

    def _take_arrivals(self) -> None:
        """Waits for one if there is nothing else to do."""
        while not (self._active and self._arrivals.empty()):
            ticket, prepared = self._arrivals.get()
            self._active[prepared.job] = ticket, prepared
            self._queue.add(ticket.caller, prepared.job)

    def _retire_calls(self) -> None:
        """Takes out the calls that are scored, failed, cancelled or late."""
        for job, (ticket, prepared) in list(self._active.items()):
            with _failing(ticket.future):
                if not job.done:
                    ticket.check()
                    continue
                self.metrics.count_scored(job)
                if not ticket.future.done():
                    self._hand_over(ticket, 0, partial(self._reply, ticket, prepared))
            del self._active[job]
            self._queue.remove(ticket.caller, job)

    def _advance(self, running: Pass) -> Pass:
        """Plans the next pass while the device runs this one. Returns the next, once started."""
        engine = self._scorer.engine
        at_risk = set(self._active)
        try:
            planned = engine.plan(self._queue.in_order())
            self._queue.charge(planned.tokens)
            self.metrics.count_pass(planned.tokens.total())
            at_risk = running.jobs | planned.jobs
            engine.finish(running)
            at_risk = planned.jobs
            # Before the start, which on a CPU takes as long as the pass.
            self._retire_calls()
            engine.start(planned)
        except Exception as error:
            for job in at_risk & self._active.keys():
                _fail(self._active[job][0].future, error)
            self._retire_calls()
            return Pass()
        return planned


@contextmanager
def _failing(future: Future[Reply]) -> Iterator[None]:
    """Turns an exception into the failure of `future`."""
    try:
        yield
    except CancelledError:
        pass
    except Exception as error:
        _fail(future, error)


def _fail(future: Future[Reply], error: Exception) -> None:
    if not isinstance(error, CallError):
        _log.error("A call failed.", exc_info=error)
        error = CallError("internal", "scoring failed; the back end's log has the cause")
    # The caller may have cancelled it a moment ago.
    with suppress(InvalidStateError):
        future.set_exception(error)
