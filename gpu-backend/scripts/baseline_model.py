"""The model that the benchmarks run, and the papers' loop on it.

As a program it times that loop for scripts/bench-scoring.ts: a call in JSON on each line of
standard input, and its seconds on each line of standard output.
"""

import sys
import time
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from stepvote_backend.baseline import baseline_scores
from stepvote_backend.engine.linear import take_linear
from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.formats import FORMATS
from stepvote_backend.models.checkpoint import resolve_checkpoint
from stepvote_backend.models.device import Device, best_device
from stepvote_backend.models.weights import load_model, load_tokenizer
from stepvote_backend.wire import Call

SHAPES: dict[str, dict[str, Any]] = {
    "llama-8b": {
        "model_type": "llama",
        "vocab_size": 128_256,
        "hidden_size": 4096,
        "intermediate_size": 14_336,
        "num_hidden_layers": 32,
        "num_attention_heads": 32,
        "num_key_value_heads": 8,
    },
    "qwen3-0.6b": {
        "model_type": "qwen3",
        "vocab_size": 151_936,
        "hidden_size": 1024,
        "intermediate_size": 3072,
        "num_hidden_layers": 28,
        "num_attention_heads": 16,
        "num_key_value_heads": 8,
        "head_dim": 128,
    },
}


def bench_encoder() -> Encoder:
    """SmolLM2's tokenizer, in VersaPRM's format."""
    return Encoder(FORMATS["versaprm"], load_tokenizer(resolve_checkpoint("starter", "versaprm")))


def bench_model(device: Device, shape: str | None = None) -> Any:
    """SmolLM2-135M, or one of `SHAPES` with random weights."""
    if shape is None:
        return load_model(resolve_checkpoint("starter", "versaprm"), device)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(**SHAPES[shape], max_position_embeddings=32_768)
    with torch.device(device.type):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=device.dtype)
    return model.eval().requires_grad_(False)


def with_the_engines_matrix_library(model: Any) -> Any:
    """Without this, a comparison on a CPU would be mostly one of oneDNN with MKL."""
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear):
            model.set_submodule(name, _EngineLinear(layer))
    return model


class _EngineLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._linear = take_linear(layer)

    def forward(self, x: Tensor) -> Tensor:
        return self._linear(x)


def main() -> None:
    model, encoder = with_the_engines_matrix_library(bench_model(best_device())), bench_encoder()
    for line in sys.stdin.buffer:
        call = Call.model_validate_json(line)
        start = time.perf_counter()
        baseline_scores(model, encoder, call.question, call.candidates)
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
