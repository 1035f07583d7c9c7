"""The two networks of the girth pipeline: one finds cattle, one outlines a single animal."""

from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cattlesdk.networks.backbone import Backbone, BackboneName
from cattlesdk.networks.pyramid import Pyramid, conv_relu
from cattlesdk.settings import Settings

GROUND, COW, REFERENCE = 0, 1, 2  # the mask's classes
KEYPOINTS = ("girth_top", "girth_bottom", "shoulder", "pin", "withers", "flank_top", "flank_bottom")
DETECTOR_STRIDE = 16


class Posture(IntEnum):
    STANDING_SIDE_ON = 0
    OTHER = 1
    NO_COW = 2


class NetworkConfig(Settings):
    backbone: BackboneName
    widths: tuple[int, ...]  # of the pyramid, finest first, ending at stride 32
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


class DetectorNetwork(nn.Module):
    """One stage and anchor-free, like YOLO, but with no level finer than stride 16."""

    def __init__(self, config: NetworkConfig, *, imagenet: bool = False) -> None:
        super().__init__()
        self.encoder = Encoder(config, imagenet)
        self.tower = conv_relu(config.widths[0], config.widths[0])
        self.head = _quiet_head(config.widths[0], 5)
        self.head.bias = nn.Parameter(torch.tensor([-3.0, 3, 3, 3, 3]))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """For each cell, the logit of a cow (n, h, w) and its box in pixels (n, h, w, 4)."""
        outputs = self.head(self.tower(self.encoder(pixels)[0])).float().permute(0, 2, 3, 1)
        centres, reach = _cell_centres(outputs[0]), functional.softplus(outputs[..., 1:])
        boxes = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], dim=-1)
        return outputs[..., 0], boxes * DETECTOR_STRIDE


class OutlineOutput(NamedTuple):
    mask: Tensor  # (n, 3, h, w) logits
    heatmaps: Tensor  # (n, keypoints, h / 8, w / 8) log-probabilities
    keypoints: Tensor  # (n, keypoints, 2) in pixels
    posture: Tensor  # (n, 3) logits


class OutlineNetwork(nn.Module):
    """One encoder with heads for the mask, the keypoints and the posture of a cropped cow."""

    def __init__(self, config: NetworkConfig, *, imagenet: bool = False) -> None:
        super().__init__()
        self.encoder = Encoder(config, imagenet)
        self.mask = _quiet_head(config.widths[0], 3)
        self.mask.bias = nn.Parameter(torch.tensor([0.0, 0.0, -4.0]))
        self.heatmaps = _quiet_head(config.widths[1], len(KEYPOINTS))
        self.posture = nn.Linear(config.widths[-1], len(Posture))

    def forward(self, pixels: Tensor) -> OutlineOutput:
        levels = self.encoder(pixels)
        mask = self.mask(levels[0]).float()
        scores = self.heatmaps(levels[1]).float()
        heatmaps = scores.flatten(2).log_softmax(-1).reshape(scores.shape)
        return OutlineOutput(
            functional.interpolate(mask, pixels.shape[1:3], mode="bilinear"),
            heatmaps,
            _peaks(heatmaps) * (pixels.shape[2] / heatmaps.shape[3]),
            self.posture(levels[-1].mean((2, 3))).float(),
        )


def _peaks(heatmaps: Tensor) -> Tensor:
    """The mean position near each map's peak: finer than a cell, and deaf to a second peak."""
    centres = _cell_centres(heatmaps[0, 0]).flatten(0, 1)
    scores = heatmaps.flatten(2)
    far = (centres - centres[scores.argmax(-1)][..., None, :]).norm(dim=-1) > 3.5
    return scores.masked_fill(far, -torch.inf).softmax(-1) @ centres


def _cell_centres(grid: Tensor) -> Tensor:
    rows, columns = (torch.arange(length, device=grid.device) + 0.5 for length in grid.shape[:2])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=-1)


def _quiet_head(inputs: int, outputs: int) -> nn.Conv2d:
    head = nn.Conv2d(inputs, outputs, 1)
    nn.init.normal_(head.weight, std=0.02)
    return head
