"""Causal attention of each segment over its own path, and over nothing else in the batch.

Queries are (tokens, heads, width). The store is (slots, 2, key heads, width): keys, then values.
"""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from stepvote_backend.engine.batch import Batch

Attention = Callable[[Tensor, Tensor], Tensor]


def attention_for(batch: Batch, device: torch.device, dtype: torch.dtype) -> Attention:
    """Prepares, once for all layers, a function of the queries and a layer's store."""
    if device.type == "cuda" and dtype == torch.bfloat16:
        return _flash(batch, device)
    return _by_segment(batch, device, dtype)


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


def _by_segment(batch: Batch, device: torch.device, dtype: torch.dtype) -> Attention:
    paths = torch.tensor(batch.paths, device=device)
    segments = []
    for (start, end), (first, last) in zip(
        pairwise(batch.token_bounds), pairwise(batch.path_bounds), strict=True
    ):
        mask = torch.full((end - start, last - first), -torch.inf, dtype=dtype, device=device)
        segments.append(
            (slice(start, end), paths[first:last], mask.triu_(last - first - (end - start) + 1))
        )

    def attend(queries: Tensor, store: Tensor) -> Tensor:
        output = torch.empty_like(queries)
        for rows, path, mask in segments:
            keys, values = store.index_select(0, path).permute(1, 2, 0, 3).split(1)
            output[rows] = scaled_dot_product_attention(
                queries[None, rows].transpose(1, 2), keys, values, mask, enable_gqa=True
            )[0].transpose(0, 1)
        return output

    return attend
