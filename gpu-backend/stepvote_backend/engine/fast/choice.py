"""Takes the fast path only once it has been built, and has agreed with the plain one."""

import numpy as np
import torch
from torch import Tensor

from stepvote_backend.console import say
from stepvote_backend.engine.cache import PrefixCache
from stepvote_backend.engine.decoder import Decoder
from stepvote_backend.engine.engine import Engine, Job, Model, Sequence

# The two paths round differently, and each layer magnifies that, until it would hide a fault.
# All layers run the same code, so the first three are held to a tight limit, and the logits to a
# loose one. Each is a length of the difference, as a share of the plain path's own. On
# SmolLM2, rounding moved the worst token by 0.01, or 0.13 in FP8, and a wrong mask, scale or slot
# by 0.45 or more.
CHECKED_LAYERS = 3
LIMITS = {"keys and values": 0.1, "logits": 0.25}
FP8_LIMITS = {"keys and values": 0.4, "logits": 1.0}


def fastest_sound_path(plain: Decoder, max_batch_tokens: int) -> Model:
    """Tells the operator which it is. Either way, the KV cache holds nothing of use afterwards."""
    say("Compiling the fast path.")
    try:
        # Imported here because Triton's compiler exists only on Linux.
        from stepvote_backend.engine.fast.decoder import FastDecoder

        fast = FastDecoder(plain, max_batch_tokens)
        gaps = gaps_between(plain, fast, max_batch_tokens)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200]
        problem = f"cannot be built ({type(error).__name__}: {cause})"
    else:
        limits = FP8_LIMITS if plain.fp8 else LIMITS
        # Written so that a gap that is not a number fails.
        over = next((name for name, gap in gaps.items() if not gap <= limits[name]), None)
        if over is None:
            say("The fast path agrees with the plain one, and will serve.")
            return fast
        problem = f"disagrees (its {over} differ by {gaps[over]:.0%})"
    say(f"The fast path {problem}, so the plain one will serve. It is slower.")
    return plain


def gaps_between(plain: Decoder, fast: Model, max_batch_tokens: int) -> dict[str, float]:
    expected_cache, expected_logits = _run_fixed_input(plain, plain, max_batch_tokens)
    cache, logits = _run_fixed_input(fast, plain, max_batch_tokens)
    by_token = (cache - expected_cache).norm(dim=-1) / expected_cache.norm(dim=-1)
    return {
        "keys and values": by_token.max().item(),
        "logits": ((logits - expected_logits).norm() / expected_logits.norm()).item(),
    }


def _run_fixed_input(model: Model, plain: Decoder, max_batch_tokens: int) -> tuple[Tensor, Tensor]:
    """Returns each token's keys and values in the checked layers, and the logits.

    The input has chunks of one token and of several tiles, a prefix that an earlier pass cached,
    and slots that are out of order.
    """
    random = np.random.default_rng(0)

    def tokens(count: int) -> list[int]:
        drawn: list[int] = random.integers(len(plain.embeddings), size=count).tolist()
        return drawn

    length = min(150, plain.context // 4)
    engine = Engine(model, PrefixCache(plain.spare_slot), max_batch_tokens)
    with torch.inference_mode():
        for layer in plain.layers:
            # A path that failed to write its keys must not find the other's there.
            layer.kv_cache[: 4 * length] = torch.nan

    prompt = tokens(length)
    logits: list[list[float]] = []
    for counts in ([length // 2], [1, 7, length]):
        job = Job(prompt, scope=b"")
        sequences = [Sequence(tokens(count), list(range(0, count, 5))) for count in counts]
        for sequence in sequences:
            job.add(sequence)
        engine.run([job])
        logits += (row for sequence in sequences for row in sequence.logits or [])
    caches = [layer.kv_cache[: engine.cache.size] for layer in plain.layers[:CHECKED_LAYERS]]
    return torch.stack(caches).float().flatten(3), torch.tensor(logits)
