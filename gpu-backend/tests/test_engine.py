import random

import pytest

from stepvote_backend.baseline import baseline_scores
from stepvote_backend.engine.decoder import Decoder
from stepvote_backend.engine.engine import Pass
from stepvote_backend.models.checkpoint import ARCHITECTURES
from stepvote_backend.wire import Call
from tests.support import (
    CANDIDATES,
    DEVICES,
    QUESTION,
    close_to,
    random_call,
    score,
    scorer_for,
    tiny_model,
    words,
)

LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500_000.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


@pytest.fixture
def passes(monkeypatch):
    """The batch of every forward pass."""
    batches, forward = [], Decoder.forward

    def record(decoder, batch):
        batches.append(batch)
        return forward(decoder, batch)

    monkeypatch.setattr(Decoder, "forward", record)
    return batches


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("model_type", "changes"),
    [
        *((model_type, {}) for model_type in ARCHITECTURES),
        ("llama", {"rope_parameters": LLAMA_3_ROPE}),
        ("llama", {"attention_bias": True, "mlp_bias": True, "num_key_value_heads": 4}),
        ("qwen3", {"head_dim": 32}),
    ],
)
def test_every_architecture_scores_as_transformers_does(tokenizer, model_type, changes, device):
    model = tiny_model(model_type, **changes).to(device)
    scorer = scorer_for(model, tokenizer)
    expected = baseline_scores(model, scorer.encoder, QUESTION, CANDIDATES)
    assert score(scorer).scores == close_to(expected)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("format", ["versaprm", "starter"])
@pytest.mark.parametrize(("capacity", "max_batch_tokens"), [(4096, 512), (320, 512), (320, 23)])
def test_scores_do_not_depend_on_neighbours_cache_or_pass_size(
    tokenizer, format, capacity, max_batch_tokens, device
):
    model = tiny_model(max_position_embeddings=320).to(device)
    scorer = scorer_for(model, tokenizer, format, capacity, max_batch_tokens)
    rng = random.Random(max_batch_tokens + capacity)
    for _ in range(4):
        calls = [random_call(rng) for _ in range(4)]
        prepared_calls = [scorer.prepare(call) for call in calls]
        jobs = [prepared.job for prepared in prepared_calls]
        engine, running = scorer.engine, Pass()
        while not all(job.done for job in jobs):
            planned = engine.plan(rng.sample(jobs, len(jobs)))
            engine.finish(running)
            engine.start(running := planned)
        for call, prepared in zip(calls, prepared_calls, strict=True):
            expected = baseline_scores(model, scorer.encoder, call.question, call.candidates)
            assert scorer.reply(prepared).scores == close_to(expected)


def test_a_shared_prefix_is_computed_once_and_nothing_is_padded(tokenizer, passes):
    scorer = scorer_for(tiny_model(), tokenizer)
    prefixes = set()
    for steps in CANDIDATES:
        tokens = scorer.encoder.prompt(QUESTION)
        for step in steps:
            tokens += scorer.encoder.step(step, 1, first=False).tokens
        prefixes |= {tuple(tokens[: end + 1]) for end in range(len(tokens))}

    reply = score(scorer, candidates=CANDIDATES * 2)

    [batch] = passes
    assert reply.tokens == len(batch.tokens) == len(prefixes)
    assert len(batch.logit_indices) == 5


def test_a_later_round_pays_only_for_its_new_steps(tokenizer):
    scorer = scorer_for(tiny_model(), tokenizer)
    first = score(scorer)
    again = score(scorer)
    longer = score(scorer, candidates=[[*CANDIDATES[0], "Done."]])
    assert (again.scores, again.tokens) == (first.scores, 0)
    assert longer.tokens == len(scorer.encoder.step("Done.", 4, first=False).tokens)


def test_token_counts_reveal_nothing_of_other_callers_text(tokenizer):
    scorer = scorer_for(tiny_model(), tokenizer)
    cold = score(scorer, cache_scope="a").tokens
    assert score(scorer, cache_scope="b").tokens == cold
    assert score(scorer, cache_scope="a").tokens == 0
    assert score(scorer).tokens == cold
    assert score(scorer, question=QUESTION + " Why?").tokens > cold


def test_passes_stay_within_budget_for_a_call_far_larger_than_the_cache(tokenizer, passes):
    scorer = scorer_for(tiny_model(), tokenizer, capacity=1024, max_batch_tokens=200)
    call = Call(question=words(300), candidates=[[words(100, seed)] for seed in range(60)])
    reply = scorer.score(call)
    assert max(len(batch.tokens) for batch in passes) <= 200
    assert max(len(batch.kv_slots) for batch in passes) <= 1024
    assert max(slot for batch in passes for slot in batch.slot_mapping) < 1024
    assert reply.tokens == scorer.prepare(call).job.distinct_tokens


def test_a_failed_pass_leaves_nothing_wrong_in_the_cache(tokenizer, monkeypatch):
    model = tiny_model()
    scorer = scorer_for(model, tokenizer)
    with monkeypatch.context() as patch:
        patch.setattr(Decoder, "forward", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            score(scorer)
    expected = baseline_scores(model, scorer.encoder, QUESTION, CANDIDATES)
    assert score(scorer).scores == close_to(expected)
