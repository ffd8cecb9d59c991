"""Times the engine beside the papers' loop and llama.cpp, on seeded rows of pool files.

Run from gpu-backend/: python -m scripts.bench_engine POOL.jsonl ...
The methods take turns row by row, so that a busy machine slows them alike.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers

from scripts.baseline_model import (
    SHAPES,
    bench_encoder,
    bench_model,
    with_the_engines_matrix_library,
)
from scripts.llama_cpp import llama_cpp_scores
from scripts.workloads import read_pool
from stepvote_backend.app import build_scorer
from stepvote_backend.baseline import baseline_scores
from stepvote_backend.engine.linear import take_linear
from stepvote_backend.models.device import Device, best_device
from stepvote_backend.models.memory import cache_capacity
from stepvote_backend.scorer import Scorer
from stepvote_backend.wire import Call

Result = TypeVar("Result")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pools", nargs="+", type=Path)
    add("--rows", type=int, default=30)
    add("--llama-cpp", metavar="URL", help="a llama-server with SmolLM2-135M-Instruct in F32")
    add("--shape", choices=list(SHAPES), help="random weights in this shape, in place of SmolLM2")
    args = parser.parse_args()

    device = best_device()
    model, scorer = build(device, args.shape)
    hardware = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
    print(f"{hardware}, {torch.get_num_threads()} threads, {device.dtype}")
    print(f"torch {torch.__version__}, transformers {transformers.__version__}")
    for pool in args.pools:
        print(f"\n{pool.stem}, {args.rows} rows")
        compare(model, scorer, sample(pool, args.rows), args.llama_cpp)
    print(f"\nTen times the candidates of {args.pools[0].stem}")
    scale(scorer, sample(args.pools[0], 10))


def build(device: Device, shape: str | None) -> tuple[Any, Scorer]:
    """A model for the papers' loop, and the engine on a copy of it."""
    model, encoder = bench_model(device, shape), bench_encoder()
    capacity = cache_capacity("The model", model.config, device)
    scorer = build_scorer(
        deepcopy(model),
        encoder,
        capacity,
        device.max_batch_tokens,
        2**20,
        fast=device.has_fast_path,
    )
    return with_the_engines_matrix_library(model), scorer


def sample(pool: Path, count: int) -> list[Call]:
    return random.Random(0).sample(read_pool(pool), count)


def compare(model: Any, scorer: Scorer, calls: list[Call], llama_cpp: str | None) -> None:
    def engine(call: Call) -> list[list[float]]:
        scorer.engine.cache.clear()
        return scorer.score(call).scores

    rivals: dict[str, Callable[[Call], list[list[float]]]] = {
        "the loop": lambda c: baseline_scores(model, scorer.encoder, c.question, c.candidates)
    }
    if llama_cpp:
        rivals["llama.cpp"] = partial(llama_cpp_scores, llama_cpp, scorer.encoder)
    for method in (engine, *rivals.values()):
        method(Call(question="Warm up.", candidates=calls[0].candidates[:1]))

    total: Counter[str] = Counter()
    seconds: dict[str, list[float]] = defaultdict(list)
    gaps = dict.fromkeys(rivals, 0.0)
    for call in calls:
        ours = timed(partial(engine, call), seconds["engine"])
        for name, rival in rivals.items():
            theirs = timed(partial(rival, call), seconds[name])
            pairs = zip(chain(*ours), chain(*theirs), strict=True)
            gaps[name] = max(gaps[name], *(abs(a - b) for a, b in pairs))
        total.update(work(model.config, scorer, call))

    spent = sum(seconds["engine"])
    print(f"  {total['tokens']} tokens, {total['distinct']} of them distinct, in {spent:.1f} s")
    for name, gap in gaps.items():
        print(f"  {sum(seconds[name]) / spent:.2f} x {name}, whose scores are within {gap:.1e}")
    rate, peak = total["flops"] / spent, best_matrix_rate(model.device, model.dtype)
    print(f"  {rate / 1e9:,.0f} GFLOP/s, {rate / peak:.0%} of the best rate ({peak / 1e9:,.0f})")


def scale(scorer: Scorer, calls: list[Call]) -> None:
    """Ten pools under one question: each alone, then all as one call."""
    pools = [call.candidates for call in calls]
    seconds: list[float] = []
    for candidates in [*pools, [steps for pool in pools for steps in pool]]:
        scorer.engine.cache.clear()
        call = Call(question=calls[0].question, candidates=candidates)
        timed(partial(scorer.score, call), seconds)
    *alone, together = seconds
    print(f"  {together / (sum(alone) / len(alone)):.1f} x the time")


def work(config: Any, scorer: Scorer, call: Call) -> dict[str, int]:
    """The call's tokens, and the operations that its distinct tokens cannot do without."""
    job = scorer.prepare(call).job
    nodes: dict[tuple[int, int], int] = {}
    attended = 0
    for sequence in job.pending:
        node = -1
        for position, token in enumerate(job.prompt.tolist() + sequence.tokens.tolist()):
            attended += 0 if (node, token) in nodes else position + 1
            node = nodes.setdefault((node, token), len(nodes))
    hidden, layers = config.hidden_size, config.num_hidden_layers
    qkv = hidden * (hidden + 2 * config.num_key_value_heads * config.head_dim)
    rest = hidden * (hidden + 3 * config.intermediate_size)
    # The last layer needs only its keys and values at most tokens, so the rest is not counted.
    products = len(nodes) * (layers * qkv + (layers - 1) * rest) + attended * layers * 2 * hidden
    tokens = sum(len(job.prompt) + len(sequence.tokens) for sequence in job.pending)
    return {"tokens": tokens, "distinct": len(nodes), "flops": 2 * products}


@torch.inference_mode()
def best_matrix_rate(device: torch.device, dtype: torch.dtype) -> float:
    """The best of ten large square products, by PyTorch's default or by the engine's library."""
    size = 8192 if device.type == "cuda" else 2048
    x = torch.randn(size, size, device=device, dtype=dtype)
    layer = torch.nn.Linear(size, size, bias=False, device=device, dtype=dtype)
    seconds: list[float] = []
    for product in (layer, take_linear(deepcopy(layer))):
        for _ in range(10):
            timed(partial(product, x), seconds)
    return 2 * size**3 / min(seconds)


def timed(run: Callable[[], Result], seconds: list[float]) -> Result:
    start = time.perf_counter()
    result = run()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    seconds.append(time.perf_counter() - start)
    return result


if __name__ == "__main__":
    main()
