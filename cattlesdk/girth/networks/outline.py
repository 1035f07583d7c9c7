"""Outlines a single animal."""

from enum import IntEnum
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from cattlesdk.girth.networks.encoder import Encoder, NetworkConfig, grid_centres, quiet_head

GROUND, COW, REFERENCE = 0, 1, 2  # the mask's classes
KEYPOINTS = ("girth_top", "girth_bottom", "shoulder", "pin", "withers", "flank_top", "flank_bottom")


class Posture(IntEnum):
    SIDE_ON = 0  # standing, or lying flat on its side
    OTHER = 1
    NO_COW = 2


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
        self.mask = quiet_head(config.widths[0], 3)
        self.mask.bias = nn.Parameter(torch.tensor([0.0, 0.0, -4.0]))
        self.heatmaps = quiet_head(config.widths[1], len(KEYPOINTS))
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
    centres = grid_centres(heatmaps[0, 0]).flatten(0, 1)
    scores = heatmaps.flatten(2)
    far = (centres - centres[scores.argmax(-1)][..., None, :]).norm(dim=-1) > 3.5
    return scores.masked_fill(far, -torch.inf).softmax(-1) @ centres
