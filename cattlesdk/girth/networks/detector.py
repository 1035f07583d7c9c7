"""Finds cattle, at any angle."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from cattlesdk.girth.networks.encoder import Encoder, NetworkConfig, grid_centres, quiet_head
from cattlesdk.networks.pyramid import conv_relu

DETECTOR_STRIDE = 16


class DetectorNetwork(nn.Module):
    """One stage and anchor-free, like YOLO, but with no level finer than stride 16."""

    def __init__(self, config: NetworkConfig, *, imagenet: bool = False) -> None:
        super().__init__()
        self.encoder = Encoder(config, imagenet)
        self.tower = conv_relu(config.widths[0], config.widths[0])
        self.head = quiet_head(config.widths[0], 5)
        self.head.bias = nn.Parameter(torch.tensor([-3.0, 3, 3, 3, 3]))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """For each cell, the logit of a cow (n, h, w) and its box in pixels (n, h, w, 4)."""
        outputs = self.head(self.tower(self.encoder(pixels)[0])).float().permute(0, 2, 3, 1)
        centres, reach = grid_centres(outputs[0]), functional.softplus(outputs[..., 1:])
        boxes = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1)
        return outputs[..., 0], boxes * DETECTOR_STRIDE
