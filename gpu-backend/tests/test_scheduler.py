"""The order of work, with each forward pass released by the test."""

import json
import time
from concurrent.futures import Future
from queue import SimpleQueue
from types import SimpleNamespace

import pytest

from stepvote_backend.errors import CallError
from stepvote_backend.scheduling import scheduler
from tests.support import scorer_for, tiny_model, words

MAX_BATCH_TOKENS = 100


class Rig:
    def __init__(self, tokenizer, monkeypatch):
        self.now = 0
        self.passes = 0
        self.on_read = lambda: None
        """Called when a pass's logits are read, which is when a GPU would be waited for."""
        self._started, self._released = SimpleQueue(), SimpleQueue()
        scorer = scorer_for(
            tiny_model(), tokenizer, capacity=1024, max_batch_tokens=MAX_BATCH_TOKENS
        )
        self.engine = scorer.engine
        forward = scorer.engine._decoder.forward

        def gated(batch):
            self.passes += 1
            self._started.put(None)
            if fault := self._released.get():
                raise fault
            logits = forward(batch)
            return SimpleNamespace(tolist=lambda: self.on_read() or logits.tolist())

        monkeypatch.setattr(scorer.engine._decoder, "forward", gated)
        monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=lambda: self.now))
        # Tokenising in line means that a call has reached the engine when `submit` returns.
        in_line = SimpleNamespace(submit=lambda caller, size, task: task())
        monkeypatch.setattr(scheduler, "CallerThreads", lambda: in_line)
        self._scheduler = scheduler.Scheduler(scorer)
        self.metric = self._scheduler.metrics.registry.get_sample_value

    def submit(self, tokens, **fields):
        call = {"question": str(time.time_ns()), "candidates": [[words(tokens)]], **fields}
        future = Future()
        self._scheduler.submit(json.dumps(call), self.now, future)
        return future

    def wait_for_pass(self):
        self._started.get(timeout=30)

    def release(self, passes=1, fault=None):
        for _ in range(passes):
            self._released.put(fault)


@pytest.fixture
def rig(tokenizer, monkeypatch):
    return Rig(tokenizer, monkeypatch)


def test_small_calls_overtake_a_large_one_and_share_a_pass(rig):
    large = rig.submit(900)
    rig.wait_for_pass()
    small = [rig.submit(5), rig.submit(5)]
    rig.release(2)
    assert all(future.result(30).scores for future in small)
    assert not large.done()


@pytest.mark.parametrize("callers", [[None] * 15, list("abcdefghijklmno")], ids=["own", "others"])
def test_a_stream_of_small_calls_cannot_starve_a_large_one(rig, callers):
    large = rig.submit(200)
    for caller in callers:
        rig.wait_for_pass()
        rig.submit(50, cache_scope=caller)
        rig.submit(50, cache_scope=caller)
        rig.release()
    assert large.result(30).scores


def test_a_caller_with_many_calls_gets_no_more_of_the_engine_than_one_with_few(rig):
    finished = []

    def submit(caller, calls):
        futures = [rig.submit(150, cache_scope=caller, question=f"{i}?") for i in range(calls)]
        for future in futures:
            future.add_done_callback(lambda _: finished.append(caller))
        return futures

    futures = submit("many", 20) + submit("few", 3)
    rig.release(100)
    assert all(future.result(30).scores for future in futures)
    assert finished[:7].count("few") == 3
    assert finished[:4].count("many") >= 2


def test_callers_whose_calls_do_not_fit_the_cache_together_waste_no_work(rig):
    futures = [rig.submit(900, cache_scope=caller, question="Q") for caller in "abc"]
    rig.release(30)
    assert all(future.result(30).tokens < 920 for future in futures)


def test_a_call_counts_as_in_flight_until_it_is_refused_or_cancelled(rig):
    futures = [rig.submit(200) for _ in range(scheduler.MAX_CALLS + 2)]
    futures[0].cancel()
    assert rig.metric("stepvote_calls_in_flight") == scheduler.MAX_CALLS - 1
    assert rig.metric("stepvote_call_seconds_count", {"outcome": "queue_full"}) == 2
    assert rig.metric("stepvote_call_seconds_count", {"outcome": "cancelled"}) == 1


def test_a_full_queue_refuses_the_newest_calls_of_the_caller_that_filled_it(rig):
    flood = [rig.submit(200, cache_scope="flood") for _ in range(scheduler.MAX_CALLS + 1)]
    rig.wait_for_pass()
    other = rig.submit(5, cache_scope="other")
    rig.release(2)
    assert other.result(30).scores
    assert [future.done() for future in flood[-3:]] == [False, True, True]
    assert all(str(future.exception()).startswith("queue_full: ") for future in flood[-2:])

    for future in flood:
        future.cancel()
    rig.release(10)
    assert rig.submit(5, cache_scope="flood").result(30).scores


@pytest.mark.parametrize("ending", ["deadline", "cancellation"])
def test_abandoned_work_stops_after_the_current_pass(rig, ending):
    abandoned = rig.submit(900, timeout_ms=1000)
    rig.wait_for_pass()
    if ending == "deadline":
        rig.now = 2
    else:
        abandoned.cancel()
    rig.release(100)
    assert rig.submit(920).result(30).scores
    assert rig.passes == 1 + 10
    if ending == "deadline":
        assert str(abandoned.exception()).startswith("deadline: ")


def test_a_failed_pass_fails_only_its_own_calls_and_tells_them_nothing_private(rig):
    first = rig.submit(10)
    rig.wait_for_pass()
    unlucky, waiting = rig.submit(200), rig.submit(300)
    rig.release()
    rig.release(fault=RuntimeError("someone's text"))
    rig.release(100)
    assert first.result(30).scores
    assert waiting.result(30).scores
    with pytest.raises(CallError, match=r"^internal: ") as failure:
        unlucky.result(30)
    assert "someone" not in str(failure.value)


def test_the_next_pass_is_planned_before_the_device_is_waited_for(rig):
    cached_when_read = []
    rig.on_read = lambda: cached_when_read.append(rig.engine.cache.size)
    rig.release(100)
    tokens = rig.submit(250).result(30).tokens
    assert cached_when_read == [2 * MAX_BATCH_TOKENS, tokens, tokens]


def test_a_fault_that_shows_only_in_the_result_fails_the_pass_planned_on_it_too(rig):
    first = rig.submit(10, question="Q")
    rig.wait_for_pass()
    sharing = rig.submit(20, question="Q")
    rig.on_read = lambda: 1 / 0
    rig.release()
    assert all(str(call.exception(30)).startswith("internal: ") for call in (first, sharing))
    rig.on_read = lambda: None
    rig.release()
    assert rig.submit(20, question="Q").result(30).tokens > 20
