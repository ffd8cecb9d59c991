"""The forward pass of a Llama-style decoder over one batch."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import rms_norm

from stepvote_backend.engine.attention import Attention, attention_for
from stepvote_backend.engine.batch import Batch
from stepvote_backend.engine.linear import take_linear


class Decoder:
    """Takes over the weights of a Transformers model, and holds a KV cache of `capacity` slots."""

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
    def forward(self, batch: Batch) -> Tensor:
        """Writes the batch's keys and values, and returns the logits at its `logit_indices`.

        Every slot in `kv_slots` must have been written by an earlier pass, or be in this one.
        On a GPU this returns once the work is queued, and reading the result waits for it.
        """
        device = self._embeddings.device
        wanted = list(batch.logit_indices.values())
        tokens, positions, slot_mapping, logit_indices = (
            torch.tensor(values, dtype=torch.long, device=device)
            for values in (batch.tokens, batch.positions, batch.slot_mapping, wanted)
        )
        attention = attention_for(batch, device, self._embeddings.dtype)
        rope = self._cos[positions], self._sin[positions]

        hidden = self._embeddings[tokens]
        *inner, last = self._layers
        for layer in inner:
            attended = layer.self_attention(hidden, rope, slot_mapping, attention)
            hidden = layer.project_and_mlp(hidden, attended)
        attended = last.self_attention(hidden, rope, slot_mapping, attention)
        if not wanted:
            return hidden[:0]
        # The last layer's output feeds only the head, so the other tokens skip its MLP.
        hidden = last.project_and_mlp(hidden[logit_indices], attended[logit_indices])
        logits: Tensor = self._head(_rms_norm(hidden, self._norm).float())
        return logits


class _Layer:
    def __init__(self, layer: Any, capacity: int) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self._attention_norm = layer.input_layernorm
        self._mlp_norm = layer.post_attention_layernorm
        self._query_norm = getattr(attention, "q_norm", None)
        self._key_norm = getattr(attention, "k_norm", None)
        self._qkv_proj = take_linear(attention.q_proj, attention.k_proj, attention.v_proj)
        self._o_proj = take_linear(attention.o_proj)
        self._gate_proj = take_linear(mlp.gate_proj)
        self._up_proj = take_linear(mlp.up_proj)
        self._down_proj = take_linear(mlp.down_proj)
        self._head_dim: int = attention.head_dim
        self._heads: int = attention.q_proj.out_features // self._head_dim
        kv_heads = attention.k_proj.out_features // self._head_dim
        self._kv_cache = self._mlp_norm.weight.new_empty(capacity, 2, kv_heads, self._head_dim)

    def self_attention(
        self,
        hidden: Tensor,
        rope: tuple[Tensor, Tensor],
        slot_mapping: Tensor,
        attention: Attention,
    ) -> Tensor:
        """Caches the tokens' keys and values, and returns attention's output before `o_proj`."""
        normed = _rms_norm(hidden, self._attention_norm)
        qkv = self._qkv_proj(normed).unflatten(1, (-1, self._head_dim))
        queries_and_keys = qkv[:, : -self._kv_cache.shape[2]]
        queries, keys = queries_and_keys[:, : self._heads], queries_and_keys[:, self._heads :]
        if self._query_norm is not None:
            queries.copy_(_rms_norm(queries, self._query_norm))
            keys.copy_(_rms_norm(keys, self._key_norm))
        _apply_rope(queries_and_keys, *rope)
        self._kv_cache.index_copy_(0, slot_mapping, qkv[:, self._heads :].unflatten(1, (2, -1)))
        return attention(queries, self._kv_cache).flatten(1)

    def project_and_mlp(self, hidden: Tensor, attended: Tensor) -> Tensor:
        """The rest of the layer: `o_proj`, then the SwiGLU MLP. May overwrite `hidden`."""
        hidden = self._o_proj.fused_add(attended, hidden)
        normed = _rms_norm(hidden, self._mlp_norm)
        gated = self._up_proj.fused_mul(normed, self._gate_proj.fused_silu(normed))
        return self._down_proj.fused_add(gated, hidden)


def _rms_norm(x: Tensor, norm: Any) -> Tensor:
    if x.dtype != torch.float32 or x.is_cuda:
        return rms_norm(x, norm.weight.shape, norm.weight, norm.variance_epsilon)
    # PyTorch has no fused kernel for a CPU, and its own steps copy `x` twice as often as these.
    mean_square = torch.linalg.vector_norm(x, dim=-1, keepdim=True).square_().div_(x.shape[-1])
    normed: Tensor = x * mean_square.add_(norm.variance_epsilon).rsqrt_()
    return normed.mul_(norm.weight)


def _apply_rope(x: Tensor, cos: Tensor, signed_sin: Tensor) -> None:
    """Rotary position embedding, in place."""
    swapped = x.roll(x.shape[-1] // 2, dims=-1)
    x.mul_(cos).addcmul_(swapped, signed_sin)
