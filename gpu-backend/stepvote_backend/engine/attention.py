"""Causal attention of each segment over its own path, and over nothing else in the batch.

Queries are (tokens, heads, width). The store is (slots, 2, key heads, width): keys, then values.
"""

from collections.abc import Callable
from itertools import pairwise, product

import torch
from torch import Tensor

from stepvote_backend.engine.batch import Batch
from stepvote_backend.engine.linear import fastest_kind

Attention = Callable[[Tensor, Tensor], Tensor]

_BLOCK = 128


def attention_for(batch: Batch, device: torch.device, dtype: torch.dtype) -> Attention:
    """Prepares, once for all layers, a function of the queries and a layer's store."""
    # Only GPUs that can run FlashAttention are given bfloat16.
    return _flash(batch, device) if dtype == torch.bfloat16 else _blocked(batch, device)


def _flash(batch: Batch, device: torch.device) -> Attention:
    """One kernel for all segments. It aligns the causal mask with the end of each path."""
    paths = torch.tensor(batch.paths, device=device)
    bounds = (batch.token_bounds, batch.path_bounds)
    offsets = [torch.tensor(ends, dtype=torch.int32, device=device) for ends in bounds]
    longest = [max(end - start for start, end in pairwise(ends)) for ends in bounds]

    def attend(queries: Tensor, store: Tensor) -> Tensor:
        keys, values = store.index_select(0, paths).unbind(1)
        output: Tensor = torch.ops.aten._flash_attention_forward(
            queries, keys, values, *offsets, *longest, 0.0, True, False
        )[0]
        return output

    return attend


def _blocked(batch: Batch, device: torch.device) -> Attention:
    """Plain products over blocks of queries, each against only the keys that it can see.

    On x86 this beats PyTorch's fused kernel, which is tied to MKL and computes what it masks.
    """
    paths = torch.tensor(batch.paths, device=device)
    future = torch.full((_BLOCK, _BLOCK), -torch.inf, device=device).triu_(1)
    linear = fastest_kind(device)

    def attend_block(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """The last tokens of a path, for the query heads that share one key head."""
        size, heads, _ = queries.shape
        weights = linear(keys)(queries.flatten(0, 1))
        weights.unflatten(0, (size, heads))[..., -size:].add_(future[:size, None, :size])
        return linear(values.T)(weights.softmax(-1)).view_as(queries)

    def attend(queries: Tensor, store: Tensor) -> Tensor:
        _, _, key_heads, width = store.shape
        groups = queries.unflatten(1, (key_heads, -1)).transpose(0, 1).contiguous()
        groups *= width**-0.5
        segments = zip(pairwise(batch.token_bounds), pairwise(batch.path_bounds), strict=True)
        for (first, last), (root, tip) in segments:
            keys, values = store.index_select(0, paths[root:tip]).permute(1, 2, 0, 3).contiguous()
            for start, head in product(range(first, last, _BLOCK), range(key_heads)):
                end = min(start + _BLOCK, last)
                seen = tip - root - (last - end)
                block = groups[head, start:end]
                block.copy_(attend_block(block, keys[head, :seen], values[head, :seen]))
        return torch.flatten(groups.transpose(0, 1), 1, 2)

    return attend
