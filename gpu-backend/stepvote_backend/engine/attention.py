"""Causal attention for a packed batch: each chunk attends only to its own sequence.

Queries are (tokens, heads, head_dim). A layer's KV cache is (slots, 2, kv_heads, head_dim), with
the keys before the values.
"""

import math
from collections.abc import Callable
from itertools import pairwise, product

import torch
from torch import Tensor
from torch.nn.functional import pad

from stepvote_backend.engine.batch import Batch, Ints, tensor_of
from stepvote_backend.engine.linear import fastest_linear_class

Attention = Callable[[Tensor, Tensor], Tensor]

_BLOCK_SIZE = 128
# oneDNN compiles a kernel for each new shape, so blocks are rounded up to multiples of these.
_QUERY_MULTIPLE = 32
_KEY_MULTIPLE = 64


def attention_for(batch: Batch, device: torch.device, dtype: torch.dtype) -> Attention:
    """Returns `attend(queries, kv_cache)` for this batch, which every layer reuses."""
    # Only GPUs that can run FlashAttention are given bfloat16.
    return _flash(batch, device) if dtype == torch.bfloat16 else _blocked(batch, device)


def _flash(batch: Batch, device: torch.device) -> Attention:
    """FlashAttention's variable-length kernel, whose causal mask is aligned bottom-right."""
    kv_slots = tensor_of(batch.kv_slots, device)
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
    shape = (_BLOCK_SIZE, _BLOCK_SIZE + _KEY_MULTIPLE)
    causal_mask = torch.full(shape, -torch.inf, device=device).triu_(1)[:, None]
    linear = fastest_linear_class(device)
    chunks = [
        _Chunk(range(*queries), batch.kv_slots[slice(*keys)], device)
        for queries, keys in zip(
            pairwise(batch.cu_seqlens_q), pairwise(batch.cu_seqlens_k), strict=True
        )
    ]

    def attend_block(queries: Tensor, keys: Tensor, values: Tensor, position: int) -> Tensor:
        """Attention for tokens from `position` on, in the query heads that share one KV head."""
        size, heads, _ = queries.shape
        weights = linear(keys)(queries.flatten(0, 1))
        hidden = causal_mask[:size, :, : len(keys) - position]
        weights.unflatten(0, (size, heads))[..., position:].add_(hidden)
        return linear(values.T)(weights.softmax(-1)).view_as(queries)

    def attend(queries: Tensor, kv_cache: Tensor) -> Tensor:
        _, _, kv_heads, head_dim = kv_cache.shape
        by_head = queries.unflatten(1, (kv_heads, -1)).transpose(0, 1)
        groups = pad(by_head, (0, 0, 0, 0, 0, _QUERY_MULTIPLE)).mul_(head_dim**-0.5)
        output = queries.new_empty(by_head.transpose(0, 1).shape)
        for chunk in chunks:
            keys, values = chunk.gather(kv_cache)
            for (start, size, position), head in product(chunk.blocks, range(kv_heads)):
                block = groups[head, start : start + _round_up(size, _QUERY_MULTIPLE)]
                seen = _round_up(position + size, _KEY_MULTIPLE)
                attended = attend_block(block, keys[head, :seen], values[head, :seen], position)
                output[start : start + size, head] = attended[:size]
        return output.flatten(1, 2)

    return attend


class _Chunk:
    """One sequence's part of a batch, in blocks of queries."""

    def __init__(self, queries: range, slots: Ints, device: torch.device) -> None:
        self.blocks = [
            (start, min(_BLOCK_SIZE, queries.stop - start), len(slots) - (queries.stop - start))
            for start in queries[::_BLOCK_SIZE]
        ]
        """Each block's start in the batch, its size, and its position in the sequence."""
        # The causal mask hides the slots that are added to round the count up.
        spare = _round_up(len(slots), _KEY_MULTIPLE) - len(slots)
        self._slots = tensor_of(slots + slots[-1:] * spare, device).long()

    def gather(self, kv_cache: Tensor) -> Tensor:
        """Returns (2, kv_heads, slots, head_dim), so that each head's part is contiguous."""
        _, _, kv_heads, head_dim = kv_cache.shape
        planes = torch.arange(2 * kv_heads, device=kv_cache.device)
        rows = (self._slots * len(planes) + planes[:, None]).flatten()
        return kv_cache.view(-1, head_dim).index_select(0, rows).view(2, kv_heads, -1, head_dim)


def _round_up(count: int, multiple: int) -> int:
    return math.ceil(count / multiple) * multiple
