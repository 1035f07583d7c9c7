"""The encoder that the detector, the outline network and the depth network each have one of."""

import torch
from torch import Tensor, nn

from cattlesdk.networks.backbone import Backbone, BackboneName
from cattlesdk.networks.pyramid import Pyramid, conv_relu
from cattlesdk.settings import Settings


class NetworkConfig(Settings):
    backbone: BackboneName
    widths: tuple[int, ...]  # of the pyramid, finest first
    input_size: tuple[int, int]  # width, height


class AtrousPooling(nn.Module):
    """DeepLab-V3's ASPP. torchvision's has BatchNorm, which small batches can't train."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Conv2d(inputs, width, 1), nn.ReLU(inplace=True))
        self.dilated = nn.ModuleList(conv_relu(width, width, dilation) for dilation in (1, 2, 4))
        self.whole = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(inputs, width, 1))

    def forward(self, features: Tensor) -> Tensor:
        narrowed = self.narrow(features) + self.whole(features)
        return torch.cat([narrowed, *(branch(narrowed) for branch in self.dilated)], dim=1)


class Encoder(nn.Module):
    """Backbone, atrous pooling and pyramid: (n, h, w, 3) uint8 -> maps, finest first."""

    def __init__(self, config: NetworkConfig, imagenet: bool) -> None:
        super().__init__()
        strides = tuple(32 >> level for level in reversed(range(len(config.widths))))
        self.backbone = Backbone(config.backbone, strides, imagenet=imagenet)
        *finer, coarsest = self.backbone.channels
        self.context = AtrousPooling(coarsest, config.widths[-1])
        self.pyramid = Pyramid([*finer, 4 * config.widths[-1]], config.widths)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        *finer, coarsest = self.backbone(pixels)
        levels: list[Tensor] = self.pyramid([*finer, self.context(coarsest)])
        return levels


def grid_centres(grid: Tensor) -> Tensor:
    rows, columns = (torch.arange(length, device=grid.device) + 0.5 for length in grid.shape[:2])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=-1)


def quiet_head(inputs: int, outputs: int) -> nn.Conv2d:
    head = nn.Conv2d(inputs, outputs, 1)
    nn.init.normal_(head.weight, std=0.02)
    return head
