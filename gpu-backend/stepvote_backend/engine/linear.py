"""Linear layers, fused with the elementwise operation that follows where the device allows."""

import platform
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

_USUAL_TOKENS = 512
_FP8 = torch.float8_e4m3fn
_FP8_MAX = torch.finfo(_FP8).max


class Linear:
    """`x @ weight.T + bias`, on PyTorch's default kernels."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.weight = weight
        self.bias = bias

    def prepack(self) -> "Linear":
        """Lays the weight out as the kernel reads it, which pays when it is used many times."""
        return self

    def __call__(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias)

    def fused_add(self, x: Tensor, other: Tensor) -> Tensor:
        """Returns `self(x) + other`."""
        return self(x).add_(other)


class OneDnnLinear(Linear):
    """Runs on oneDNN. MKL, PyTorch's default for float32 on x86, is under half as fast on AMD."""

    def prepack(self) -> "OneDnnLinear":
        self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, _USUAL_TOKENS)
        return self

    def __call__(self, x: Tensor) -> Tensor:
        return self.unary(x, "none")

    def fused_add(self, x: Tensor, other: Tensor) -> Tensor:
        return self.binary(x, other, "add")

    def unary(self, x: Tensor, post_op: str) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, post_op, [], "")
        return y

    def binary(self, x: Tensor, other: Tensor, post_op: str) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, other, self.weight, self.bias, post_op)
        return y


class Fp8Linear(Linear):
    """Multiplies in FP8, which PyTorch emulates on a CPU.

    Each row of the weight and of the input has a scale of its own. That is as fast as one scale
    for all, and a token's result does not depend on the others in its batch.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        rounded, scales = _to_fp8(weight)
        super().__init__(rounded, bias)
        self._scales = scales.view(1, -1)

    def __call__(self, x: Tensor) -> Tensor:
        rounded, scales = _to_fp8(x)
        return torch._scaled_mm(
            rounded,
            self.weight.T,
            scales,
            self._scales,
            self.bias,
            out_dtype=x.dtype,
            # Worth 13% on an H100.
            use_fast_accum=True,
        )


def _to_fp8(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the rows in FP8, and the float32 scale that restores each."""
    scales = rows.abs().amax(-1, keepdim=True).float().clamp(min=1e-12) / _FP8_MAX
    return (rows / scales).to(_FP8), scales


@dataclass(frozen=True)
class _SwiGlu:
    gate_and_up: Linear

    def __call__(self, x: Tensor) -> Tensor:
        gate, up = self.gate_and_up(x).chunk(2, dim=-1)
        return functional.silu(gate).mul_(up)


@dataclass(frozen=True)
class _OneDnnSwiGlu:
    gate: OneDnnLinear
    up: OneDnnLinear

    def __call__(self, x: Tensor) -> Tensor:
        return self.up.binary(x, self.gate.unary(x, "swish"), "mul")


def fastest_linear_class(device: torch.device) -> type[Linear]:
    """Returns `OneDnnLinear` on an x86 CPU that has oneDNN, and `Linear` elsewhere."""
    on_x86 = device.type == "cpu" and platform.machine() in ("x86_64", "AMD64")
    return OneDnnLinear if on_x86 and torch.backends.mkldnn.is_available() else Linear


def take_linear(*layers: nn.Linear, fp8: bool = False) -> Linear:
    """Merges layers that take the same input into one, whose output is theirs concatenated."""
    weight, bias = _take_weights(*layers)
    return (Fp8Linear if fp8 else fastest_linear_class(weight.device))(weight, bias).prepack()


def take_swiglu(gate: nn.Linear, up: nn.Linear, fp8: bool) -> Callable[[Tensor], Tensor]:
    """Returns a function for `silu(gate(x)) * up(x)`."""
    if not fp8 and fastest_linear_class(gate.weight.device) is OneDnnLinear:
        return _OneDnnSwiGlu(*(OneDnnLinear(*_take_weights(x)).prepack() for x in (gate, up)))
    return _SwiGlu(take_linear(gate, up, fp8=fp8))


def _take_weights(*layers: nn.Linear) -> tuple[Tensor, Tensor | None]:
    """The layers lose their weights, so that memory never holds a whole model twice."""
    weight = torch.cat([layer.weight.data for layer in layers])
    bias = None if layers[0].bias is None else torch.cat([layer.bias.data for layer in layers])
    for layer in layers:
        del layer.weight
    return weight, bias
