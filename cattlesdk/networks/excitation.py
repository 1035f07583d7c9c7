"""Squeeze-and-excitation over a neighbourhood, in place of the whole image.

A network that learned on crops expects a crop's averages. A whole photo's are mostly those of empty
ground, and would change with the tiling.
"""

from torch import Tensor, nn
from torch.nn import functional

_STEPS = 3  # windows that overlap at any point, along each axis


class LocalExcitation(nn.Module):
    """timm's SqueezeExcite with its own weights, and the same on a map no larger than `window`."""

    def __init__(self, original: nn.Module, window: float) -> None:
        super().__init__()
        self.window = window
        for name, layer in original.named_children():  # reduce, activate, expand, gate
            self.add_module(name, layer)

    def forward(self, features: Tensor) -> Tensor:
        size = features.shape[2:]
        rows, columns = (max(_STEPS, round(_STEPS * length / self.window)) for length in size)
        if rows == columns == _STEPS:
            return features * self._gates(features.mean((2, 3), keepdim=True))
        patches = functional.adaptive_avg_pool2d(features, (rows, columns))
        gates = self._gates(functional.avg_pool2d(patches, _STEPS, stride=1))
        gates = functional.pad(gates, (_STEPS // 2,) * 4, mode="replicate")
        return features * functional.interpolate(gates, size, mode="bilinear")

    def _gates(self, means: Tensor) -> Tensor:
        for layer in self.children():
            means = layer(means)
        return means


def localise_excitation(backbone: nn.Module, window_pixels: int) -> None:
    stride = 1
    for name, layer in list(backbone.named_modules()):  # in the order that they run
        if isinstance(layer, nn.Conv2d):
            stride *= layer.stride[0]
        elif hasattr(layer, "conv_expand"):
            backbone.set_submodule(name, LocalExcitation(layer, window_pixels / stride))
