"""Linear layers, fused with the elementwise operation that follows where the device allows."""

import platform

import torch
from torch import Tensor, nn
from torch.nn import functional

_USUAL_TOKENS = 512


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

    def fused_silu(self, x: Tensor) -> Tensor:
        """Returns `silu(self(x))`."""
        return functional.silu(self(x), inplace=True)

    def fused_mul(self, x: Tensor, other: Tensor) -> Tensor:
        """Returns `self(x) * other`, and may overwrite `other`."""
        return other.mul_(self(x))

    def fused_add(self, x: Tensor, other: Tensor) -> Tensor:
        """Returns `self(x) + other`, and may overwrite `other`."""
        other.addmm_(x, self.weight.T)
        return other if self.bias is None else other.add_(self.bias)


class OneDnnLinear(Linear):
    """Runs on oneDNN. MKL, PyTorch's default for float32 on x86, is under half as fast on AMD."""

    def prepack(self) -> Linear:
        self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, _USUAL_TOKENS)
        return self

    def __call__(self, x: Tensor) -> Tensor:
        return self._unary(x, "none")

    def fused_silu(self, x: Tensor) -> Tensor:
        return self._unary(x, "swish")

    def fused_mul(self, x: Tensor, other: Tensor) -> Tensor:
        return self._binary(x, other, "mul")

    def fused_add(self, x: Tensor, other: Tensor) -> Tensor:
        return self._binary(x, other, "add")

    def _unary(self, x: Tensor, post_op: str) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, post_op, [], "")
        return y

    def _binary(self, x: Tensor, other: Tensor, post_op: str) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, other, self.weight, self.bias, post_op)
        return y


def fastest_linear_class(device: torch.device) -> type[Linear]:
    """Returns `OneDnnLinear` on an x86 CPU that has oneDNN, and `Linear` elsewhere."""
    on_x86 = device.type == "cpu" and platform.machine() in ("x86_64", "AMD64")
    return OneDnnLinear if on_x86 and torch.backends.mkldnn.is_available() else Linear


def take_linear(*layers: nn.Linear) -> Linear:
    """Merges layers that take the same input into one, whose output is theirs concatenated.

    The layers lose their weights, so that memory never holds a whole model twice.
    """
    weight = torch.cat([layer.weight.data for layer in layers])
    bias = None if layers[0].bias is None else torch.cat([layer.bias.data for layer in layers])
    for layer in layers:
        del layer.weight
    return fastest_linear_class(weight.device)(weight, bias).prepack()
