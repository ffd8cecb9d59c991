"""Chooses the default model and the KV cache's size to fit in the device's memory."""

from transformers import PreTrainedConfig

from stepvote_backend.console import say
from stepvote_backend.errors import StartError
from stepvote_backend.models.device import GB, Device

# Llama 3.1 declares 131,072 tokens, whose keys and values alone would fill 17 GB.
MAX_CONTEXT = 16_384
# 8B parameters, one context of keys and values, and working memory.
VERSAPRM_BYTES_IN_BF16 = 21 * GB
# The cache's share of spare memory. A GPU keeps a little for its graphs and for fragmentation.
_CACHE_SHARES = {"cuda": 0.9, "cpu": 0.5}
# The host's record of a cache grows with its tokens. Only a tiny model comes near this.
_MOST_CACHED_TOKENS = 2**22


def default_model(device: Device) -> str:
    """VersaPRM on a GPU with room for it, or else the starter. Tells the operator why."""
    needed = VERSAPRM_BYTES_IN_BF16 * device.dtype.itemsize // 2
    if device.type != "cuda":
        why = "No CUDA GPU was found"
    elif device.free_bytes < needed:
        why = f"VersaPRM needs {needed // GB} GB and the GPU has {device.free_bytes // GB} GB free"
    else:
        say("The GPU has room for VersaPRM, so that is the model.")
        return "versaprm"
    say(f"{why}, so the model is the starter, which is no PRM.")
    return "starter"


def context_of(config: PreTrainedConfig) -> int:
    # Inside one sliding window, windowed attention and full attention are the same.
    sliding_window = getattr(config, "sliding_window", None) or MAX_CONTEXT
    return int(min(config.max_position_embeddings, sliding_window, MAX_CONTEXT))


def cache_capacity(name: str, config: PreTrainedConfig, device: Device) -> int:
    """The KV cache's size in tokens: one context, and more if memory is spare."""
    hidden, layers = config.hidden_size, config.num_hidden_layers
    head_dim = getattr(config, "head_dim", None) or hidden // config.num_attention_heads
    heads = config.num_attention_heads + config.num_key_value_heads
    per_layer = hidden * (2 * heads * head_dim + 3 * config.intermediate_size)
    weights = (layers * per_layer + 2 * config.vocab_size * hidden) * device.dtype.itemsize
    per_token = layers * 2 * config.num_key_value_heads * head_dim * device.dtype.itemsize

    needed = weights + context_of(config) * per_token + device.working_bytes
    if needed > device.free_bytes:
        memory = "GPU memory" if device.type == "cuda" else "memory"
        raise StartError(
            f"{name} does not fit: it needs {needed / GB:.1f} GB of {memory}, and "
            f"{device.free_bytes / GB:.1f} GB is free. Free some, or pass a smaller --model."
        )
    spare = min((device.free_bytes - needed) * _CACHE_SHARES[device.type], device.max_cache_bytes)
    return int(context_of(config) + min(spare // per_token, _MOST_CACHED_TOKENS))
