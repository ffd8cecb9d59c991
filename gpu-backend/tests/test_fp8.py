"""`--precision fp8`, which PyTorch emulates on a CPU."""

import random
from dataclasses import replace

import pytest
import torch

from stepvote_backend.app import load
from stepvote_backend.engine.linear import Fp8Linear
from stepvote_backend.errors import StartError
from stepvote_backend.settings import Settings
from tests.support import CANDIDATES, CPU, close_to, random_call, score


def test_each_row_keeps_its_precision_however_large_the_others_are():
    torch.manual_seed(0)
    sizes = torch.tensor([1e-6, 1.0, 1e6, 1.0]).repeat(4)[:, None]
    x, weight = torch.randn(16, 64) * sizes, torch.randn(16, 64) * sizes
    error = (Fp8Linear(weight)(x) - x @ weight.T) / (sizes * sizes.T * 64**0.5)
    assert 0.01 < error.abs().max() < 0.15


def test_a_row_of_zeros_gives_the_bias():
    bias = torch.arange(16.0)
    assert Fp8Linear(torch.randn(16, 32), bias)(torch.zeros(1, 32)).tolist() == [bias.tolist()]


def test_fp8_moves_scores_a_little_and_only_when_asked_for(tiny_folder, capsys):
    exact = load(Settings(str(tiny_folder)), CPU).scorer
    assert "FP8" not in capsys.readouterr().err
    rounded = load(Settings(str(tiny_folder), precision="fp8"), CPU).scorer
    assert "A CPU only emulates FP8" in capsys.readouterr().err

    rng = random.Random(0)
    calls = [random_call(rng) for _ in range(8)]
    a, b = (
        torch.tensor([step for call in calls for steps in s.score(call).scores for step in steps])
        for s in (exact, rounded)
    )
    assert 0.001 < (a - b).abs().mean() < a.std() / 3
    assert rounded.engine._decoder._head.weight.dtype == torch.float32
    alone = score(rounded, candidates=CANDIDATES[2:], cache_scope="alone").scores
    assert score(rounded).scores[2:] == close_to(alone, 0.01)


def test_a_gpu_without_fp8_is_refused_before_anything_is_downloaded():
    a100 = replace(CPU, type="cuda", dtype=torch.bfloat16, runs_fp8=False)
    with pytest.raises(StartError, match="This GPU has no FP8"):
        load(Settings("no/such-model", precision="fp8"), a100)
