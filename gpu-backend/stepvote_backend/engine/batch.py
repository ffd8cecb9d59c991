"""The input of one forward pass."""

from array import array
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

# Not NumPy's arrays: each operation on those gives up the interpreter lock, and then waits for it.
if TYPE_CHECKING:
    Ints = array[int]
else:
    Ints = array

# A CUDA graph has a fixed amount of room for them.
MAX_CHUNKS = 128


def ints(values: list[int] | None = None) -> Ints:
    return array("i", values or [])


def tensor_of(values: Ints, device: torch.device) -> Tensor:
    return torch.from_numpy(np.asarray(values)).to(device)


class Batch:
    """The new tokens of up to `MAX_CHUNKS` sequences, packed end to end with no padding.

    Each sequence gives one chunk of new tokens. A chunk attends to itself and to its sequence's
    cached prefix. A slot is the place of one token's keys and values in the KV cache.
    """

    def __init__(self) -> None:
        self.tokens = ints()
        self.slot_mapping = ints()
        """The slot that each token's keys and values are written to."""
        self.kv_slots = ints()
        """The slots that each chunk attends to: its prefix's, then its own."""
        self.cu_seqlens_q = [0]
        """The chunks' boundaries in `tokens`, named as in FlashAttention."""
        self.cu_seqlens_k = [0]
        """The chunks' boundaries in `kv_slots`."""
        self.positions = ints()
        """Each token's position in its own sequence."""
        self.logit_indices = ints()
        """The indices in `tokens` whose logits are wanted."""

    @property
    def is_full(self) -> bool:
        return len(self.cu_seqlens_q) > MAX_CHUNKS

    def add_chunk(self, tokens: Ints, slots: Ints, start: int, score_positions: list[int]) -> None:
        """Appends `tokens[start:]`, and asks for logits at `score_positions`, which lie in it.

        `slots` has one slot for each of `tokens`, including the cached ones before `start`.
        """
        self.logit_indices.extend(len(self.tokens) + at - start for at in score_positions)
        self.tokens += tokens[start:]
        self.positions += _counting(len(tokens).bit_length())[start : len(tokens)]
        self.slot_mapping += slots[start:]
        self.kv_slots += slots
        self.cu_seqlens_q.append(len(self.tokens))
        self.cu_seqlens_k.append(len(self.kv_slots))


@cache
def _counting(bits: int) -> Ints:
    """A slice of this is far quicker to make than a range's array."""
    return array("i", range(2**bits))
