"""Times the host's work, from a call's text to its scores, with a decoder that does nothing.

Run from gpu-backend/: python -m scripts.bench_host POOL.jsonl ...
It needs no GPU, and its rates bound what any GPU can be given.
"""

import argparse
import time
from pathlib import Path

import torch
from torch import Tensor

from scripts.baseline_model import bench_encoder
from scripts.workloads import workloads
from stepvote_backend.engine.batch import Batch
from stepvote_backend.engine.cache import PrefixCache
from stepvote_backend.engine.engine import Engine
from stepvote_backend.models.memory import MAX_CONTEXT
from stepvote_backend.scorer import Scorer


class IdleDecoder:
    def forward(self, batch: Batch) -> Tensor:
        return torch.zeros(len(batch.logit_indices), 2)


def idle_scorer() -> Scorer:
    """With a GPU's batches, and a cache that is soon full, so that eviction is timed too."""
    engine = Engine(IdleDecoder(), PrefixCache(65_536), max_batch_tokens=4096)
    return Scorer(bench_encoder(), engine, MAX_CONTEXT, max_tokens=2**20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pools", nargs="+", type=Path)
    for name, calls in workloads(parser.parse_args().pools).items():
        # Each call is scored once by a new tokenizer, whose cache of words starts empty.
        scorer = idle_scorer()
        start = time.perf_counter()
        tokens = sum(scorer.score(call).tokens for call in calls)
        rate = tokens / (time.perf_counter() - start)
        print(f"{name}: {rate:,.0f} computed tokens a second, {tokens // len(calls):,} a call")


if __name__ == "__main__":
    main()
