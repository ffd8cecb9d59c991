"""A GPU's fast path. Without a GPU, Triton interprets the kernel, and no graph is captured."""

import copy
import os
import random
import subprocess
import sys

import pytest
import torch
from torch.nn.functional import scaled_dot_product_attention

from stepvote_backend.app import build_scorer
from stepvote_backend.baseline import baseline_scores
from stepvote_backend.engine.batch import MAX_CHUNKS, Batch, ints, tensor_of
from stepvote_backend.engine.decoder import Decoder
from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.formats import FORMATS
from tests.support import CANDIDATES, QUESTION, close_to, needs_cuda, random_call, score, tiny_model

fast = pytest.importorskip("stepvote_backend.engine.fast.decoder", reason="needs Triton's compiler")

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# A GPU multiplies float32 in Triton with a shorter mantissa.
TOLERANCE = 1e-2 if DEVICE.type == "cuda" else 1e-4


@pytest.fixture(autouse=True)
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "not x86")
    torch.compiler.reset()
    if DEVICE.type == "cpu":
        monkeypatch.setattr(fast, "graph_capturer", lambda: lambda work: work() or work)


@pytest.fixture
def uncompiled():
    """For tests of all but the compiler, which takes seconds."""
    with torch.compiler.set_stance("force_eager"):
        yield


@pytest.fixture
def build(tokenizer):
    def build(model, format="versaprm", max_batch_tokens=200, fast=True, fp8=False):
        encoder = Encoder(FORMATS[format], tokenizer)
        return build_scorer(
            copy.deepcopy(model), encoder, 100_000, max_batch_tokens, 2**16, fp8, fast
        )

    return build


def is_fast(scorer):
    return isinstance(scorer.engine._decoder, fast.FastDecoder)


@pytest.mark.parametrize(("heads", "kv_heads"), [(2, 2), (8, 2), (9, 3), (7, 1)])
def test_the_kernel_attends_as_pytorch_does_and_reads_no_other_slot(heads, kv_heads):
    torch.manual_seed(0)
    rng = random.Random(heads)
    free, batch, chunks = rng.sample(range(2000), 2000), Batch(), []
    for cached, new in [(0, 1), (0, 140), (63, 2), (64, 64), (200, 1), (130, 45)]:
        slots = [free.pop() for _ in range(cached + new)]
        chunks.append((slice(len(batch.tokens), len(batch.tokens) + new), slots, cached))
        batch.add_chunk(ints(slots), ints(slots), cached, [])
    queries = torch.randn(len(batch.tokens), heads, 16, device=DEVICE)
    kv_cache = torch.randn(2000, 2, kv_heads, 16, device=DEVICE)
    kv_cache[free] = torch.nan
    tiles = fast.Tiling(heads, kv_heads).tiles_of(batch) + ints([0] * 4)

    output = fast.attend(
        tensor_of(tiles, DEVICE), tensor_of(batch.kv_slots, DEVICE), queries, kv_cache
    )

    for rows, slots, cached in chunks:
        seen = torch.ones(len(slots) - cached, len(slots), dtype=bool, device=DEVICE).tril(cached)
        keys, values = kv_cache[slots].permute(1, 2, 0, 3)
        expected = scaled_dot_product_attention(
            queries[rows].transpose(0, 1), keys, values, seen, enable_gqa=True
        )
        assert torch.allclose(output[rows], expected.transpose(0, 1), atol=TOLERANCE)


COMPILE_FOR_GPUS = """
import triton
from triton.backends.compiler import GPUTarget
from stepvote_backend.engine.fast.attention import BLOCKS, OPTIONS, attend_tile

constants = {"HEADS": 32, "KV_HEADS": 8, "HEAD_DIM": 128} | BLOCKS
types = ["*bf16", "*bf16", "*i32", "*i32", "*bf16"] + ["constexpr"] * len(constants)
aligned = {(index,): [["tt.divisibility", 16]] for index in range(5)}
source = triton.compiler.ASTSource(
    attend_tile, dict(zip(attend_tile.arg_names, types)), constants, aligned
)
for capability in (80, 89, 90):
    print(triton.compile(source, GPUTarget("cuda", capability, 32), OPTIONS).metadata.shared)
"""


def test_the_kernel_compiles_within_the_shared_memory_of_an_a100_an_l4_and_an_h100():
    output = subprocess.check_output(
        [sys.executable, "-c", COMPILE_FOR_GPUS], env=os.environ | {"TRITON_INTERPRET": "0"}
    )
    for used, kilobytes in zip(output.split(), (163, 99, 227), strict=True):
        assert 0 < int(used) <= kilobytes * 1024


def test_compiled_layers_score_as_transformers_does_and_no_call_compiles_again(build):
    model = tiny_model("qwen3", attention_bias=True).to(DEVICE)
    scorer = build(model)
    assert is_fast(scorer)
    rng = random.Random(0)
    with torch.compiler.set_stance("fail_on_recompile"):
        for call in (random_call(rng) for _ in range(6)):
            expected = baseline_scores(model, scorer.encoder, call.question, call.candidates)
            assert scorer.score(call).scores == close_to(expected, TOLERANCE)

    # The compiler must write to the cache in place, and not to a copy of it.
    with torch.profiler.profile(profile_memory=True) as profile:
        score(scorer)
    largest = max(event.cpu_memory_usage + event.device_memory_usage for event in profile.events())
    assert 0 < largest < scorer.engine._decoder._plain.layers[0].kv_cache.nbytes / 10


def test_compiled_fp8_scores_as_plain_fp8_does(build):
    model = tiny_model("qwen2", initializer_range=0.05)
    model.to(DEVICE, torch.bfloat16 if DEVICE.type == "cuda" else torch.float32)
    scorer = build(model, fp8=True)
    assert is_fast(scorer)
    assert score(scorer).scores == close_to(score(build(model, fp8=True, fast=False)).scores, 0.02)


@needs_cuda
def test_a_real_model_in_bfloat16_takes_the_fast_path(build, smol):
    scorer = build(copy.deepcopy(smol).to(DEVICE, torch.bfloat16), max_batch_tokens=4096)
    assert is_fast(scorer)
    expected = baseline_scores(smol, scorer.encoder, QUESTION, CANDIDATES)
    assert score(scorer).scores == close_to(expected, 0.05)


@pytest.mark.usefixtures("uncompiled")
def test_more_chunks_than_a_graph_has_room_for_take_another_pass(build):
    model = tiny_model(num_hidden_layers=1, num_key_value_heads=1).to(DEVICE)
    scorer = build(model, format="starter", max_batch_tokens=1024)
    scorer.encoder.prompt = lambda *_: [1]
    candidates = [[str(number)] for number in range(1000, 1000 + 10 * (MAX_CHUNKS + 9), 10)]
    expected = baseline_scores(model, scorer.encoder, QUESTION, candidates)
    assert is_fast(scorer)
    assert score(scorer, candidates=candidates).scores == close_to(expected, TOLERANCE)


FAULTS = {
    "a wrong scale": lambda attend, tiles, slots, q, cache: attend(tiles, slots, q * 1.44, cache),
    "wrong slots": lambda attend, tiles, slots, q, cache: attend(tiles, slots // 2, q, cache),
    "no numbers": lambda attend, tiles, slots, q, cache: q * torch.nan,
}


@pytest.mark.usefixtures("uncompiled")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fast_path_that_disagrees_gives_way_to_the_plain_one(build, monkeypatch, capsys, fault):
    attend = fast.attend
    monkeypatch.setattr(fast, "attend", lambda *arguments: FAULTS[fault](attend, *arguments))
    assert_serves_plainly(build)
    assert "The fast path disagrees (its keys and values differ by" in capsys.readouterr().err


@pytest.mark.skipif(DEVICE.type == "cuda", reason="a GPU's compiler is found in another way")
def test_without_a_c_compiler_the_plain_path_serves(build, capsys):
    with torch._inductor.config.patch({"cpp.cxx": ("/no/compiler",), "force_disable_caches": True}):
        assert_serves_plainly(build)
    said = capsys.readouterr().err
    assert "The fast path cannot be built (" in said
    assert "compiler" in said


def assert_serves_plainly(build):
    model = tiny_model().to(DEVICE)
    scorer = build(model)
    assert isinstance(scorer.engine._decoder, Decoder)
    expected = baseline_scores(model, scorer.encoder, QUESTION, CANDIDATES)
    assert score(scorer).scores == close_to(expected)
