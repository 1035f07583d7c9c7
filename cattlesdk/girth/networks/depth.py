"""A small student of MiDaS, which also says how the camera looks at the ground."""

from typing import NamedTuple

from torch import Tensor, nn

from cattlesdk.girth.networks.encoder import Encoder, NetworkConfig, quiet_head


class DepthOutput(NamedTuple):
    nearness: Tensor  # (n, h / 4, w / 4): inverse depth, but for an unknown scale and shift
    lying: Tensor  # (n,) logits: the camera looks down on an animal that lies on the ground
    down: Tensor  # (n, 2): if so, the x and y of the unit vector that points into the ground


class DepthNetwork(nn.Module):
    def __init__(self, config: NetworkConfig, *, imagenet: bool = False) -> None:
        super().__init__()
        self.encoder = Encoder(config, imagenet)
        self.nearness = quiet_head(config.widths[0], 1)
        self.layout = nn.Linear(config.widths[-1], 3)

    def forward(self, pixels: Tensor) -> DepthOutput:
        levels = self.encoder(pixels)
        layout = self.layout(levels[-1].mean((2, 3))).float()
        return DepthOutput(self.nearness(levels[0])[:, 0].float(), layout[:, 0], layout[:, 1:])
