"""One layer of a Llama-style decoder, in two halves around its attention.

A CPU runs this code as it stands. On a GPU, `torch.compile` fuses it into a few kernels.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import rms_norm

from stepvote_backend.engine.linear import take_linear, take_swiglu

# The cosines and the signed sines of rotary position embedding, for each token of a batch.
Rope = tuple[Tensor, Tensor]


class RmsNorm:
    def __init__(self, norm: Any) -> None:
        self._weight: Tensor = norm.weight.data
        self._epsilon: float = norm.variance_epsilon

    def __call__(self, x: Tensor) -> Tensor:
        if x.dtype != torch.float32 or x.is_cuda:
            return rms_norm(x, self._weight.shape, self._weight, self._epsilon)
        # PyTorch has no fused kernel for a CPU, and its own steps copy `x` twice as often as these.
        mean_square = torch.linalg.vector_norm(x, dim=-1, keepdim=True).square_().div_(x.shape[-1])
        normed: Tensor = x * mean_square.add_(self._epsilon).rsqrt_()
        return normed.mul_(self._weight)


class Layer:
    """Takes over the weights of a Transformers layer, and holds `slots` keys and values."""

    def __init__(self, layer: Any, slots: int, fp8: bool) -> None:
        attention, mlp = layer.self_attn, layer.mlp
        self._attention_norm = RmsNorm(layer.input_layernorm)
        self._mlp_norm = RmsNorm(layer.post_attention_layernorm)
        self._query_key_norms = (
            (RmsNorm(attention.q_norm), RmsNorm(attention.k_norm))
            if hasattr(attention, "q_norm")
            else None
        )
        self._qkv_proj = take_linear(attention.q_proj, attention.k_proj, attention.v_proj, fp8=fp8)
        self._o_proj = take_linear(attention.o_proj, fp8=fp8)
        self._swiglu = take_swiglu(mlp.gate_proj, mlp.up_proj, fp8=fp8)
        self._down_proj = take_linear(mlp.down_proj, fp8=fp8)
        head_dim = attention.head_dim
        self.heads: int = attention.q_proj.out_features // head_dim
        self.kv_heads: int = attention.k_proj.out_features // head_dim
        like: Tensor = layer.input_layernorm.weight.data
        self.kv_cache = like.new_empty(slots, 2, self.kv_heads, head_dim)

    def before_attention(self, hidden: Tensor, rope: Rope, slot_mapping: Tensor) -> Tensor:
        """Caches the tokens' keys and values, and returns their queries."""
        qkv = self._qkv_proj(self._attention_norm(hidden))
        by_head = qkv.unflatten(1, (-1, self.kv_cache.shape[-1]))
        queries, keys, values = by_head.split([self.heads, self.kv_heads, self.kv_heads], dim=1)
        if self._query_key_norms:
            query_norm, key_norm = self._query_key_norms
            queries, keys = query_norm(queries), key_norm(keys)
        self.kv_cache.index_copy_(0, slot_mapping, torch.stack([_rotate(keys, rope), values], 1))
        return _rotate(queries, rope)

    def after_attention(self, hidden: Tensor, attended: Tensor) -> Tensor:
        """The layer's output: `o_proj`, then the MLP, each added to the residual stream."""
        hidden = self._o_proj.fused_add(attended, hidden)
        return self._down_proj.fused_add(self._swiglu(self._mlp_norm(hidden)), hidden)


def between_attentions(
    previous: tuple[Layer, Tensor] | None,
    layer: Layer,
    hidden: Tensor,
    rope: Rope,
    slot_mapping: Tensor,
) -> tuple[Tensor, Tensor]:
    """Finishes the previous layer, given what it attended to. Returns `layer`'s input and queries.

    It spans two layers so that the compiler can fuse the last sum of one with the next one's norm.
    """
    if previous:
        finishing, attended = previous
        hidden = finishing.after_attention(hidden, attended)
    return hidden, layer.before_attention(hidden, rope, slot_mapping)


def _rotate(x: Tensor, rope: Rope) -> Tensor:
    cos, signed_sin = rope
    first, second = x.chunk(2, dim=-1)
    return torch.cat([second, first], dim=-1).mul_(signed_sin).addcmul_(x, cos)
