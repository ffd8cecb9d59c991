"""Times the engine beside the papers' loop and a padded batch, on seeded rows of pool files.

Run from gpu-backend/: python -m scripts.bench_engine POOL.jsonl ...
The methods take turns row by row, so that a busy machine slows them alike.
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers

from stepvote_backend.app import build_scorer
from stepvote_backend.baseline import baseline_scores
from stepvote_backend.engine.linear import fastest_linear
from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.formats import FORMATS
from stepvote_backend.models.checkpoint import resolve_checkpoint
from stepvote_backend.models.memory import Device, best_device, cache_capacity
from stepvote_backend.models.weights import load_model, load_tokenizer
from stepvote_backend.scorer import Scorer
from stepvote_backend.wire import Call

Result = TypeVar("Result")

LLAMA_8B = {
    "vocab_size": 128_256,
    "hidden_size": 4096,
    "intermediate_size": 14_336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "max_position_embeddings": 131_072,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("pools", nargs="+", type=Path)
    add("--rows", type=int, default=30)
    add("--padded-rows", type=int, default=3, help="how many also go through a padded batch")
    add("--llama-8b", action="store_true", help="Llama-3.1-8B's shape with random weights")
    args = parser.parse_args()

    device = best_device()
    model, scorer = build(device, args.llama_8b)
    hardware = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
    print(f"{hardware}, {torch.get_num_threads()} threads, {device.dtype}")
    print(f"torch {torch.__version__}, transformers {transformers.__version__}")
    for pool in args.pools:
        print(f"\n{pool.stem}, {args.rows} rows")
        compare(model, scorer, sample(pool, args.rows), args.padded_rows)
    print(f"\nTen times the candidates of {args.pools[0].stem}")
    scale(scorer, sample(args.pools[0], 10))


def build(device: Device, llama_8b: bool) -> tuple[Any, Scorer]:
    """SmolLM2-135M, or the 8B shape on its tokenizer, in VersaPRM's format."""
    checkpoint = resolve_checkpoint("starter", "versaprm")
    if llama_8b:
        torch.manual_seed(0)
        with torch.device(device.type):
            config = transformers.LlamaConfig.from_dict(LLAMA_8B)
            model = transformers.AutoModelForCausalLM.from_config(config, dtype=device.dtype).eval()
    else:
        model = load_model(checkpoint, device)
    encoder = Encoder(FORMATS["versaprm"], load_tokenizer(checkpoint))
    capacity = cache_capacity("The model", model.config, device)
    return model, build_scorer(model, encoder, capacity, device.max_batch_tokens, max_tokens=2**20)


def sample(pool: Path, count: int) -> list[Call]:
    calls = []
    for line in random.Random(0).sample(pool.read_bytes().splitlines(), count):
        row = json.loads(line)
        options = [f"{chr(65 + i)}. {text}" for i, text in enumerate(row.get("options") or [])]
        candidates = [
            candidate.get("steps") or re.split(r"\n\s*\n", candidate["text"].strip())
            for candidate in row["candidates"]
        ]
        calls.append(Call(question="\n".join([row["question"], *options]), candidates=candidates))
    return calls


def compare(model: Any, scorer: Scorer, calls: list[Call], padded_rows: int) -> None:
    def run_baseline(call: Call, batch_size: int) -> list[list[float]]:
        return baseline_scores(model, scorer.encoder, call.question, call.candidates, batch_size)

    scorer.score(calls[0])
    run_baseline(calls[0].model_copy(update={"candidates": calls[0].candidates[:1]}), 1)
    total: Counter[str] = Counter()
    seconds: dict[str, list[float]] = {"baseline": [], "padded": [], "engine": []}
    gap = 0.0
    for row, call in enumerate(calls):
        scorer.engine.cache.clear()
        reply = timed(partial(scorer.score, call), seconds["engine"])
        expected = timed(partial(run_baseline, call, 1), seconds["baseline"])
        if row < padded_rows:
            timed(partial(run_baseline, call, len(call.candidates)), seconds["padded"])
        for ours, theirs in zip(reply.scores, expected, strict=True):
            gap = max(gap, *(abs(a - b) for a, b in zip(ours, theirs, strict=True)))
        total.update(work(model.config, scorer, call), computed=reply.tokens)

    baseline, padded, engine = (sum(times) for times in seconds.values())
    print(f"  tokens    {total['tokens']} in all, {total['computed']} through the engine")
    print(f"  baseline  {baseline:.2f} s")
    if padded:
        ratio = sum(seconds["baseline"][:padded_rows]) / padded
        print(f"  padded    {ratio:.2f} x baseline, on {len(seconds['padded'])} rows")
    print(f"  engine    {baseline / engine:.2f} x baseline, {engine:.2f} s, cache cold")
    print(f"  scores    differ from the baseline's by at most {gap:.1e}")
    rate = total["flops"] / engine
    for library, peak in matrix_rates(model.device, model.dtype).items():
        print(f"  rate      {rate / 1e9:,.0f} GFLOP/s, {rate / peak:.0%} of {library}", end="")
        print(f" ({peak / 1e9:,.0f})")


def scale(scorer: Scorer, calls: list[Call]) -> None:
    """Ten pools under one question: each alone, then all as one call."""
    pools = [call.candidates for call in calls]
    seconds: list[float] = []
    for candidates in [*pools, [steps for pool in pools for steps in pool]]:
        scorer.engine.cache.clear()
        call = Call(question=calls[0].question, candidates=candidates)
        timed(partial(scorer.score, call), seconds)
    *alone, together = seconds
    print(f"  engine    {together / (sum(alone) / len(alone)):.1f} x the time")


def work(config: Any, scorer: Scorer, call: Call) -> dict[str, int]:
    """The call's tokens, and the operations that its distinct tokens cannot do without."""
    job = scorer.prepare(call).job
    nodes: dict[tuple[int, int], int] = {}
    attended = 0
    for sequence in job.pending:
        node = -1
        for position, token in enumerate(job.prompt + sequence.tokens):
            attended += 0 if (node, token) in nodes else position + 1
            node = nodes.setdefault((node, token), len(nodes))
    hidden, layers = config.hidden_size, config.num_hidden_layers
    qkv = hidden * (hidden + 2 * config.num_key_value_heads * config.head_dim)
    rest = hidden * (hidden + 3 * config.intermediate_size)
    # The last layer needs only its keys and values at most tokens, so the rest is not counted.
    products = len(nodes) * (layers * qkv + (layers - 1) * rest) + attended * layers * 2 * hidden
    tokens = sum(len(job.prompt) + len(sequence.tokens) for sequence in job.pending)
    return {"tokens": tokens, "flops": 2 * products}


@torch.inference_mode()
def matrix_rates(device: torch.device, dtype: torch.dtype) -> dict[str, float]:
    """The best of ten large square products, by PyTorch's default and by the engine's library."""
    size = 8192 if device.type == "cuda" else 2048
    x = torch.randn(size, size, device=device, dtype=dtype)
    layer = torch.nn.Linear(size, size, bias=False, device=device, dtype=dtype)
    products: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
        "torch.matmul": layer,
        "the engine's own product": fastest_linear(layer),
    }
    rates = {}
    for library, product in products.items():
        seconds: list[float] = []
        for _ in range(10):
            timed(partial(product, x), seconds)
        rates[library] = 2 * size**3 / min(seconds)
    return rates


def timed(run: Callable[[], Result], seconds: list[float]) -> Result:
    start = time.perf_counter()
    result = run()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    seconds.append(time.perf_counter() - start)
    return result


if __name__ == "__main__":
    main()
