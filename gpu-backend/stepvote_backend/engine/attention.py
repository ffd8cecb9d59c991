"""Causal attention for a packed batch: each chunk attends only to its own sequence.

Queries are (tokens, heads, head_dim). A layer's KV cache is (slots, 2, kv_heads, head_dim), with
the keys before the values.
"""

from collections.abc import Callable
from itertools import pairwise, product

import torch
from torch import Tensor

from stepvote_backend.engine.batch import Batch
from stepvote_backend.engine.linear import fastest_linear_class

Attention = Callable[[Tensor, Tensor], Tensor]

_BLOCK_SIZE = 128


def attention_for(batch: Batch, device: torch.device, dtype: torch.dtype) -> Attention:
    """Returns `attend(queries, kv_cache)` for this batch, which every layer reuses."""
    # Only GPUs that can run FlashAttention are given bfloat16.
    return _flash(batch, device) if dtype == torch.bfloat16 else _blocked(batch, device)


def _flash(batch: Batch, device: torch.device) -> Attention:
    """FlashAttention's variable-length kernel, whose causal mask is aligned bottom-right."""
    kv_slots = torch.tensor(batch.kv_slots, device=device)
    bounds = (batch.cu_seqlens_q, batch.cu_seqlens_k)
    cu_seqlens = [torch.tensor(ends, dtype=torch.int32, device=device) for ends in bounds]
    max_seqlens = [max(end - start for start, end in pairwise(ends)) for ends in bounds]

    def attend(queries: Tensor, kv_cache: Tensor) -> Tensor:
        keys, values = kv_cache.index_select(0, kv_slots).unbind(1)
        output: Tensor = torch.ops.aten._flash_attention_forward(
            queries, keys, values, *cu_seqlens, *max_seqlens, 0.0, True, False
        )[0]
        return output

    return attend


def _blocked(batch: Batch, device: torch.device) -> Attention:
    """Matrix multiplications over blocks of queries, each against only the keys it can see.

    On x86 this beats PyTorch's fused kernel, which is tied to MKL and computes what it masks.
    """
    kv_slots = torch.tensor(batch.kv_slots, device=device)
    causal_mask = torch.full((_BLOCK_SIZE, _BLOCK_SIZE), -torch.inf, device=device).triu_(1)
    linear = fastest_linear_class(device)

    def attend_block(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """Attention for the last tokens of `keys`, in the query heads that share one KV head."""
        size, heads, _ = queries.shape
        weights = linear(keys)(queries.flatten(0, 1))
        weights.unflatten(0, (size, heads))[..., -size:].add_(causal_mask[:size, None, :size])
        return linear(values.T)(weights.softmax(-1)).view_as(queries)

    def attend(queries: Tensor, kv_cache: Tensor) -> Tensor:
        _, _, kv_heads, head_dim = kv_cache.shape
        groups = queries.unflatten(1, (kv_heads, -1)).transpose(0, 1).contiguous()
        groups *= head_dim**-0.5
        chunks = zip(pairwise(batch.cu_seqlens_q), pairwise(batch.cu_seqlens_k), strict=True)
        for (q_start, q_end), (kv_start, kv_end) in chunks:
            cached = kv_cache.index_select(0, kv_slots[kv_start:kv_end])
            keys, values = cached.permute(1, 2, 0, 3).contiguous()
            for start, head in product(range(q_start, q_end, _BLOCK_SIZE), range(kv_heads)):
                end = min(start + _BLOCK_SIZE, q_end)
                visible = kv_end - kv_start - (q_end - end)
                block = groups[head, start:end]
                block.copy_(attend_block(block, keys[head, :visible], values[head, :visible]))
        return torch.flatten(groups.transpose(0, 1), 1, 2)

    return attend
