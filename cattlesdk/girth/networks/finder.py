"""Marks boxes, cards and sheets."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cattlesdk.girth.networks.encoder import NetworkConfig, quiet_head
from cattlesdk.networks.backbone import Backbone
from cattlesdk.networks.excitation import localise_excitation
from cattlesdk.networks.pyramid import Pyramid


class FinderNetwork(nn.Module):
    """It looks only nearby, so it reads a whole scene as it learned to read a patch."""

    def __init__(self, config: NetworkConfig, *, imagenet: bool = False) -> None:
        super().__init__()
        strides = tuple(4 << level for level in range(len(config.widths)))
        self.backbone = Backbone(config.backbone, strides, imagenet=imagenet)
        localise_excitation(self.backbone, config.input_size[0])
        self.pyramid = Pyramid(self.backbone.channels, config.widths)
        self.head = quiet_head(config.widths[0], 2)
        self.head.bias = nn.Parameter(torch.tensor([-3.0, -3.0]))

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        """(n, h, w, 3) uint8 -> (n, 2, h, w) logits: of the upper face, and of the whole object."""
        logits = self.head(self.pyramid(self.backbone(pixels))[0]).float()
        return (functional.interpolate(logits, pixels.shape[1:3], mode="bilinear"),)
