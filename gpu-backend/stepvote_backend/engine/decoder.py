"""The forward pass of a Llama-style decoder over one batch."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import rms_norm

from stepvote_backend.engine.attention import Attention, attention_for
from stepvote_backend.engine.batch import Batch
from stepvote_backend.engine.linear import fastest_linear


class Decoder:
    """Runs the weights of a Transformers model, keeping keys and values in `capacity` slots."""

    def __init__(self, body: Any, head: nn.Module, context: int, capacity: int) -> None:
        self._embeddings: Tensor = body.embed_tokens.weight
        self._layers = [_Layer(layer, capacity) for layer in body.layers]
        self._norm = body.norm
        self._head = head
        positions = torch.arange(context, device=self._embeddings.device)
        cos, sin = body.rotary_emb(self._embeddings, positions[None])
        sin[..., : sin.shape[-1] // 2].neg_()
        self._cos: Tensor = cos[0, :, None]
        self._sin: Tensor = sin[0, :, None]

    @torch.inference_mode()
    def __call__(self, batch: Batch) -> list[list[float]]:
        """Fills the batch's slots, and returns the head's logits for each of its reads."""
        device = self._embeddings.device
        tokens, positions, slots, reads = (
            torch.tensor(values, dtype=torch.long, device=device)
            for values in (batch.tokens, batch.positions, batch.slots, [*batch.reads.values()])
        )
        attention = attention_for(batch, device, self._embeddings.dtype)
        rotation = self._cos[positions], self._sin[positions]

        hidden = self._embeddings[tokens]
        *inner, last = self._layers
        for layer in inner:
            hidden = layer.mix(hidden, layer.attend(hidden, rotation, slots, attention))
        attended = last.attend(hidden, rotation, slots, attention)
        if not batch.reads:
            return []
        # No later token looks at the last layer's output, so only the reads need it.
        hidden = last.mix(hidden[reads], attended[reads])
        logits: list[list[float]] = self._head(_normalise(hidden, self._norm).float()).tolist()
        return logits


class _Layer:
    def __init__(self, layer: Any, capacity: int) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self._attention_norm = layer.input_layernorm
        self._mlp_norm = layer.post_attention_layernorm
        self._query_norm = getattr(attention, "q_norm", None)
        self._key_norm = getattr(attention, "k_norm", None)
        self._qkv = fastest_linear(attention.q_proj, attention.k_proj, attention.v_proj)
        self._output = fastest_linear(attention.o_proj)
        self._gate = fastest_linear(mlp.gate_proj)
        self._up = fastest_linear(mlp.up_proj)
        self._down = fastest_linear(mlp.down_proj)
        self._width: int = attention.head_dim
        self._heads: int = attention.q_proj.out_features // self._width
        key_heads = attention.k_proj.out_features // self._width
        self._store = attention.k_proj.weight.new_empty(capacity, 2, key_heads, self._width)

    def attend(
        self, hidden: Tensor, rotation: tuple[Tensor, Tensor], slots: Tensor, attention: Attention
    ) -> Tensor:
        qkv = self._qkv(_normalise(hidden, self._attention_norm)).unflatten(1, (-1, self._width))
        queries_and_keys = qkv[:, : -self._store.shape[2]]
        queries, keys = queries_and_keys[:, : self._heads], queries_and_keys[:, self._heads :]
        if self._query_norm is not None:
            queries.copy_(_normalise(queries, self._query_norm))
            keys.copy_(_normalise(keys, self._key_norm))
        _rotate(queries_and_keys, *rotation)
        self._store.index_copy_(0, slots, qkv[:, self._heads :].unflatten(1, (2, -1)))
        return attention(queries, self._store).flatten(1)

    def mix(self, hidden: Tensor, attended: Tensor) -> Tensor:
        hidden = self._output.plus(attended, hidden)
        normal = _normalise(hidden, self._mlp_norm)
        return self._down.plus(self._up.times(normal, self._gate.silu(normal)), hidden)


def _normalise(x: Tensor, norm: Any) -> Tensor:
    return rms_norm(x, norm.weight.shape, norm.weight, norm.variance_epsilon)


def _rotate(x: Tensor, cos: Tensor, signed_sin: Tensor) -> None:
    """Rotary position embedding, in place."""
    swapped = x.roll(x.shape[-1] // 2, dims=-1)
    x.mul_(cos).addcmul_(swapped, signed_sin)
