"""The input of one forward pass."""

from dataclasses import dataclass, field


@dataclass
class Batch:
    """The new tokens of several sequences, packed end to end with no padding.

    Each sequence gives one chunk of new tokens. A chunk attends to itself and to its sequence's
    cached prefix. A slot is the place of one token's keys and values in the KV cache.
    """

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    """Each token's position in its own sequence."""
    slot_mapping: list[int] = field(default_factory=list)
    """The slot that each token's keys and values are written to."""
    kv_slots: list[int] = field(default_factory=list)
    """The slots that each chunk attends to: its prefix's, then its own."""
    cu_seqlens_q: list[int] = field(default_factory=lambda: [0])
    """The chunks' boundaries in `tokens`, named as in FlashAttention."""
    cu_seqlens_k: list[int] = field(default_factory=lambda: [0])
    """The chunks' boundaries in `kv_slots`."""
    logit_indices: dict[int, int] = field(default_factory=dict)
    """The tokens whose logits are wanted, as slot -> index in `tokens`."""

    def add_chunk(
        self, tokens: list[int], slots: list[int], start: int, score_positions: list[int]
    ) -> None:
        """Appends `tokens[start:]`, and asks for logits at `score_positions`, which lie in it.

        `slots` has one slot for each of `tokens`, including the cached ones before `start`.
        """
        for position in score_positions:
            self.logit_indices[slots[position]] = len(self.tokens) + position - start
        self.tokens += tokens[start:]
        self.positions += range(start, len(tokens))
        self.slot_mapping += slots[start:]
        self.kv_slots += slots
        self.cu_seqlens_q.append(len(self.tokens))
        self.cu_seqlens_k.append(len(self.kv_slots))
