"""The paths that an x86 processor does not take: those of GPUs and of other processors."""

import platform
import random
from itertools import pairwise

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from stepvote_backend.baseline import baseline_scores
from tests.support import (
    CANDIDATES,
    DEVICES,
    QUESTION,
    close_to,
    random_call,
    score,
    scorer_for,
    tiny_model,
)


def flash_stand_in(
    queries, keys, values, query_bounds, key_bounds, most_queries, most_keys, *flags
):
    """FlashAttention's variable-length kernel as documented, for machines that cannot run it."""
    assert flags == (0.0, True, False)
    assert query_bounds.dtype == key_bounds.dtype == torch.int32
    assert (most_queries, most_keys) == (query_bounds.diff().max(), key_bounds.diff().max())
    assert queries.stride(-1) == keys.stride(-1) == values.stride(-1) == 1
    outputs = []
    for (a, b), (c, d) in zip(pairwise(query_bounds), pairwise(key_bounds), strict=True):
        bottom_right = torch.ones(b - a, d - c, dtype=torch.bool).tril(d - c - (b - a))
        heads_first = (x.transpose(0, 1).float() for x in (queries[a:b], keys[c:d], values[c:d]))
        outputs.append(scaled_dot_product_attention(*heads_first, bottom_right, enable_gqa=True))
    return torch.cat(outputs, dim=1).transpose(0, 1).to(queries.dtype), *[torch.empty(0)] * 4


@pytest.fixture(autouse=True)
def plain_kernels(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    library = torch.library.Library("aten", "IMPL")
    library.impl("_flash_attention_forward", flash_stand_in, "CPU")
    yield
    library._destroy()


def test_plain_matrix_products_score_as_transformers_does(tokenizer):
    model = tiny_model(attention_bias=True, mlp_bias=True)
    scorer = scorer_for(model, tokenizer)
    expected = baseline_scores(model, scorer.encoder, QUESTION, CANDIDATES)
    assert score(scorer).scores == close_to(expected)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("max_batch_tokens", [1, 50])
def test_bfloat16_is_as_near_float32_as_the_baseline_is(tokenizer, max_batch_tokens, device):
    exact, rounded = tiny_model().to(device), tiny_model().to(device, torch.bfloat16)
    scorer = scorer_for(rounded, tokenizer, capacity=1024, max_batch_tokens=max_batch_tokens)
    rng = random.Random(0)
    engine, baseline, truth = [], [], []
    for call in (random_call(rng) for _ in range(8)):
        engine += scorer.score(call).scores
        baseline += baseline_scores(rounded, scorer.encoder, call.question, call.candidates)
        truth += baseline_scores(exact, scorer.encoder, call.question, call.candidates)
    engine, baseline, truth = (
        torch.tensor([step for steps in scores for step in steps])
        for scores in (engine, baseline, truth)
    )
    assert (engine - truth).abs().mean() < 1.5 * (baseline - truth).abs().mean()
    assert (engine - truth).abs().max() < 0.05
