"""Runs a `Decoder`'s own layers, compiled, as one CUDA graph for each size of batch."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from stepvote_backend.engine.batch import MAX_CHUNKS, Batch, ints, tensor_of
from stepvote_backend.engine.decoder import Decoder
from stepvote_backend.engine.fast.attention import Tiling, attend
from stepvote_backend.engine.layer import Layer, Rope, between_attentions

SIZE_STEP = 128

Work = Callable[[], None]


class FastDecoder:
    """Pads a batch to a multiple of `SIZE_STEP` tokens, and replays the graph of that size.

    A graph reads and writes fixed addresses, so all that differs between batches is in `_input`:
    its tokens, positions, slot mapping and tiles, each padded, then its slots and logit indices.
    Every size is captured here, and so no call waits for the compiler.
    """

    @torch.inference_mode()
    def __init__(self, plain: Decoder, max_batch_tokens: int) -> None:
        self._plain = plain
        last = plain.layers[-1]
        self._tiling = Tiling(last.heads, last.kv_heads)
        self._compiled = torch.compile(between_attentions, fullgraph=True, dynamic=False)

        largest = _padded(max_batch_tokens)
        # A batch's chunks fit in the cache together.
        most_slots = min(plain.spare_slot, MAX_CHUNKS * plain.context)
        length = sum(self._lengths(largest)) + most_slots + largest
        self._input = plain.embeddings.new_zeros(length, dtype=torch.int32)
        self._hidden = plain.embeddings.new_empty(largest, plain.embeddings.shape[1])
        self._attended = plain.embeddings.new_empty(largest, last.heads * last.kv_cache.shape[-1])

        capture = graph_capturer()
        self._graphs: dict[int, Work] = {}
        # The compiler tunes for the first size, and smaller graphs reuse that one's memory.
        for size in range(largest, 0, -SIZE_STEP):
            self._upload(Batch(), size)
            self._graphs[size] = capture(partial(self._run, size))

    @torch.inference_mode()
    def forward(self, batch: Batch) -> Tensor:
        size = _padded(len(batch.tokens))
        logit_indices = self._upload(batch, size)
        self._graphs[size]()
        return self._plain.logits(self._hidden, self._attended, logit_indices)

    def _run(self, size: int) -> None:
        lengths = self._lengths(size)
        tokens, positions, slot_mapping, tiles = self._input[: sum(lengths)].split(lengths)
        kv_slots = self._input[sum(lengths) :]
        self._hidden[:size], self._attended[:size] = self._plain.to_last_attention(
            tokens, positions, slot_mapping, partial(attend, tiles, kv_slots), self._between
        )

    def _between(
        self,
        previous: tuple[Layer, Tensor] | None,
        layer: Layer,
        hidden: Tensor,
        rope: Rope,
        slot_mapping: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Compiles for any number of tokens, and for just this model's other dimensions."""
        for by_token in (hidden, *rope, slot_mapping, *([previous[1]] if previous else [])):
            torch._dynamo.mark_dynamic(by_token, 0)
        return self._compiled(previous, layer, hidden, rope, slot_mapping)

    def _upload(self, batch: Batch, size: int) -> Tensor:
        """Copies the batch to the device in one piece, and returns its logit indices there."""
        parts = batch.tokens, batch.positions, batch.slot_mapping, self._tiling.tiles_of(batch)
        # A token that is padding is in no tile, and writes to the spare slot.
        fills = 0, 0, self._plain.spare_slot, 0
        packed = ints()
        for part, fill, length in zip(parts, fills, self._lengths(size), strict=True):
            packed += part + ints([fill]) * (length - len(part))
        packed += batch.kv_slots + batch.logit_indices
        self._input[: len(packed)].copy_(tensor_of(packed, torch.device("cpu")))
        return self._input[len(packed) - len(batch.logit_indices) : len(packed)]

    def _lengths(self, size: int) -> list[int]:
        return [size, size, size, 4 * self._tiling.most_tiles(size)]


def graph_capturer() -> Callable[[Work], Work]:
    """Returns a function that records work as a CUDA graph. Its graphs share their memory."""
    pool = torch.cuda.graph_pool_handle()

    def capture(work: Work) -> Work:
        # Compiling and tuning happen on the first run, and cannot be recorded.
        work()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool=pool):
            work()
        return graph.replay

    return capture


def _padded(tokens: int) -> int:
    return math.ceil(tokens / SIZE_STEP) * SIZE_STEP
