"""Cuts a batch into tiles, and launches the attention kernel on them."""

from itertools import pairwise

import torch
from torch import Tensor

from stepvote_backend.engine.batch import MAX_CHUNKS, Batch, Ints, ints
from stepvote_backend.engine.fast.kernel import attend_tile

# The quickest tried on an H100. They also fit the 99 KB of shared memory of an L4 or an RTX card.
BLOCKS = {"ROWS": 128, "KEYS": 64}
OPTIONS = {"num_warps": 8, "num_stages": 5, "enable_fp_fusion": True}


class Tiling:
    """A tile is four numbers: its first token in the batch, how many tokens it has, where its
    chunk starts in `kv_slots`, and its first token's position. A tile of zeros does nothing.
    """

    def __init__(self, heads: int, kv_heads: int) -> None:
        self._size = BLOCKS["ROWS"] // (heads // kv_heads)

    def most_tiles(self, tokens: int) -> int:
        """Each chunk may end in a tile that is not full."""
        return tokens // self._size + MAX_CHUNKS

    def tiles_of(self, batch: Batch) -> Ints:
        chunks = zip(pairwise(batch.cu_seqlens_q), batch.cu_seqlens_k, strict=False)
        tiles = [
            (first, min(self._size, end - first), first_slot, batch.positions[first])
            for (start, end), first_slot in chunks
            for first in range(start, end, self._size)
        ]
        # Those with the most keys go first, so that the GPU does not end by waiting for one.
        tiles.sort(key=lambda tile: -tile[3])
        return ints([number for tile in tiles for number in tile])


def attend(tiles: Tensor, kv_slots: Tensor, queries: Tensor, kv_cache: Tensor) -> Tensor:
    """Tokens that are in no tile get whatever was in memory."""
    _, heads, head_dim = queries.shape
    kv_heads = kv_cache.shape[2]
    output = torch.empty_like(queries := queries.contiguous())
    attend_tile[kv_heads, len(tiles) // 4](
        queries, kv_cache, kv_slots, tiles, output, heads, kv_heads, head_dim, **BLOCKS, **OPTIONS
    )
    return output
