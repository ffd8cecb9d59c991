"""What a call can cost in tokenising, and who waits for it."""

import json
from concurrent.futures import Future
from threading import Event
from types import SimpleNamespace

import pytest

from stepvote_backend.errors import CallError
from stepvote_backend.inputs.windows import (
    BATCH_CHARACTERS,
    BATCH_STEPS,
    MAX_BYTES_PER_TOKEN,
    fit_prompt,
)
from stepvote_backend.scheduling import scheduler
from tests.support import CANDIDATES, score, scorer_for, tiny_model, words

CONTEXT = 256
CAP = 8000
GATE = "gate"


class WatchedTokenizer:
    """Counts its work, and stops at a text that holds `GATE` until the test opens it."""

    def __init__(self, tokenizer):
        self.texts = []
        self.tokens = self.batches = 0
        self.reached, self.opened = Event(), Event()
        self._tokenizer = tokenizer

    def encode(self, texts):
        self.texts += texts
        self.batches += 1
        if any(GATE in text for text in texts):
            self.reached.set()
            assert self.opened.wait(30)
        encodings = self._tokenizer.encode(texts)
        self.tokens += sum(map(len, encodings))
        return encodings


@pytest.fixture
def scorer(tokenizer):
    return scorer_for(tiny_model(max_position_embeddings=CONTEXT), tokenizer, max_tokens=CAP)


@pytest.fixture
def watched(scorer):
    watched = scorer.encoder._text_tokenizer = WatchedTokenizer(scorer.encoder._text_tokenizer)
    yield watched
    watched.opened.set()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(scheduler, "time", clock)
    return clock


@pytest.fixture
def submit(scorer, clock):
    running = scheduler.Scheduler(scorer)

    def submit(caller, *steps, others=()):
        call = {"question": "Q", "candidates": [steps, *others], "cache_scope": caller}
        future = Future()
        running.submit(json.dumps(call), clock.now, future)
        return future

    return submit


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ({"candidates": [["word " * 1_000_000]], "history": ["Hello."]}, "token_cap"),
        ({"question": "word " * 1_000_000}, "context"),
    ],
)
def test_text_far_past_a_limit_is_refused_without_being_tokenised(scorer, watched, call, reason):
    with pytest.raises(CallError, match=f"^{reason}: "):
        score(scorer, **call)
    assert watched.texts == []


@pytest.mark.parametrize(
    ("candidates", "steps", "length", "readings"),
    [(140, 1, 200, 1), (1, 560, 50, 2), (1, 1, 28_000, 3)],
    ids=["many candidates", "many steps", "one step"],
)
def test_tokenising_stops_at_the_cap(scorer, watched, candidates, steps, length, readings):
    """Text that needs windows is read more than once, to find where they end."""
    texts = [[words(length, f"{i}.{j}") for j in range(steps)] for i in range(candidates)]
    with pytest.raises(CallError, match=r"^token_cap: .*distinct tokens"):
        score(scorer, candidates=texts)
    assert watched.tokens < readings * CAP * 1.2 + BATCH_CHARACTERS / 4
    assert max(map(len, watched.texts)) < CONTEXT * MAX_BYTES_PER_TOKEN * 1.1


@pytest.mark.parametrize("length", [0, 1, 20, 100_000])
def test_a_long_history_costs_about_twice_what_is_kept_of_it(scorer, watched, length):
    history = [words(length)] * 5000
    prompt, dropped = fit_prompt(scorer.encoder, "Q", history, CONTEXT)
    assert dropped > 0
    assert len(prompt) <= CONTEXT * 3 / 4
    assert watched.tokens < 2 * CONTEXT


def test_a_call_that_fits_is_tokenised_once_with_its_steps_in_one_batch(scorer, watched):
    score(scorer, history=["User: Hello.", "Assistant: Hi."], candidates=CANDIDATES)
    assert sum("Hello." in text for text in watched.texts) == 1
    assert sum("36 eggs" in text for text in watched.texts) == 1
    # The question alone, the conversation, and the steps.
    assert watched.batches == 3


def test_turns_that_grow_when_they_are_joined_still_fit(scorer, monkeypatch):
    history = [words(20, seed) for seed in range(50)]
    expected = fit_prompt(scorer.encoder, "Q", history, CONTEXT)
    monkeypatch.setattr(scorer.encoder, "count_tokens", lambda _: 10)
    assert fit_prompt(scorer.encoder, "Q", history, CONTEXT) == expected


def test_one_callers_tokenising_does_not_hold_up_another(submit, watched):
    slow = [submit("slow", GATE) for _ in range(20)]
    assert watched.reached.wait(30)
    assert submit("other", "Fine.").result(30).scores
    assert not any(future.done() for future in slow)


def test_a_callers_small_call_is_tokenised_before_its_large_ones(submit, watched):
    submit("one", GATE)
    assert watched.reached.wait(30)
    futures = [submit("one", "Large " + words(100)), submit("one", "Small")]
    watched.opened.set()
    assert all(future.result(30).scores for future in futures)
    assert [text[:5] for text in watched.texts[-3::2]] == ["Small", "Large"]


@pytest.mark.parametrize("ending", ["deadline", "cancellation"])
def test_tokenising_stops_when_the_call_is_abandoned(submit, watched, clock, ending):
    abandoned = submit("one", GATE, *["."] * (BATCH_STEPS - 1), others=[["Never read."]])
    assert watched.reached.wait(30)
    if ending == "deadline":
        clock.now = 60
    else:
        abandoned.cancel()
    watched.opened.set()
    assert submit("one", "Next.").result(30).scores
    assert not any("Never read." in text for text in watched.texts)
    if ending == "deadline":
        assert str(abandoned.exception()).startswith("deadline: ")
