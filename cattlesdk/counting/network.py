"""MSRNet (Zhong et al. 2022) on any backbone, with a second output: the animals' size."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from cattlesdk.networks.backbone import Backbone, BackboneName
from cattlesdk.networks.excitation import localise_excitation
from cattlesdk.networks.pyramid import Pyramid, conv_relu
from cattlesdk.settings import Settings

STRIDE = 8
USUAL_SIZE = 40  # of an animal, in pixels, to a network that has learned no sizes


class DensityNetworkConfig(Settings):
    backbone: BackboneName
    widths: tuple[int, ...]  # of the pyramid at strides 8, 16, ...
    msr_modules: int
    crop_side: int | None = None  # of most crops that it learned on; see networks.excitation


class MultiScaleResidual(nn.Module):
    """The paper's MSR module: three dilations side by side, added to what they read."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.narrow = conv_relu(inputs, width)
        self.dilated = nn.ModuleList(conv_relu(width, width, dilation) for dilation in (1, 2, 3))
        self.fuse = conv_relu(width, width)

    def forward(self, features: Tensor) -> Tensor:
        narrowed = self.narrow(features)
        fused: Tensor = self.fuse(sum((branch(narrowed) for branch in self.dilated), narrowed))
        return fused


class DensityNetwork(nn.Module):
    def __init__(self, config: DensityNetworkConfig, *, imagenet: bool = False) -> None:
        super().__init__()
        width = config.widths[0]
        strides = tuple(STRIDE << level for level in range(len(config.widths)))
        self.backbone = Backbone(config.backbone, strides, imagenet=imagenet)
        if config.crop_side:
            localise_excitation(self.backbone, config.crop_side)
        plain = self.backbone.channels == [width]  # the paper's: MSR modules right on VGG-16
        self.pyramid = nn.Identity() if plain else Pyramid(self.backbone.channels, config.widths)
        self.msr = nn.ModuleList(
            MultiScaleResidual(width * (index + 1), width) for index in range(config.msr_modules)
        )
        self.head = nn.Conv2d(width * (config.msr_modules + 1), 2, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        # Start at a sparse herd of middling animals, or the first steps only learn that.
        self.head.bias = nn.Parameter(torch.tensor([-6.0, math.log(USUAL_SIZE)]))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """(n, h, w, 3) uint8 -> animals in each cell, and the log of their size in pixels.

        Both are (n, h / 8, w / 8) float32.
        """
        features = self.pyramid(self.backbone(pixels))[0]
        for module in self.msr:  # densely connected: each reads all that came before
            features = torch.cat([features, module(features)], dim=1)
        density, log_size = self.head(features).float().unbind(1)
        return functional.softplus(density), log_size
