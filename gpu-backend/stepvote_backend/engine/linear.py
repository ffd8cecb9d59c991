"""Matrix products, fused with the operation that follows where the device's library can."""

import platform

import torch
from torch import Tensor, nn
from torch.nn import functional


class Linear:
    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.weight = weight
        self.bias = bias

    def __call__(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias)

    def silu(self, x: Tensor) -> Tensor:
        return functional.silu(self(x), inplace=True)

    def times(self, x: Tensor, other: Tensor) -> Tensor:
        """`self(x) * other`, which may overwrite `other`."""
        return other.mul_(self(x))

    def plus(self, x: Tensor, other: Tensor) -> Tensor:
        """`self(x) + other`, which may overwrite `other`."""
        other.addmm_(x, self.weight.T)
        return other if self.bias is None else other.add_(self.bias)


class OneDnnLinear(Linear):
    """PyTorch's default for float32 on x86 is MKL, which is under half as fast on AMD."""

    def __call__(self, x: Tensor) -> Tensor:
        return self._unary(x, "none")

    def silu(self, x: Tensor) -> Tensor:
        return self._unary(x, "swish")

    def times(self, x: Tensor, other: Tensor) -> Tensor:
        return self._binary(x, other, "mul")

    def plus(self, x: Tensor, other: Tensor) -> Tensor:
        return self._binary(x, other, "add")

    def _unary(self, x: Tensor, then: str) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, then, [], "")
        return y

    def _binary(self, x: Tensor, other: Tensor, then: str) -> Tensor:
        y: Tensor = torch.ops.mkldnn._linear_pointwise(x, other, self.weight, self.bias, then)
        return y


def fastest_kind(device: torch.device) -> type[Linear]:
    on_x86 = device.type == "cpu" and platform.machine() in ("x86_64", "AMD64")
    return OneDnnLinear if on_x86 and torch.backends.mkldnn.is_available() else Linear


def fastest_linear(*layers: nn.Linear) -> Linear:
    """One product for layers that read the same input, with their outputs side by side."""
    weights = [layer.weight.data for layer in layers]
    weight = torch.cat(weights) if len(weights) > 1 else weights[0]
    # The layers become views of the joined matrix, so that memory holds the weights once.
    for layer, rows in zip(layers, weight.split([*map(len, weights)]), strict=True):
        layer.weight.data = rows
    bias = None if layers[0].bias is None else torch.cat([layer.bias.data for layer in layers])
    return fastest_kind(weight.device)(weight, bias)
