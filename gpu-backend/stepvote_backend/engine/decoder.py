"""The forward pass of a Llama-style decoder over one batch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from stepvote_backend.engine.attention import Attention, attention_for
from stepvote_backend.engine.batch import Batch, tensor_of
from stepvote_backend.engine.layer import Layer, RmsNorm, between_attentions


class Decoder:
    """The plain path, which runs on any device, one PyTorch operation at a time.

    It takes over the weights of a Transformers model, and holds a KV cache of `capacity` slots.
    With `fp8`, the layers' matrix products are in FP8, and the head is left as it is.
    """

    def __init__(
        self, body: Any, head: nn.Module, context: int, capacity: int, fp8: bool = False
    ) -> None:
        self.embeddings: Tensor = body.embed_tokens.weight
        self.context = context
        self.fp8 = fp8
        self.spare_slot = capacity
        """One slot more, where padding may write. Nothing attends to it."""
        self.layers = [Layer(layer, capacity + 1, fp8) for layer in body.layers]
        self._norm = RmsNorm(body.norm)
        self._head = head
        positions = torch.arange(context, device=self.embeddings.device)
        cos, sin = body.rotary_emb(self.embeddings, positions[None])
        sin[..., : sin.shape[-1] // 2].neg_()
        self._cos: Tensor = cos[0, :, None]
        self._sin: Tensor = sin[0, :, None]

    @torch.inference_mode()
    def forward(self, batch: Batch) -> Tensor:
        device = self.embeddings.device
        tokens, positions, slot_mapping, logit_indices = (
            tensor_of(values, device)
            for values in (batch.tokens, batch.positions, batch.slot_mapping, batch.logit_indices)
        )
        attention = attention_for(batch, device, self.embeddings.dtype)
        hidden, attended = self.to_last_attention(tokens, positions, slot_mapping, attention)
        return self.logits(hidden, attended, logit_indices)

    def to_last_attention(
        self,
        tokens: Tensor,
        positions: Tensor,
        slot_mapping: Tensor,
        attention: Attention,
        between: Callable[..., tuple[Tensor, Tensor]] = between_attentions,
    ) -> tuple[Tensor, Tensor]:
        """The work that every token needs. Returns the last layer's input and attention."""
        rope = self._cos[positions], self._sin[positions]
        slot_mapping = slot_mapping.long()
        hidden, previous = self.embeddings[tokens], None
        for layer in self.layers:
            hidden, queries = between(previous, layer, hidden, rope, slot_mapping)
            attended = attention(queries, layer.kv_cache).flatten(1)
            previous = layer, attended
        return hidden, attended

    def logits(self, hidden: Tensor, attended: Tensor, indices: Tensor) -> Tensor:
        """The last layer's output feeds only the head, so only these tokens need its MLP."""
        if not len(indices):
            return hidden.new_empty(0, 0)
        output = self.layers[-1].after_attention(hidden[indices], attended[indices])
        logits: Tensor = self._head(self._norm(output).float())
        return logits
