"""Small things that several test files need."""

import copy
import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from stepvote_backend.app import build_scorer, load
from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.inputs.formats import FORMATS
from stepvote_backend.models.device import GB, Device
from stepvote_backend.settings import Settings
from stepvote_backend.wire import Call

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CPU = Device("cpu", torch.float32, 8 * GB, max_batch_tokens=512, working_bytes=0, max_cache_bytes=0)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]

QUESTION = "A box holds 12 eggs. How many eggs are in 3 boxes, less 5 broken ones?"
CANDIDATES = [
    ["Three boxes hold 3 * 12 = 36 eggs.", "Less the broken ones, 36 - 5 = 31.", "So 31."],
    ["Three boxes hold 3 * 12 = 36 eggs.", "Less the broken ones, 36 - 5 = 29."],
    ["12 + 12 + 12 is 36:\nfive break,\n\nwhich leaves thirty-one"],
]


def tiny_config(model_type="llama", **changes):
    fields = {
        "vocab_size": 49_216,
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 16,
        "max_position_embeddings": 1024,
        # Large weights make each score depend strongly on every token before it.
        "initializer_range": 0.15,
    }
    return AutoConfig.for_model(model_type, **fields | changes)


def tiny_model(model_type="llama", auto=AutoModelForCausalLM, **changes):
    torch.manual_seed(0)
    model = auto.from_config(tiny_config(model_type, **changes))
    # Biases start at 0 and norms at 1, which would hide a mistake in either.
    for weight in model.parameters():
        if weight.ndim == 1:
            weight.data += 0.2 * torch.randn_like(weight)
    return model.eval().requires_grad_(False)


def scorer_for(
    model, tokenizer, format="versaprm", capacity=4096, max_batch_tokens=512, max_tokens=65_536
):
    encoder = Encoder(FORMATS[format], tokenizer)
    return build_scorer(copy.deepcopy(model), encoder, capacity, max_batch_tokens, max_tokens)


def load_folder(folder, format=None):
    return load(Settings(str(folder), format), CPU)


def score(scorer, question=QUESTION, candidates=CANDIDATES, **fields):
    return scorer.score(Call(question=question, candidates=candidates, **fields))


def close_to(expected, tolerance=1e-4):
    return [pytest.approx(steps, abs=tolerance) for steps in expected]


def words(count, seed=0):
    """Text of `count` tokens that shares no prefix to speak of with that of another seed."""
    vocabulary = ["one", "two", "red", "blue", "sum", "half", "left", "more", "so", "then"]
    return " ".join(random.Random(seed).choices(vocabulary, k=count))


def random_call(rng):
    """Candidates that repeat, extend and branch from one another, within steps too."""
    phrases = ["so 12", "so 17", "so twelve", "4", "", "add 3 and 4, then halve it", "add 3 more"]
    candidates = [[]]
    for _ in range(rng.randint(1, 6)):
        stem = rng.choice(candidates)[: rng.randint(0, 4)]
        tail = [" ".join(rng.choices(phrases, k=rng.randint(1, 3))) for _ in range(4)]
        candidates.append(stem + tail[: rng.randint(0 if stem else 1, 4)])
    return Call(question=words(rng.choice([3, 40]), rng.randrange(2)), candidates=candidates[1:])
