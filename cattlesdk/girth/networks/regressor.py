"""The paper's regressor: RepVGG between two CBAM attention modules."""

from typing import Any, Literal

import timm
import torch
from pydantic import Field, PositiveFloat
from timm.layers.cbam import CbamModule
from timm.utils import reparameterize_model
from torch import Tensor, nn

from cattlesdk.networks.backbone import BackboneName
from cattlesdk.settings import Settings

CROP_SIZE = (224, 224)
Channel = Literal["red", "green", "blue", "depth", "mask"]
CHANNELS: tuple[Channel, ...] = ("red", "green", "blue", "depth", "mask")  # of a crop
_STEM_WIDTH = 16


class RegressorConfig(Settings):
    backbone: BackboneName
    width: PositiveFloat | None = None  # of a RepVGG, as a share of the named one's
    channels: tuple[Channel, ...]
    cbam: bool
    # What its output multiplies: the geometric estimate, or the paper's scale from box diagonals.
    multiplies: Literal["geometry", "diagonals"]
    trust: float = Field(1.0, ge=0, le=1)  # the share of its correction that is applied


class RegressorNetwork(nn.Module):
    def __init__(self, config: RegressorConfig, *, fused: bool = True) -> None:
        """RepVGG trains with three branches in each block, and is stored with them `fused`."""
        super().__init__()
        self.read = [CHANNELS.index(name) for name in config.channels]
        slim: dict[str, Any] = (
            {"width_factor": config.width, "stem_chs": _STEM_WIDTH} if config.width else {}
        )
        self.backbone = timm.create_model(
            config.backbone, in_chans=len(self.read), num_classes=0, global_pool="", **slim
        )
        features: int = self.backbone.num_features  # type: ignore[assignment]
        self.before = CbamModule(len(self.read), rd_channels=4) if config.cbam else nn.Identity()
        self.after = CbamModule(features) if config.cbam else nn.Identity()
        self.head = nn.Linear(features, 1)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        if fused:
            self.fuse()

    def fuse(self) -> None:
        reparameterize_model(self.backbone.eval(), inplace=True)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """(n, 224, 224, 5) uint8 -> factors (n,), and each cell's attended energy (n, 7, 7)."""
        inputs = (crops[..., self.read].float() / 64 - 2).permute(0, 3, 1, 2).contiguous()
        features = self.after(self.backbone(self.before(inputs)))
        factors = torch.exp(self.head(features.mean((2, 3))).float()[:, 0])
        return factors, features.float().norm(dim=1)
