"""Scores steps on llama.cpp's server, as a rival for the engine in benchmarks."""

import json
import math
from typing import Any
from urllib.request import Request, urlopen

from stepvote_backend.inputs.encoder import Encoder
from stepvote_backend.wire import Call

# Lifts both labels above every other token, and leaves the difference between them as it was.
_BIAS = 100.0


def llama_cpp_scores(url: str, encoder: Encoder, call: Call) -> list[list[float]]:
    """One completion for each distinct prefix of steps, in the order that suits its cache best."""
    chains = []
    for steps in call.candidates:
        tokens, prefixes = encoder.prompt(call.question), []
        for index, step in enumerate(steps):
            tokens = tokens + encoder.step(step, index + 1, first=index == 0).tokens
            prefixes.append(tuple(tokens))
        chains.append(prefixes)
    distinct = sorted({prefix for prefixes in chains for prefix in prefixes})
    scores = {prefix: _score(url, prefix, encoder.label_ids) for prefix in distinct}
    return [[scores[prefix] for prefix in prefixes] for prefixes in chains]


def _score(url: str, tokens: tuple[int, ...], label_ids: list[int]) -> float:
    body: dict[str, Any] = {
        "prompt": tokens,
        "cache_prompt": True,
        "n_predict": 1,
        "n_probs": 2,
        "post_sampling_probs": True,
        "samplers": ["top_k"],
        "top_k": 2,
        "logit_bias": [[label, _BIAS] for label in label_ids],
    }
    with urlopen(Request(f"{url}/completion", json.dumps(body).encode())) as response:
        [position] = json.load(response)["completion_probabilities"]
    chances = {token["id"]: token["prob"] for token in position["top_probs"]}
    return float(chances.get(label_ids[1], 0) / math.fsum(chances.values()))
