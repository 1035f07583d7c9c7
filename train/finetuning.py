"""Lets one learning rate serve a backbone whose BatchNorm has been folded in.

Folding leaves each filter with a scale of its own, thousands of times apart, while Adam moves
every weight equally far. So each filter is trained in units of its own size.
"""

from torch import Tensor, nn
from torch.nn.utils import parametrize

from cattlesdk.networks.backbone import Backbone


class _InUnitsOf(nn.Module):
    unit: Tensor

    def __init__(self, unit: Tensor) -> None:
        super().__init__()
        self.register_buffer("unit", unit)

    def forward(self, trained: Tensor) -> Tensor:
        return trained * self.unit

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.unit


def make_backbones_trainable(network: nn.Module, rate: float, frozen_blocks: int) -> None:
    """A step then changes a filter by about `rate` x the learning rate, relative to its size."""
    for backbone in [module for module in network.modules() if isinstance(module, Backbone)]:
        if frozen_blocks:  # the finest blocks cost a quarter of the time and have little to learn
            early = ["conv_stem", *(f"blocks.{index}" for index in range(frozen_blocks))]
            for name in early:
                backbone.features.get_submodule(name).requires_grad_(False)
        for layer in list(backbone.modules()):
            if isinstance(layer, nn.Conv2d) and layer.weight.requires_grad:
                size = layer.weight.detach().square().mean((1, 2, 3), keepdim=True).sqrt()
                unit = _InUnitsOf(rate * size.clamp(min=1e-4))
                parametrize.register_parametrization(layer, "weight", unit)


def restore_backbones(network: nn.Module) -> nn.Module:
    """Back to plain convolutions, as the SDK loads them."""
    for layer in list(network.modules()):
        if parametrize.is_parametrized(layer):
            parametrize.remove_parametrizations(layer, "weight")
    return network
